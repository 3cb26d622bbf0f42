apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - profile-crd.yaml
  - profile-reader.yaml
  - tenants.yaml
configMapGenerator:
  - name: tenant-base
    files:
      - resources.yaml=base-template.yaml
      - labels.yaml=default-labels.yaml
  - name: tenant-extra
    files:
      - resources.yaml=extra-template.yaml
configurations:
  - name-references.yaml
