# Stands in for Porch's own PackageVariant CRD on the double: it has the stock fields and prunes ours.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packagevariants.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  scope: Namespaced
  names:
    kind: PackageVariant
    plural: packagevariants
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                upstream:
                  type: object
                  properties:
                    repo: {type: string}
                    package: {type: string}
                    revision: {type: integer}
                    workspaceName: {type: string}
                downstream: &object {type: object, x-kubernetes-preserve-unknown-fields: true}
                adoptionPolicy: {type: string}
                deletionPolicy: {type: string}
                labels: *object
                annotations: *object
                packageContext: *object
                pipeline: *object
                injectors: &list {type: array, items: *object}
            status:
              type: object
              properties:
                conditions: *list
                downstreamTargets: *list
