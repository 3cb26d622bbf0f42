# Waits for the Config Sync RootSync that is named after each repository, and for the ResourceGroup of that name.
# Both live in the cluster that they describe, so another cluster's have to be mirrored into this one, with their status.
# The controller needs the flag --check-namespaces=config-management-system.
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: dns
spec:
  upstream:
    repo: blueprints
    package: coredns
    track: latest
  targets:
    - repositorySelector:
        matchLabels:
          env: prod
  rollout:
    waves:
      - matchLabels:
          ring: canary
    soak: 30m
    checks:
      - apiVersion: configsync.gke.io/v1beta1
        kind: RootSync
        namespace: config-management-system
        nameExpr: repository.name
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-read-rootsyncs
  labels:
    config.porch.kpt.dev/aggregate-to-pkgvar: "true"
rules:
  - apiGroups: [configsync.gke.io]
    resources: [rootsyncs]
    verbs: [get, list, watch]
  - apiGroups: [kpt.dev]
    resources: [resourcegroups]
    verbs: [get, list, watch]
