apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: osaka
  labels:
    tier: edge
spec:
  type: git
  deployment: true
  git:
    repo: https://git.example.com/sites/osaka.git
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: osaka
data:
  TZ: Asia/Tokyo
