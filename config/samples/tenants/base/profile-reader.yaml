# The label adds these rules to the controller's role, so that it can select and inject Profiles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-profile-reader
  labels:
    config.porch.kpt.dev/aggregate-to-pkgvar: "true"
rules:
  - apiGroups: [tenants.example.com]
    resources: [profiles]
    verbs: [get, list, watch]
