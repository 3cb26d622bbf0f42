apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: pkgvar-controller
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pkgvar
      app.kubernetes.io/component: controller
  podMetricsEndpoints:
  - port: metrics
