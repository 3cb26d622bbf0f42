apiVersion: v1
kind: ConfigMap
metadata:
  name: site
  namespace: web
  annotations:
    kpt.dev/config-injection: required
data:
  TZ: UTC
