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
