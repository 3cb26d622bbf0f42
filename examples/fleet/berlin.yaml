apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: berlin
  labels:
    tier: edge
spec:
  type: git
  deployment: true
  git:
    repo: https://git.example.com/sites/berlin.git
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: berlin
data:
  TZ: Europe/Berlin
