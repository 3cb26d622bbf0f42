# The released CRD, without its descriptions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: packagevariantsets.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: PackageVariantSet
    listKind: PackageVariantSetList
    plural: packagevariantsets
    shortNames:
    - pkgvarset
    singular: packagevariantset
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.desired
      name: Desired
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.published
      name: Published
      type: integer
    - jsonPath: .status.failing
      name: Failing
      type: integer
    - jsonPath: .status.currentWave
      name: Wave
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              maxDeletions:
                format: int32
                maximum: 1000000
                minimum: 0
                type: integer
              rollout:
                properties:
                  maxInFlight:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(100|[1-9][0-9]?)%$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a count is from 1 to 1000000
                      rule: type(self) == string || (self >= 1 && self <= 1000000)
                  waves:
                    items:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                type: object
              suspend:
                type: boolean
              targets:
                items:
                  properties:
                    objectSelector:
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                        name:
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    repositories:
                      items:
                        properties:
                          name:
                            type: string
                          packageNames:
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        type: object
                      type: array
                    repositorySelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    template:
                      properties:
                        adoptionPolicy:
                          type: string
                        annotationExprs:
                          items:
                            properties:
                              key:
                                type: string
                              keyExpr:
                                type: string
                              value:
                                type: string
                              valueExpr:
                                type: string
                            type: object
                          type: array
                        annotations:
                          additionalProperties:
                            type: string
                          type: object
                        approvalPolicy:
                          enum:
                          - manual
                          - propose
                          - publish
                          type: string
                        deletionPolicy:
                          type: string
                        downstream:
                          properties:
                            package:
                              type: string
                            packageExpr:
                              type: string
                            repo:
                              type: string
                            repoExpr:
                              type: string
                          type: object
                        injectors:
                          items:
                            properties:
                              group:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                              nameExpr:
                                type: string
                              target:
                                type: string
                              version:
                                type: string
                            type: object
                          type: array
                        labelExprs:
                          items:
                            properties:
                              key:
                                type: string
                              keyExpr:
                                type: string
                              value:
                                type: string
                              valueExpr:
                                type: string
                            type: object
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        namespaceLabels:
                          items:
                            properties:
                              configMapRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              overwrite:
                                type: boolean
                            type: object
                          type: array
                        packageContext:
                          properties:
                            data:
                              additionalProperties:
                                type: string
                              type: object
                            dataExprs:
                              items:
                                properties:
                                  key:
                                    type: string
                                  keyExpr:
                                    type: string
                                  value:
                                    type: string
                                  valueExpr:
                                    type: string
                                type: object
                              type: array
                            removeKeyExprs:
                              items:
                                type: string
                              type: array
                            removeKeys:
                              items:
                                type: string
                              type: array
                          type: object
                        pipeline:
                          properties:
                            mutators:
                              items:
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  configMapExprs:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        keyExpr:
                                          type: string
                                        value:
                                          type: string
                                        valueExpr:
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    type: string
                                  configRef:
                                    properties:
                                      apiVersion:
                                        type: string
                                      kind:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                    type: object
                                  exclude:
                                    items:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        apiVersion:
                                          type: string
                                        kind:
                                          type: string
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    type: string
                                  image:
                                    type: string
                                  name:
                                    type: string
                                  selectors:
                                    items:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        apiVersion:
                                          type: string
                                        kind:
                                          type: string
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    type: string
                                  when:
                                    type: string
                                type: object
                              type: array
                            position:
                              enum:
                              - prepend
                              - append
                              type: string
                            validators:
                              items:
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  configMapExprs:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        keyExpr:
                                          type: string
                                        value:
                                          type: string
                                        valueExpr:
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    type: string
                                  configRef:
                                    properties:
                                      apiVersion:
                                        type: string
                                      kind:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                    type: object
                                  exclude:
                                    items:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        apiVersion:
                                          type: string
                                        kind:
                                          type: string
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    type: string
                                  image:
                                    type: string
                                  name:
                                    type: string
                                  selectors:
                                    items:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        apiVersion:
                                          type: string
                                        kind:
                                          type: string
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    type: string
                                  when:
                                    type: string
                                type: object
                              type: array
                          type: object
                        resources:
                          items:
                            properties:
                              configMapRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              name:
                                type: string
                              template:
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        suspend:
                          type: boolean
                        upgrade:
                          properties:
                            base:
                              x-kubernetes-int-or-string: true
                            onConflict:
                              enum:
                              - review
                              - upstream
                              - local
                              type: string
                            strategy:
                              enum:
                              - resource-merge
                              - fast-forward
                              - force-delete-replace
                              - copy-merge
                              type: string
                          type: object
                      type: object
                  type: object
                type: array
              upstream:
                properties:
                  package:
                    type: string
                  repo:
                    type: string
                  revision:
                    x-kubernetes-int-or-string: true
                  track:
                    type: string
                  workspaceName:
                    type: string
                type: object
            type: object
          status:
            default: {}
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              currentWave:
                format: int32
                type: integer
              desired:
                format: int32
                type: integer
              failing:
                format: int32
                type: integer
              failures:
                items:
                  properties:
                    message:
                      type: string
                    name:
                      type: string
                    reason:
                      type: string
                  required:
                  - name
                  - reason
                  type: object
                type: array
              heldDeletions:
                properties:
                  command:
                    type: string
                  count:
                    format: int32
                    type: integer
                  names:
                    items:
                      type: string
                    type: array
                required:
                - command
                - count
                - names
                type: object
              idleSelectors:
                items:
                  type: string
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                default: -1
                format: int64
                type: integer
              published:
                format: int32
                type: integer
              ready:
                format: int32
                type: integer
              updated:
                format: int32
                type: integer
              upstream:
                properties:
                  commit:
                    type: string
                  name:
                    type: string
                  revision:
                    format: int64
                    type: integer
                  workspaceName:
                    type: string
                required:
                - name
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
