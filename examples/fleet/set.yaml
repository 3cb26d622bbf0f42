apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: web
spec:
  upstream:
    repo: catalog
    package: web
  targets:
    - repositorySelector:
        matchLabels:
          tier: edge
      template:
        kustomizationPolicy: generate
        pipeline:
          mutators:
            - name: namespace
              image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
              configMapExprs:
                - key: namespace
                  valueExpr: "'web-' + repository.name"
        injectors:
          - nameExpr: repository.name
