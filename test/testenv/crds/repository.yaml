# Enough of Porch's Repository for the double: any spec, and a status.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: repositories.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  scope: Namespaced
  names:
    kind: Repository
    plural: repositories
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
