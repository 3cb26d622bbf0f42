# What a viewer may, and pkgvar approve, with --deletions too. It changes no variant, set or file.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-approver
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants, packagevariantsets, repositories]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources]
  verbs: [get]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch, create, patch, delete] # create: a scratch draft finds pushes that the database cache hides
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions/approval]
  verbs: [patch]
