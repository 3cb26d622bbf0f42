# The kinds that variants inject and sets select. Kubernetes fills this role with the rules
# of every ClusterRole that has the label below.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-sources
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      config.porch.kpt.dev/aggregate-to-pkgvar: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pkgvar-sources
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pkgvar-sources
subjects:
- kind: ServiceAccount
  name: pkgvar-controller
  namespace: pkgvar-system
