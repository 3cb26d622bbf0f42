# Needs the Prometheus Operator's CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pkgvar-system
resources:
- monitor.yaml
- alerts.yaml
labels:
- pairs:
    app.kubernetes.io/name: pkgvar
