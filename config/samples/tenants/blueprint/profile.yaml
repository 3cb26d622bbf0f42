# The injection point: the tenant's own Profile replaces this spec.
apiVersion: tenants.example.com/v1
kind: Profile
metadata:
  name: tenant
  annotations:
    config.kubernetes.io/local-config: "true"
    kpt.dev/config-injection: required
spec:
  owner: nobody
  maxPods: 0
