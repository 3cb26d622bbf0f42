# Waits for the Config Sync RootSync that is named after each repository. A RootSync lives in the cluster
# that it syncs, so another cluster's has to be mirrored into this one, with its status.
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
        healthyExpr: >-
          object.?status.?lastSyncedCommit.orValue('') in published.commits &&
          [object.status.?source, object.status.?rendering, object.status.?sync].all(step,
            step.?errorSummary.?totalCount.orValue(0) == 0)
        failedExpr: >-
          object.?status.?conditions.orValue([]).exists(c, c.type == 'Stalled' && c.status == 'True') ||
          [object.?status.?source, object.?status.?rendering, object.?status.?sync].exists(step,
            step.?commit.orValue('') in published.commits && step.?errorSummary.?totalCount.orValue(0) > 0)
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
