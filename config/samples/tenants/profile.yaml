apiVersion: tenants.example.com/v1
kind: Profile
metadata:
  name: team-red
spec:
  owner: red-lead@example.com
  maxPods: 20
