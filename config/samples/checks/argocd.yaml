# Waits for the Argo CD Application that is named after each repository.
# The controller needs the flag --check-namespaces=argocd.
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
      - apiVersion: argoproj.io/v1alpha1
        kind: Application
        namespace: argocd
        nameExpr: repository.name
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pkgvar-read-applications
  labels:
    config.porch.kpt.dev/aggregate-to-pkgvar: "true"
rules:
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch]
