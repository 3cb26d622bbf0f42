# Lets variants with `approvalPolicy: publish` publish their own drafts.
# On v1alpha2 whoever may patch a revision may publish it, so there only the flag matters.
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
