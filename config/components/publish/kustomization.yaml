# Lets variants with `approvalPolicy: publish` publish their own drafts.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
patches:
- target:
    kind: Deployment
    name: pkgvar-controller
  patch: |
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --allow-publish
