apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  banner: |
    Welcome.
    We are open.
  theme: light
  locale: en
