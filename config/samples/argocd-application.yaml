# Syncs a folder of variants and sets. Argo CD deletes in the foreground by default. Background
# propagation also keeps the garbage collector from the revisions that a variant took over.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: fleet
  namespace: argocd
  finalizers:
    # Background propagation when the Application is deleted...
    - resources-finalizer.argocd.argoproj.io/background
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/fleet.git
    path: variants
    targetRevision: main
  destination:
    name: in-cluster
    namespace: default
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      # ...and when a sync prunes a variant or a set.
      - PrunePropagationPolicy=background
