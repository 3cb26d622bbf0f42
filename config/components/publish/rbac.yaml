apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-publisher
  labels:
    app.kubernetes.io/name: pkgvar
rules:
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions/approval]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pkgvar-publisher
  labels:
    app.kubernetes.io/name: pkgvar
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pkgvar-publisher
subjects:
- kind: ServiceAccount
  name: pkgvar-controller
  namespace: pkgvar-system
