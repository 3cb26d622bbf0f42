# Tells kustomize where variants and sets name a ConfigMap, so that the references get the
# hash suffix that configMapGenerator gives the name. List this file under `configurations`.
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - kind: PackageVariant
        path: spec/resources/configMapRef/name
      - kind: PackageVariant
        path: spec/namespaceLabels/configMapRef/name
      - kind: PackageVariant
        path: spec/injectors/name
      - kind: PackageVariantSet
        path: spec/targets/template/resources/configMapRef/name
      - kind: PackageVariantSet
        path: spec/targets/template/namespaceLabels/configMapRef/name
      - kind: PackageVariantSet
        path: spec/targets/template/injectors/name
