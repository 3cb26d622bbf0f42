# One copy of blueprints/app, in the repository edge, with its own namespace and context.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: edge-app
spec:
  upstream:
    repo: blueprints
    package: app
    revision: 1
  downstream:
    repo: edge
    package: app
  # Lists what is to be deployed, so that Flux and Argo CD apply no local config.
  kustomizationPolicy: generate
  packageContext:
    data:
      region: eu-west
  pipeline:
    mutators:
      - name: namespace
        image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
        configMap:
          namespace: edge
  # Fills the package's ConfigMap injection points from this ConfigMap, once it exists.
  injectors:
    - kind: ConfigMap
      name: edge-site
