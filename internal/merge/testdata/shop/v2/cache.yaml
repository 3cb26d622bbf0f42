apiVersion: example.com/v1
kind: Cache
metadata:
  name: pages
spec:
  size: 1Gi
