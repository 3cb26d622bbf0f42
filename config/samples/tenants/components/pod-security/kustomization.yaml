# Enforces the Pod Security level `baseline` in every tenant's namespace, beside the default labels.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: PackageVariantSet
      name: profiles
    patch: |
      - op: add
        path: /spec/targets/0/template/namespaceLabels/-
        value:
          overwrite: true
          labels:
            pod-security.kubernetes.io/enforce: baseline
