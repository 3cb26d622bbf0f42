# For pkgvar status, diff --cluster and edits --cluster. It reads packages' files, and so any Secret in them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-viewer
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants, packagevariantsets, repositories]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources]
  verbs: [get]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch]
