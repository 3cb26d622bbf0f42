# What every tenant gets. The blueprint's pipeline fills in the owner and the quota.
apiVersion: v1
kind: Namespace
metadata:
  name: "{{ tenant }}"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: runner
  namespace: "{{ tenant }}"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: owner
  namespace: "{{ tenant }}"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: nobody
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: tenant
  namespace: "{{ tenant }}"
spec:
  hard:
    pods: "0"
