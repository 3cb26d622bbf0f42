# Roles for people. Nobody has them until you bind them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- operator.yaml
- viewer.yaml
- approver.yaml
labels:
- pairs:
    app.kubernetes.io/name: pkgvar
