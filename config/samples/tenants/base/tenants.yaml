# One package in the repository `tenants` for each Profile.
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: profiles
spec:
  upstream:
    repo: blueprints
    package: tenant
    revision: 1
  targets:
    - objectSelector:
        apiVersion: tenants.example.com/v1
        kind: Profile
      template:
        downstream:
          repo: tenants
          packageExpr: target.name
        kustomizationPolicy: generate
        packageContext:
          dataExprs:
            - key: tenant
              valueExpr: target.name
        injectors:
          - kind: Profile
            nameExpr: target.name
        resources:
          - name: base
            configMapRef: {name: tenant-base, key: resources.yaml}
          - name: extra
            configMapRef: {name: tenant-extra, key: resources.yaml}
        namespaceLabels:
          - configMapRef: {name: tenant-base, key: labels.yaml}
