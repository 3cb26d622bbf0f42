apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/config.porch.kpt.dev_packagevariants.yaml
- bases/config.porch.kpt.dev_packagevariantsets.yaml
- bases/config.porch.kpt.dev_releasesnapshots.yaml
