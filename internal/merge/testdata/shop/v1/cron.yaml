apiVersion: example.com/v1
kind: Schedule
metadata:
  name: cleanup
spec:
  every: 1h
  steps:
  - purge
  - vacuum
