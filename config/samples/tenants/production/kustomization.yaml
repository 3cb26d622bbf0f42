apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
components:
  - ../components/pod-security
configMapGenerator:
  - name: tenant-extra
    behavior: replace
    files:
      - resources.yaml=extra-template.yaml
