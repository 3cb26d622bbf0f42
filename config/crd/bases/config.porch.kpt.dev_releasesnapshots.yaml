---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: releasesnapshots.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: ReleaseSnapshot
    listKind: ReleaseSnapshotList
    plural: releasesnapshots
    singular: releasesnapshot
  scope: Namespaced
  versions:
  - name: v1alpha2
    schema:
      openAPIV3Schema:
        description: |-
          ReleaseSnapshot holds what a set remembers: its history, a release's templates, or the data of one source.
          Only the controller reads it. It is a kind of its own so that no built-in role shows what a template holds.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          data:
            description: Data is JSON, compressed with gzip.
            format: byte
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
        required:
        - data
        type: object
    served: true
    storage: true
