# The shop's front end.

apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    tier: front
spec:
  replicas: 2 # kpt-set: ${replicas}
  template:
    spec:
      containers:
        - name: web
          image: example.com/web:2.0
          args: [--listen, ":8080"]
          env:
            # Raise this only to debug.
            - name: LOG_LEVEL
              value: info
            - name: CURRENCY
              value: EUR
          resources:
            limits:
              memory: 256Mi
        - name: proxy
          image: example.com/proxy:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  type: ClusterIP
  sessionAffinity: ClientIP
  selector:
    tier: front
