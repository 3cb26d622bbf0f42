# Only the tenant's own Pods may connect to its Pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: same-tenant
  namespace: "{{ tenant }}"
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
