apiVersion: v1
kind: ConfigMap
metadata: # kpt-merge: base/app
  name: app
  namespace: east
  annotations:
    internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
data:
  version: two
  size: large
