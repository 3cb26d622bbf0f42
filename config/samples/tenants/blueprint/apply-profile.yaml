# Copies fields of the injected Profile into the templated resources.
apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata:
  name: apply-profile
  annotations:
    config.kubernetes.io/local-config: "true"
replacements:
  - source:
      kind: Profile
      fieldPath: spec.owner
    targets:
      - select:
          kind: RoleBinding
          name: owner
        fieldPaths:
          - subjects.0.name
  - source:
      kind: Profile
      fieldPath: spec.maxPods
    targets:
      - select:
          kind: ResourceQuota
          name: tenant
        fieldPaths:
          - spec.hard.pods
