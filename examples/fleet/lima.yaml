apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: lima
  labels:
    tier: edge
spec:
  type: git
  deployment: true
  git:
    repo: https://git.example.com/sites/lima.git
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lima
data:
  TZ: America/Lima
