# Waits for the Flux Kustomization that is named after each repository, in the set's namespace.
# Give it spec.wait or spec.healthChecks, or Flux calls it Ready as soon as it has applied the files.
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
      - apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        nameExpr: repository.name
        # Ready is Unknown at every interval and retry, which must not end a soak or a halt. The history says
        # how the run before it ended; a Flux that keeps none needs a soak shorter than its interval.
        healthyExpr: >-
          published.commits.exists(c, object.?status.?lastAppliedRevision.orValue('').endsWith(c)) &&
          object.status.observedGeneration == object.metadata.generation &&
          object.status.conditions.exists(c, c.type == 'Ready' && (c.status == 'True' || c.status == 'Unknown' &&
            object.status.?history[?0].?lastReconciledStatus.orValue('') == 'ReconciliationSucceeded'))
        failedExpr: >-
          published.commits.exists(c, object.?status.?lastAttemptedRevision.orValue('').endsWith(c)) &&
          object.status.conditions.exists(c, c.type == 'Ready' && (c.status == 'False' && c.reason != 'DependencyNotReady' ||
            c.status == 'Unknown' && object.status.?history[?0].?metadata.?revision.orValue('') == object.status.lastAttemptedRevision &&
            object.status.history[0].lastReconciledStatus != 'ReconciliationSucceeded'))
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-read-kustomizations
  labels:
    config.porch.kpt.dev/aggregate-to-pkgvar: "true"
rules:
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch]
