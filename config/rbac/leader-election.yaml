apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pkgvar-leader-election
  namespace: pkgvar-system
rules:
# RBAC cannot limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [pkgvar-controller]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pkgvar-leader-election
  namespace: pkgvar-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: pkgvar-leader-election
subjects:
- kind: ServiceAccount
  name: pkgvar-controller
  namespace: pkgvar-system
