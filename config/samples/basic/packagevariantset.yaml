# A copy of the newest blueprints/app in every Repository labelled fleet=stores.
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: stores
spec:
  upstream:
    repo: blueprints
    package: app
    track: latest
  targets:
    - repositorySelector:
        matchLabels:
          fleet: stores
      template:
        kustomizationPolicy: generate
        pipeline:
          mutators:
            - name: namespace
              image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
              configMapExprs:
                - key: namespace
                  valueExpr: repository.name
