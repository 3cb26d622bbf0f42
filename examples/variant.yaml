apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: lab
spec:
  upstream:
    repo: catalog
    package: web
  downstream:
    repo: lab
    package: web
  kustomizationPolicy: generate
  pipeline:
    mutators:
      - name: namespace
        image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
        configMap:
          namespace: lab
  injectors:
    - name: lab
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lab
data:
  TZ: Europe/Dublin
