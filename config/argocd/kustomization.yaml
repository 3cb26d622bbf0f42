# Add this component to the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    files:
      - resource.customizations.health.config.porch.kpt.dev_PackageVariant=health.lua
      - resource.customizations.health.config.porch.kpt.dev_PackageVariantSet=health.lua
