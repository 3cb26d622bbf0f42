apiVersion: v1
kind: ConfigMap
metadata:
  name: app
  namespace: base
data:
  version: two
  size: small
