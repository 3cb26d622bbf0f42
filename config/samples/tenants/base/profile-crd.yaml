apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: profiles.tenants.example.com
spec:
  group: tenants.example.com
  scope: Namespaced
  names:
    kind: Profile
    plural: profiles
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Profile asks for a tenant namespace of the same name.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [owner, maxPods]
              properties:
                owner:
                  description: The user who administers the namespace.
                  type: string
                  minLength: 1
                maxPods:
                  description: How many Pods the namespace may hold.
                  type: integer
                  minimum: 0
