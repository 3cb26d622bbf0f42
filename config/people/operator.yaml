# For pkgvar rollback and resume. A rollback writes a package's files, and resume annotates a set or a variant.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-operator
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories]
  verbs: [get, list, watch]
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants, packagevariantsets]
  verbs: [get, list, watch, patch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources]
  verbs: [get, patch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions/approval]
  verbs: [patch]
