# The released CRD, without its descriptions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: packagevariants.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: PackageVariant
    listKind: PackageVariantList
    plural: packagevariants
    shortNames:
    - pkgvar
    singular: packagevariant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.upstream.name
      name: Upstream
      type: string
    - jsonPath: .spec.downstream.repo
      name: Repository
      type: string
    - jsonPath: .spec.downstream.package
      name: Package
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Published")].status
      name: Published
      type: string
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
    name: v1alpha1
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
              adoptionPolicy:
                type: string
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
                  repo:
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
                    target:
                      type: string
                    version:
                      type: string
                  required:
                  - name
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
              checked:
                type: string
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
              downstreamTargets:
                items:
                  properties:
                    name:
                      type: string
                    renderStatus:
                      properties:
                        error:
                          type: string
                        result:
                          properties:
                            apiVersion:
                              type: string
                            exitCode:
                              format: int64
                              type: integer
                            items:
                              items:
                                properties:
                                  exec:
                                    type: string
                                  exitCode:
                                    format: int64
                                    type: integer
                                  image:
                                    type: string
                                  results:
                                    items:
                                      properties:
                                        field:
                                          properties:
                                            currentValue:
                                              type: string
                                            path:
                                              type: string
                                            proposedValue:
                                              type: string
                                          type: object
                                        file:
                                          properties:
                                            index:
                                              format: int64
                                              type: integer
                                            path:
                                              type: string
                                          type: object
                                        message:
                                          type: string
                                        resourceRef:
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
                                        severity:
                                          type: string
                                        tags:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    type: array
                                  stderr:
                                    type: string
                                required:
                                - exitCode
                                type: object
                              type: array
                            kind:
                              type: string
                            metadata:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - exitCode
                          type: object
                      required:
                      - error
                      type: object
                  type: object
                type: array
              lastHandledReconcileAt:
                type: string
              observedGeneration:
                default: -1
                format: int64
                type: integer
              overridden:
                type: string
              owned:
                items:
                  properties:
                    names:
                      items:
                        type: string
                      type: array
                    package:
                      type: string
                    repo:
                      type: string
                  type: object
                type: array
              released:
                items:
                  properties:
                    names:
                      items:
                        type: string
                      type: array
                    package:
                      type: string
                    repo:
                      type: string
                  type: object
                type: array
              resources:
                items:
                  properties:
                    kind:
                      type: string
                    present:
                      format: int32
                      type: integer
                    wanted:
                      format: int32
                      type: integer
                  required:
                  - kind
                  - present
                  - wanted
                  type: object
                type: array
              sources:
                items:
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              takeover:
                properties:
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
                required:
                - upstream
                type: object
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
            x-kubernetes-map-type: atomic
        type: object
    served: true
    storage: true
    subresources:
      status: {}
