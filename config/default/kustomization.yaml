apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crd
- ../manager
- ../rbac
labels:
- pairs:
    app.kubernetes.io/name: pkgvar
