apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-controller
rules:
# A set creates and deletes its variants.
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants]
  verbs: [get, list, watch, patch, create, delete]
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariantsets]
  verbs: [get, list, watch]
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants/status, packagevariantsets/status]
  verbs: [patch]
# What a set remembers of its releases.
- apiGroups: [config.porch.kpt.dev]
  resources: [releasesnapshots]
  verbs: [get, list, create, patch, delete]
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories]
  verbs: [get, list, watch]
# To leave packages alone while their namespace is being deleted.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
# Templates, namespace labels and injection sources.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
# Both of Porch's APIs. On v1alpha1, publishing also needs packagerevisions/approval, which config/components/publish grants.
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources]
  verbs: [get, patch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# To notice when Porch's bundle puts the stock CRDs back.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [packagevariants.config.porch.kpt.dev, packagevariantsets.config.porch.kpt.dev]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pkgvar-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pkgvar-controller
subjects:
- kind: ServiceAccount
  name: pkgvar-controller
  namespace: pkgvar-system
