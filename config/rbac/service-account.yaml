apiVersion: v1
kind: ServiceAccount
metadata:
  name: pkgvar-controller
  namespace: pkgvar-system
