---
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
        description: PackageVariantSet is no longer served in this version. Use v1alpha2.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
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
        description: PackageVariantSet keeps one PackageVariant for each of its targets.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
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
          spec:
            description: Spec says which package to fan out, and where to.
            properties:
              maxDeletions:
                description: MaxDeletions is how many children may be deleted at once
                  without confirmation. The default is 5.
                format: int32
                maximum: 1000000
                minimum: 0
                type: integer
              overrides:
                description: Overrides change the template for some of the targets,
                  in order. They make no child.
                items:
                  description: Override is an exception for the targets that it matches.
                    Give either selector or repositories.
                  properties:
                    repositories:
                      description: Repositories matches the children in these repositories,
                        or only their listed packages.
                      items:
                        description: RepositoryTarget is a repository and the packages
                          to make in it.
                        properties:
                          name:
                            description: Name of a Repository in the set's namespace.
                            type: string
                          packageNames:
                            description: PackageNames are the packages to make. The
                              default is the upstream's name.
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        type: object
                      type: array
                    selector:
                      description: Selector matches targets by label, as a wave does.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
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
                            default: (no value)
                            type: string
                            x-kubernetes-validations:
                            - message: has no value; write "" to select an empty one
                              rule: self != '(no value)'
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    template:
                      description: 'Template is merged onto the target''s: maps by
                        key, scalars replaced, lists appended or replaced by name.'
                      properties:
                        adoptionPolicy:
                          description: AdoptionPolicy is adoptNone (default) or adoptExisting.
                          type: string
                        annotationExprs:
                          description: AnnotationExprs add to annotations, and win
                            over them.
                          items:
                            description: MapExpr is one entry of a map. Give its key
                              and its value each as a value or as an expression.
                            properties:
                              key:
                                description: Key of the entry.
                                type: string
                              keyExpr:
                                description: KeyExpr computes key.
                                type: string
                              value:
                                description: Value of the entry.
                                type: string
                              valueExpr:
                                description: ValueExpr computes value.
                                type: string
                            type: object
                          type: array
                        annotations:
                          additionalProperties:
                            type: string
                          description: Annotations are set on the children's package
                            revisions.
                          type: object
                        approvalPolicy:
                          description: ApprovalPolicy is manual (default), propose
                            or publish.
                          enum:
                          - manual
                          - propose
                          - publish
                          type: string
                        deletionPolicy:
                          description: DeletionPolicy is delete (default) or orphan.
                          type: string
                        downstream:
                          description: Downstream overrides the target's repository
                            or package.
                          properties:
                            package:
                              description: Package is the package's path.
                              type: string
                            packageExpr:
                              description: PackageExpr computes package.
                              type: string
                            repo:
                              description: Repo is the name of the Repository.
                              type: string
                            repoExpr:
                              description: RepoExpr computes repo. It cannot use the
                                variable repository.
                              type: string
                          type: object
                        images:
                          description: Images change the images of containers in each
                            package.
                          items:
                            description: Image changes the containers that use an
                              image, as an entry of kustomize's images does.
                            properties:
                              digest:
                                description: Digest replaces the digest and any tag.
                                type: string
                              name:
                                description: Name is the image without its tag. With
                                  a trailing /* it is every image below that path.
                                type: string
                              newName:
                                description: NewName replaces the name. It ends in
                                  /* if name does.
                                type: string
                              newTag:
                                description: NewTag replaces the tag and any digest.
                                type: string
                              optional:
                                description: Optional lets the entry match nothing.
                                type: boolean
                            required:
                            - name
                            type: object
                          type: array
                        injectors:
                          description: Injectors choose the objects that fill each
                            package's injection points.
                          items:
                            description: InjectorTemplate gives one of a child's injectors.
                              Give either name or nameExpr.
                            properties:
                              group:
                                description: Group limits the injector to points of
                                  this API group. The empty string is the core group.
                                type: string
                              kind:
                                description: Kind limits the injector to points of
                                  this kind.
                                type: string
                              name:
                                description: Name is the name of the object to inject.
                                type: string
                              nameExpr:
                                description: NameExpr computes name.
                                type: string
                              target:
                                description: Target limits the injector to the injection
                                  point of this name.
                                type: string
                              version:
                                description: Version limits the injector to points
                                  of this API version.
                                type: string
                            type: object
                          type: array
                        kustomizationPolicy:
                          description: KustomizationPolicy is update (default) or
                            generate.
                          enum:
                          - update
                          - generate
                          type: string
                        labelExprs:
                          description: LabelExprs add to labels, and win over them.
                          items:
                            description: MapExpr is one entry of a map. Give its key
                              and its value each as a value or as an expression.
                            properties:
                              key:
                                description: Key of the entry.
                                type: string
                              keyExpr:
                                description: KeyExpr computes key.
                                type: string
                              value:
                                description: Value of the entry.
                                type: string
                              valueExpr:
                                description: ValueExpr computes value.
                                type: string
                            type: object
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels are set on the children's package revisions.
                          type: object
                        namespaceLabels:
                          description: NamespaceLabels are layers of labels for every
                            Namespace in each package.
                          items:
                            description: LabelLayer is one layer of Namespace labels.
                              Give either labels or configMapRef.
                            properties:
                              configMapRef:
                                description: 'ConfigMapRef names the ConfigMap key
                                  that holds the labels as "key: value" lines.'
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to set. An empty value removes
                                  the label.
                                type: object
                              overwrite:
                                description: Overwrite lets the layer replace labels
                                  that the package sets itself.
                                type: boolean
                            type: object
                          type: array
                        packageContext:
                          description: PackageContext edits each package's kptfile.kpt.dev
                            ConfigMap.
                          properties:
                            data:
                              additionalProperties:
                                type: string
                              description: Data are keys to set. The keys name and
                                package-path are reserved.
                              type: object
                            dataExprs:
                              description: DataExprs add to data, and win over it.
                              items:
                                description: MapExpr is one entry of a map. Give its
                                  key and its value each as a value or as an expression.
                                properties:
                                  key:
                                    description: Key of the entry.
                                    type: string
                                  keyExpr:
                                    description: KeyExpr computes key.
                                    type: string
                                  value:
                                    description: Value of the entry.
                                    type: string
                                  valueExpr:
                                    description: ValueExpr computes value.
                                    type: string
                                type: object
                              type: array
                            removeKeyExprs:
                              description: RemoveKeyExprs add to removeKeys.
                              items:
                                type: string
                              type: array
                            removeKeys:
                              description: RemoveKeys are keys to remove. A key that
                                leaves data goes back to the upstream's value, if
                                it has one.
                              items:
                                type: string
                              type: array
                          type: object
                        patches:
                          description: Patches change resources of each package.
                          items:
                            description: Patch changes resources of the package, as
                              a patch of kustomize does. Give either patch or configMapRef.
                            properties:
                              configMapRef:
                                description: ConfigMapRef names the ConfigMap key
                                  that holds the patch.
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              optional:
                                description: Optional lets the patch match nothing.
                                type: boolean
                              patch:
                                description: Patch is a strategic merge patch or a
                                  JSON 6902 patch. Variables in double braces come
                                  from the package context.
                                type: string
                              target:
                                description: Target selects the resources. Without
                                  it, a strategic merge patch changes the resource
                                  that it names.
                                properties:
                                  annotationSelector:
                                    description: AnnotationSelector selects by annotations,
                                      in the same way.
                                    type: string
                                  group:
                                    description: Group is the API group.
                                    type: string
                                  kind:
                                    description: Kind is the kind.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector selects by labels,
                                      as in "app=web,tier!=cache".
                                    type: string
                                  name:
                                    description: Name is the name.
                                    type: string
                                  namespace:
                                    description: Namespace is the namespace.
                                    type: string
                                  version:
                                    description: Version is the API version.
                                    type: string
                                type: object
                            type: object
                          type: array
                        pipeline:
                          description: Pipeline lists functions to add to each Kptfile's
                            pipeline.
                          properties:
                            mutators:
                              description: Mutators are functions that change resources.
                              items:
                                description: FunctionTemplate gives one function of
                                  a child's pipeline.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: ConfigMap is the function's config
                                      as keys and values.
                                    type: object
                                  configMapExprs:
                                    description: ConfigMapExprs add to configMap,
                                      and win over it.
                                    items:
                                      description: MapExpr is one entry of a map.
                                        Give its key and its value each as a value
                                        or as an expression.
                                      properties:
                                        key:
                                          description: Key of the entry.
                                          type: string
                                        keyExpr:
                                          description: KeyExpr computes key.
                                          type: string
                                        value:
                                          description: Value of the entry.
                                          type: string
                                        valueExpr:
                                          description: ValueExpr computes value.
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    description: ConfigPath is the path, inside the
                                      package, of the file with the function's config.
                                    type: string
                                  configRef:
                                    description: |-
                                      ConfigRef names the resource of the package that is the function's config.
                                      It needs a Porch that knows the field.
                                    properties:
                                      apiVersion:
                                        description: APIVersion of the resource.
                                        type: string
                                      kind:
                                        description: Kind of the resource.
                                        type: string
                                      name:
                                        description: Name of the resource.
                                        type: string
                                      namespace:
                                        description: Namespace of the resource.
                                        type: string
                                    type: object
                                  exclude:
                                    description: Exclude hides the resources that
                                      match any of its entries from the function.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    description: Exec is the function's executable,
                                      with its arguments.
                                    type: string
                                  image:
                                    description: Image is the function's container
                                      image. Give either image or exec.
                                    type: string
                                  name:
                                    description: |-
                                      Name tells functions apart. It has no dots. In the Kptfile it becomes
                                      `PackageVariant.<variant>.<name>.<index>`.
                                    type: string
                                  selectors:
                                    description: Selectors limit the function to the
                                      resources that match any of them.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    description: Tag is the image's tag, or a semver
                                      range of tags. It needs a Porch that knows the
                                      field.
                                    type: string
                                  when:
                                    description: When is a CEL condition for running
                                      the function. It needs a Porch that knows the
                                      field.
                                    type: string
                                type: object
                              type: array
                            position:
                              description: Position is prepend (default) or append.
                              enum:
                              - prepend
                              - append
                              type: string
                            validators:
                              description: Validators are functions that check resources.
                              items:
                                description: FunctionTemplate gives one function of
                                  a child's pipeline.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: ConfigMap is the function's config
                                      as keys and values.
                                    type: object
                                  configMapExprs:
                                    description: ConfigMapExprs add to configMap,
                                      and win over it.
                                    items:
                                      description: MapExpr is one entry of a map.
                                        Give its key and its value each as a value
                                        or as an expression.
                                      properties:
                                        key:
                                          description: Key of the entry.
                                          type: string
                                        keyExpr:
                                          description: KeyExpr computes key.
                                          type: string
                                        value:
                                          description: Value of the entry.
                                          type: string
                                        valueExpr:
                                          description: ValueExpr computes value.
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    description: ConfigPath is the path, inside the
                                      package, of the file with the function's config.
                                    type: string
                                  configRef:
                                    description: |-
                                      ConfigRef names the resource of the package that is the function's config.
                                      It needs a Porch that knows the field.
                                    properties:
                                      apiVersion:
                                        description: APIVersion of the resource.
                                        type: string
                                      kind:
                                        description: Kind of the resource.
                                        type: string
                                      name:
                                        description: Name of the resource.
                                        type: string
                                      namespace:
                                        description: Namespace of the resource.
                                        type: string
                                    type: object
                                  exclude:
                                    description: Exclude hides the resources that
                                      match any of its entries from the function.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    description: Exec is the function's executable,
                                      with its arguments.
                                    type: string
                                  image:
                                    description: Image is the function's container
                                      image. Give either image or exec.
                                    type: string
                                  name:
                                    description: |-
                                      Name tells functions apart. It has no dots. In the Kptfile it becomes
                                      `PackageVariant.<variant>.<name>.<index>`.
                                    type: string
                                  selectors:
                                    description: Selectors limit the function to the
                                      resources that match any of them.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    description: Tag is the image's tag, or a semver
                                      range of tags. It needs a Porch that knows the
                                      field.
                                    type: string
                                  when:
                                    description: When is a CEL condition for running
                                      the function. It needs a Porch that knows the
                                      field.
                                    type: string
                                type: object
                              type: array
                          type: object
                        readinessGates:
                          description: ReadinessGates are put on each of the children's
                            drafts, unmet.
                          items:
                            description: ReadinessGate names a condition that must
                              be True in a draft's Kptfile before the draft is published.
                            properties:
                              conditionType:
                                description: ConditionType is the type of the condition.
                                type: string
                            required:
                            - conditionType
                            type: object
                          type: array
                        resources:
                          description: Resources are templates of resources to add
                            to each package.
                          items:
                            description: |-
                              ResourceTemplate is a template of resources to add to the package: YAML documents,
                              a JSON array or a List. Give either template or configMapRef.
                            properties:
                              configMapRef:
                                description: ConfigMapRef names the ConfigMap key
                                  that holds the template.
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              name:
                                description: Name tells the entries apart.
                                type: string
                              template:
                                description: Template is the template's text. Variables
                                  in double braces come from the package context.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        suspend:
                          description: Suspend suspends the children.
                          type: boolean
                        upgrade:
                          description: Upgrade says how a new upstream revision is
                            merged with local edits.
                          properties:
                            base:
                              description: |-
                                Base is the upstream revision to merge from when the locked commit can no longer be read,
                                written like upstream.revision. It may also name a branch, and must be older than the target.
                              x-kubernetes-int-or-string: true
                            onConflict:
                              description: |-
                                OnConflict says who wins when both sides changed a value. With review (default) upstream's
                                value is written and a gate holds the draft for a person. With upstream or local there is no gate.
                              enum:
                              - review
                              - upstream
                              - local
                              type: string
                            strategy:
                              description: Strategy is resource-merge (default), fast-forward,
                                force-delete-replace or copy-merge.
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
              rollout:
                description: Rollout paces changes. Without it, a change reaches every
                  child at once.
                properties:
                  checks:
                    description: Checks say whether a target runs what its child has
                      published. A target must pass all of them.
                    items:
                      description: |-
                        Check names an object for each target, and reads the target's health from it. Its expressions are CEL over
                        the variables of a template. healthyExpr and failedExpr also have object and published, and return a bool.
                      properties:
                        apiVersion:
                          description: APIVersion of the objects.
                          type: string
                        failedExpr:
                          description: |-
                            FailedExpr is true when the target has failed. The kinds of Flux, Argo CD and Config Sync need none.
                            For another kind the default is kstatus's Failed, unless that is from before the revision.
                          type: string
                        healthyExpr:
                          description: |-
                            HealthyExpr is true when the target runs the published revision and is well. The kinds of Flux, Argo CD and
                            Config Sync need none. Another kind must by default be Ready, with evidence that is newer than the revision.
                          type: string
                        kind:
                          description: Kind of the objects.
                          type: string
                        nameExpr:
                          description: NameExpr computes the name of a target's object.
                          type: string
                        namespace:
                          description: Namespace of the objects. The default is the
                            set's. Another must be in the controller's --check-namespaces.
                          type: string
                      type: object
                    type: array
                  maxFailures:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxFailures is how many failing children the rollout goes on without:
                      a count, or a percentage of the set such as "5%". The default is 0.
                    pattern: ^(100|[1-9]?[0-9])%$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a count is from 0 to 1000000
                      rule: type(self) == string || (self >= 0 && self <= 1000000)
                  maxInFlight:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxInFlight is how many children may have the change without having published it and passed the checks:
                      a count, or a percentage of the set such as "25%". The default is the whole wave.
                    pattern: ^(100|[1-9][0-9]?)%$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a count is from 1 to 1000000
                      rule: type(self) == string || (self >= 1 && self <= 1000000)
                  onFailure:
                    description: OnFailure is halt (default) or rollback, which needs
                      the controller flag --allow-publish.
                    enum:
                    - halt
                    - rollback
                    type: string
                  soak:
                    description: Soak is how long a wave must stay healthy before
                      the next opens, such as "30m" or "1h30m".
                    type: string
                  timeout:
                    description: Timeout is how long a child may take to pass the
                      checks after it has published, such as "15m". It then counts
                      as failed.
                    type: string
                  waves:
                    description: |-
                      Waves select targets by label, in order. A target is in the first wave that matches it, and the rest
                      form a last wave. A change reaches a wave once the earlier ones have published it and pass the checks.
                    items:
                      description: |-
                        A label selector is a label query over a set of resources. The result of matchLabels and
                        matchExpressions are ANDed. An empty label selector matches all objects. A null
                        label selector matches no objects.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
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
                            default: (no value)
                            type: string
                            x-kubernetes-validations:
                            - message: has no value; write "" to select an empty one
                              rule: self != '(no value)'
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  windows:
                    description: Windows are the times at which a change may start
                      on a child, and the controller may publish it. The default is
                      any time.
                    items:
                      description: Window is a time that recurs.
                      properties:
                        cron:
                          description: Cron says when it opens, in five fields, such
                            as "0 22 * * MON-THU".
                          type: string
                        duration:
                          description: Duration is how long it stays open, such as
                            "4h".
                          type: string
                        timeZone:
                          description: TimeZone is the zone of cron, such as "Europe/Paris".
                            The default is UTC.
                          type: string
                      required:
                      - cron
                      - duration
                      type: object
                    type: array
                type: object
              suspend:
                description: Suspend stops the set from creating, changing and deleting
                  children while it is true.
                type: boolean
              targets:
                description: Targets say which children to make. The entries add up.
                items:
                  description: Target chooses targets with exactly one of repositories,
                    repositorySelector and objectSelector.
                  properties:
                    objectSelector:
                      description: |-
                        ObjectSelector selects objects of any kind in the set's namespace.
                        An object's name is the default name of its downstream repository.
                      properties:
                        apiVersion:
                          description: APIVersion of the objects.
                          type: string
                        kind:
                          description: Kind of the objects.
                          type: string
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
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
                            default: (no value)
                            type: string
                            x-kubernetes-validations:
                            - message: has no value; write "" to select an empty one
                              rule: self != '(no value)'
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        name:
                          description: Name limits the selection to one object.
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    repositories:
                      description: Repositories lists repositories, and the packages
                        to make in each.
                      items:
                        description: RepositoryTarget is a repository and the packages
                          to make in it.
                        properties:
                          name:
                            description: Name of a Repository in the set's namespace.
                            type: string
                          packageNames:
                            description: PackageNames are the packages to make. The
                              default is the upstream's name.
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        type: object
                      type: array
                    repositorySelector:
                      description: RepositorySelector selects Repositories in the
                        set's namespace by label.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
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
                            default: (no value)
                            type: string
                            x-kubernetes-validations:
                            - message: has no value; write "" to select an empty one
                              rule: self != '(no value)'
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    template:
                      description: Template gives the fields of these targets' children.
                      properties:
                        adoptionPolicy:
                          description: AdoptionPolicy is adoptNone (default) or adoptExisting.
                          type: string
                        annotationExprs:
                          description: AnnotationExprs add to annotations, and win
                            over them.
                          items:
                            description: MapExpr is one entry of a map. Give its key
                              and its value each as a value or as an expression.
                            properties:
                              key:
                                description: Key of the entry.
                                type: string
                              keyExpr:
                                description: KeyExpr computes key.
                                type: string
                              value:
                                description: Value of the entry.
                                type: string
                              valueExpr:
                                description: ValueExpr computes value.
                                type: string
                            type: object
                          type: array
                        annotations:
                          additionalProperties:
                            type: string
                          description: Annotations are set on the children's package
                            revisions.
                          type: object
                        approvalPolicy:
                          description: ApprovalPolicy is manual (default), propose
                            or publish.
                          enum:
                          - manual
                          - propose
                          - publish
                          type: string
                        deletionPolicy:
                          description: DeletionPolicy is delete (default) or orphan.
                          type: string
                        downstream:
                          description: Downstream overrides the target's repository
                            or package.
                          properties:
                            package:
                              description: Package is the package's path.
                              type: string
                            packageExpr:
                              description: PackageExpr computes package.
                              type: string
                            repo:
                              description: Repo is the name of the Repository.
                              type: string
                            repoExpr:
                              description: RepoExpr computes repo. It cannot use the
                                variable repository.
                              type: string
                          type: object
                        images:
                          description: Images change the images of containers in each
                            package.
                          items:
                            description: Image changes the containers that use an
                              image, as an entry of kustomize's images does.
                            properties:
                              digest:
                                description: Digest replaces the digest and any tag.
                                type: string
                              name:
                                description: Name is the image without its tag. With
                                  a trailing /* it is every image below that path.
                                type: string
                              newName:
                                description: NewName replaces the name. It ends in
                                  /* if name does.
                                type: string
                              newTag:
                                description: NewTag replaces the tag and any digest.
                                type: string
                              optional:
                                description: Optional lets the entry match nothing.
                                type: boolean
                            required:
                            - name
                            type: object
                          type: array
                        injectors:
                          description: Injectors choose the objects that fill each
                            package's injection points.
                          items:
                            description: InjectorTemplate gives one of a child's injectors.
                              Give either name or nameExpr.
                            properties:
                              group:
                                description: Group limits the injector to points of
                                  this API group. The empty string is the core group.
                                type: string
                              kind:
                                description: Kind limits the injector to points of
                                  this kind.
                                type: string
                              name:
                                description: Name is the name of the object to inject.
                                type: string
                              nameExpr:
                                description: NameExpr computes name.
                                type: string
                              target:
                                description: Target limits the injector to the injection
                                  point of this name.
                                type: string
                              version:
                                description: Version limits the injector to points
                                  of this API version.
                                type: string
                            type: object
                          type: array
                        kustomizationPolicy:
                          description: KustomizationPolicy is update (default) or
                            generate.
                          enum:
                          - update
                          - generate
                          type: string
                        labelExprs:
                          description: LabelExprs add to labels, and win over them.
                          items:
                            description: MapExpr is one entry of a map. Give its key
                              and its value each as a value or as an expression.
                            properties:
                              key:
                                description: Key of the entry.
                                type: string
                              keyExpr:
                                description: KeyExpr computes key.
                                type: string
                              value:
                                description: Value of the entry.
                                type: string
                              valueExpr:
                                description: ValueExpr computes value.
                                type: string
                            type: object
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels are set on the children's package revisions.
                          type: object
                        namespaceLabels:
                          description: NamespaceLabels are layers of labels for every
                            Namespace in each package.
                          items:
                            description: LabelLayer is one layer of Namespace labels.
                              Give either labels or configMapRef.
                            properties:
                              configMapRef:
                                description: 'ConfigMapRef names the ConfigMap key
                                  that holds the labels as "key: value" lines.'
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to set. An empty value removes
                                  the label.
                                type: object
                              overwrite:
                                description: Overwrite lets the layer replace labels
                                  that the package sets itself.
                                type: boolean
                            type: object
                          type: array
                        packageContext:
                          description: PackageContext edits each package's kptfile.kpt.dev
                            ConfigMap.
                          properties:
                            data:
                              additionalProperties:
                                type: string
                              description: Data are keys to set. The keys name and
                                package-path are reserved.
                              type: object
                            dataExprs:
                              description: DataExprs add to data, and win over it.
                              items:
                                description: MapExpr is one entry of a map. Give its
                                  key and its value each as a value or as an expression.
                                properties:
                                  key:
                                    description: Key of the entry.
                                    type: string
                                  keyExpr:
                                    description: KeyExpr computes key.
                                    type: string
                                  value:
                                    description: Value of the entry.
                                    type: string
                                  valueExpr:
                                    description: ValueExpr computes value.
                                    type: string
                                type: object
                              type: array
                            removeKeyExprs:
                              description: RemoveKeyExprs add to removeKeys.
                              items:
                                type: string
                              type: array
                            removeKeys:
                              description: RemoveKeys are keys to remove. A key that
                                leaves data goes back to the upstream's value, if
                                it has one.
                              items:
                                type: string
                              type: array
                          type: object
                        patches:
                          description: Patches change resources of each package.
                          items:
                            description: Patch changes resources of the package, as
                              a patch of kustomize does. Give either patch or configMapRef.
                            properties:
                              configMapRef:
                                description: ConfigMapRef names the ConfigMap key
                                  that holds the patch.
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              optional:
                                description: Optional lets the patch match nothing.
                                type: boolean
                              patch:
                                description: Patch is a strategic merge patch or a
                                  JSON 6902 patch. Variables in double braces come
                                  from the package context.
                                type: string
                              target:
                                description: Target selects the resources. Without
                                  it, a strategic merge patch changes the resource
                                  that it names.
                                properties:
                                  annotationSelector:
                                    description: AnnotationSelector selects by annotations,
                                      in the same way.
                                    type: string
                                  group:
                                    description: Group is the API group.
                                    type: string
                                  kind:
                                    description: Kind is the kind.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector selects by labels,
                                      as in "app=web,tier!=cache".
                                    type: string
                                  name:
                                    description: Name is the name.
                                    type: string
                                  namespace:
                                    description: Namespace is the namespace.
                                    type: string
                                  version:
                                    description: Version is the API version.
                                    type: string
                                type: object
                            type: object
                          type: array
                        pipeline:
                          description: Pipeline lists functions to add to each Kptfile's
                            pipeline.
                          properties:
                            mutators:
                              description: Mutators are functions that change resources.
                              items:
                                description: FunctionTemplate gives one function of
                                  a child's pipeline.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: ConfigMap is the function's config
                                      as keys and values.
                                    type: object
                                  configMapExprs:
                                    description: ConfigMapExprs add to configMap,
                                      and win over it.
                                    items:
                                      description: MapExpr is one entry of a map.
                                        Give its key and its value each as a value
                                        or as an expression.
                                      properties:
                                        key:
                                          description: Key of the entry.
                                          type: string
                                        keyExpr:
                                          description: KeyExpr computes key.
                                          type: string
                                        value:
                                          description: Value of the entry.
                                          type: string
                                        valueExpr:
                                          description: ValueExpr computes value.
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    description: ConfigPath is the path, inside the
                                      package, of the file with the function's config.
                                    type: string
                                  configRef:
                                    description: |-
                                      ConfigRef names the resource of the package that is the function's config.
                                      It needs a Porch that knows the field.
                                    properties:
                                      apiVersion:
                                        description: APIVersion of the resource.
                                        type: string
                                      kind:
                                        description: Kind of the resource.
                                        type: string
                                      name:
                                        description: Name of the resource.
                                        type: string
                                      namespace:
                                        description: Namespace of the resource.
                                        type: string
                                    type: object
                                  exclude:
                                    description: Exclude hides the resources that
                                      match any of its entries from the function.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    description: Exec is the function's executable,
                                      with its arguments.
                                    type: string
                                  image:
                                    description: Image is the function's container
                                      image. Give either image or exec.
                                    type: string
                                  name:
                                    description: |-
                                      Name tells functions apart. It has no dots. In the Kptfile it becomes
                                      `PackageVariant.<variant>.<name>.<index>`.
                                    type: string
                                  selectors:
                                    description: Selectors limit the function to the
                                      resources that match any of them.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    description: Tag is the image's tag, or a semver
                                      range of tags. It needs a Porch that knows the
                                      field.
                                    type: string
                                  when:
                                    description: When is a CEL condition for running
                                      the function. It needs a Porch that knows the
                                      field.
                                    type: string
                                type: object
                              type: array
                            position:
                              description: Position is prepend (default) or append.
                              enum:
                              - prepend
                              - append
                              type: string
                            validators:
                              description: Validators are functions that check resources.
                              items:
                                description: FunctionTemplate gives one function of
                                  a child's pipeline.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: ConfigMap is the function's config
                                      as keys and values.
                                    type: object
                                  configMapExprs:
                                    description: ConfigMapExprs add to configMap,
                                      and win over it.
                                    items:
                                      description: MapExpr is one entry of a map.
                                        Give its key and its value each as a value
                                        or as an expression.
                                      properties:
                                        key:
                                          description: Key of the entry.
                                          type: string
                                        keyExpr:
                                          description: KeyExpr computes key.
                                          type: string
                                        value:
                                          description: Value of the entry.
                                          type: string
                                        valueExpr:
                                          description: ValueExpr computes value.
                                          type: string
                                      type: object
                                    type: array
                                  configPath:
                                    description: ConfigPath is the path, inside the
                                      package, of the file with the function's config.
                                    type: string
                                  configRef:
                                    description: |-
                                      ConfigRef names the resource of the package that is the function's config.
                                      It needs a Porch that knows the field.
                                    properties:
                                      apiVersion:
                                        description: APIVersion of the resource.
                                        type: string
                                      kind:
                                        description: Kind of the resource.
                                        type: string
                                      name:
                                        description: Name of the resource.
                                        type: string
                                      namespace:
                                        description: Namespace of the resource.
                                        type: string
                                    type: object
                                  exclude:
                                    description: Exclude hides the resources that
                                      match any of its entries from the function.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  exec:
                                    description: Exec is the function's executable,
                                      with its arguments.
                                    type: string
                                  image:
                                    description: Image is the function's container
                                      image. Give either image or exec.
                                    type: string
                                  name:
                                    description: |-
                                      Name tells functions apart. It has no dots. In the Kptfile it becomes
                                      `PackageVariant.<variant>.<name>.<index>`.
                                    type: string
                                  selectors:
                                    description: Selectors limit the function to the
                                      resources that match any of them.
                                    items:
                                      description: Selector matches the resources
                                        that have all of its fields.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Annotations that the resources
                                            have.
                                          type: object
                                        apiVersion:
                                          description: APIVersion of the resources.
                                          type: string
                                        kind:
                                          description: Kind of the resources.
                                          type: string
                                        labels:
                                          additionalProperties:
                                            default: (no value)
                                            type: string
                                            x-kubernetes-validations:
                                            - message: has no value; write "" to select an empty one
                                              rule: self != '(no value)'
                                          description: Labels that the resources have.
                                          type: object
                                        name:
                                          description: Name of the resources.
                                          type: string
                                        namespace:
                                          description: Namespace of the resources.
                                          type: string
                                      type: object
                                    type: array
                                  tag:
                                    description: Tag is the image's tag, or a semver
                                      range of tags. It needs a Porch that knows the
                                      field.
                                    type: string
                                  when:
                                    description: When is a CEL condition for running
                                      the function. It needs a Porch that knows the
                                      field.
                                    type: string
                                type: object
                              type: array
                          type: object
                        readinessGates:
                          description: ReadinessGates are put on each of the children's
                            drafts, unmet.
                          items:
                            description: ReadinessGate names a condition that must
                              be True in a draft's Kptfile before the draft is published.
                            properties:
                              conditionType:
                                description: ConditionType is the type of the condition.
                                type: string
                            required:
                            - conditionType
                            type: object
                          type: array
                        resources:
                          description: Resources are templates of resources to add
                            to each package.
                          items:
                            description: |-
                              ResourceTemplate is a template of resources to add to the package: YAML documents,
                              a JSON array or a List. Give either template or configMapRef.
                            properties:
                              configMapRef:
                                description: ConfigMapRef names the ConfigMap key
                                  that holds the template.
                                properties:
                                  key:
                                    description: Key in its data.
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    type: string
                                  optional:
                                    description: Optional makes a missing ConfigMap
                                      or key count as empty.
                                    type: boolean
                                required:
                                - key
                                - name
                                type: object
                              name:
                                description: Name tells the entries apart.
                                type: string
                              template:
                                description: Template is the template's text. Variables
                                  in double braces come from the package context.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        suspend:
                          description: Suspend suspends the children.
                          type: boolean
                        upgrade:
                          description: Upgrade says how a new upstream revision is
                            merged with local edits.
                          properties:
                            base:
                              description: |-
                                Base is the upstream revision to merge from when the locked commit can no longer be read,
                                written like upstream.revision. It may also name a branch, and must be older than the target.
                              x-kubernetes-int-or-string: true
                            onConflict:
                              description: |-
                                OnConflict says who wins when both sides changed a value. With review (default) upstream's
                                value is written and a gate holds the draft for a person. With upstream or local there is no gate.
                              enum:
                              - review
                              - upstream
                              - local
                              type: string
                            strategy:
                              description: Strategy is resource-merge (default), fast-forward,
                                force-delete-replace or copy-merge.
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
                description: |-
                  Upstream is the revision that every child derives from. With track, the set resolves
                  the revision and pins its children to it.
                properties:
                  commit:
                    description: Commit pins the package as it is at a git commit,
                      given in full. It excludes revision, workspaceName and track.
                    type: string
                  package:
                    description: Package is the package's path in that repository.
                    type: string
                  repo:
                    description: Repo is the name of a Repository in the variant's
                      namespace.
                    type: string
                  revision:
                    description: |-
                      Revision is a published revision (3, "3" or "v3"), or -1 for the branch head, which is
                      also the default. Any other string is a workspace name.
                    x-kubernetes-int-or-string: true
                  track:
                    description: |-
                      Track follows the upstream: "latest" for its highest revision, "head" for the Repository's branch,
                      or a semver range over workspace names. It excludes revision and workspaceName.
                    type: string
                  workspaceName:
                    description: WorkspaceName names the revision by its workspace.
                      It wins over revision.
                    type: string
                type: object
            type: object
          status:
            default: {}
            description: Status summarises the children.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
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
                description: |-
                  CurrentWave is the first wave, counted from 1, that has not published the change, passed its checks and soaked.
                  It is absent when there is no rollout or the rollout is complete.
                format: int32
                type: integer
              desired:
                description: Desired is the number of targets, bad ones included.
                format: int32
                type: integer
              failing:
                description: Failing is the number of bad targets and failing children.
                format: int32
                type: integer
              failures:
                description: Failures are the first ten bad targets and failing children.
                items:
                  description: Failure is a bad target or a failing child.
                  properties:
                    message:
                      description: Message says what went wrong.
                      type: string
                    name:
                      description: Name of the child, or of the target.
                      type: string
                    reason:
                      description: Reason is the child's own reason, or one of the
                        set's.
                      type: string
                  required:
                  - name
                  - reason
                  type: object
                type: array
              heldDeletions:
                description: HeldDeletions are the children that wait for a person
                  to confirm their deletion.
                properties:
                  command:
                    description: Command confirms the deletion of exactly these children.
                    type: string
                  count:
                    description: Count is how many children are held.
                    format: int32
                    type: integer
                  names:
                    description: Names are the first fifty of them.
                    items:
                      type: string
                    type: array
                required:
                - command
                - count
                - names
                type: object
              idleSelectors:
                description: |-
                  IdleSelectors are digests of the selectors that match nothing and left no child behind.
                  Any other selector that matches nothing holds deletions.
                items:
                  type: string
                type: array
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt is the last value of the annotation
                  reconcile.porch.kpt.dev/requestedAt that led to a full check.
                type: string
              observedGeneration:
                default: -1
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              published:
                description: Published is the number of updated children that are
                  Ready and published.
                format: int32
                type: integer
              ready:
                description: Ready is the number of updated children that are Ready.
                format: int32
                type: integer
              releases:
                description: Releases are the last ten, the newest first.
                items:
                  description: 'Release is what a set wanted written: its templates,
                    its upstream and the data of its sources.'
                  properties:
                    changesFiles:
                      description: ChangesFiles is false for a release that changes
                        only such things as annotations and policies.
                      type: boolean
                    commit:
                      description: Commit is the upstream's commit.
                      type: string
                    message:
                      description: Message says why it failed.
                      type: string
                    number:
                      description: Number counts the set's releases from 1.
                      format: int64
                      type: integer
                    startedAt:
                      description: StartedAt is when the set first wanted it.
                      format: date-time
                      type: string
                    state:
                      description: State is RollingOut, Good, Failed, or Superseded
                        for one that the next overtook.
                      type: string
                    upstream:
                      description: Upstream is the name of the upstream revision.
                      type: string
                  required:
                  - number
                  - startedAt
                  - state
                  type: object
                type: array
              rollout:
                description: Rollout describes the waves of a set that has spec.rollout.
                properties:
                  awaiting:
                    description: Awaiting are the first ten children that have published
                      the change and have yet to pass a check.
                    items:
                      description: Failure is a bad target or a failing child.
                      properties:
                        message:
                          description: Message says what went wrong.
                          type: string
                        name:
                          description: Name of the child, or of the target.
                          type: string
                        reason:
                          description: Reason is the child's own reason, or one of
                            the set's.
                          type: string
                      required:
                      - name
                      - reason
                      type: object
                    type: array
                  finishedDigest:
                    description: 'FinishedDigest is only read: in a set that has no
                      releases yet, it identifies a rollout that has finished.'
                    type: string
                  nextWindowAt:
                    description: NextWindowAt is when a window next opens, while none
                      is open and a change waits for one.
                    format: date-time
                    type: string
                  waves:
                    description: Waves are those that have a target, in order.
                    items:
                      description: WaveStatus says how far one wave is.
                      properties:
                        desired:
                          description: Desired is the number of targets, bad ones
                            included.
                          format: int32
                          type: integer
                        failing:
                          description: Failing is the number of bad targets and failing
                            children.
                          format: int32
                          type: integer
                        healthy:
                          description: Healthy is the number of children that have
                            published the change, are not failing, and pass the checks.
                          format: int32
                          type: integer
                        healthyDigest:
                          description: HealthyDigest identifies the revisions and
                            the checks that HealthySince is about.
                          type: string
                        healthySince:
                          description: HealthySince is since when all of them have
                            been, apart from those that maxFailures allows.
                          format: date-time
                          type: string
                        number:
                          description: Number of the wave, counted from 1.
                          format: int32
                          type: integer
                        published:
                          description: Published is the number of updated children
                            that are Ready and published.
                          format: int32
                          type: integer
                        ready:
                          description: Ready is the number of updated children that
                            are Ready.
                          format: int32
                          type: integer
                        soakEndsAt:
                          description: SoakEndsAt is when the next wave opens, while
                            only the soak holds it.
                          format: date-time
                          type: string
                        updated:
                          description: Updated is the number of children that have
                            the spec that the set wants.
                          format: int32
                          type: integer
                      required:
                      - number
                      type: object
                    type: array
                type: object
              unmatchedOverrides:
                description: UnmatchedOverrides are the items of spec.overrides that
                  match no target.
                items:
                  type: string
                type: array
              updated:
                description: Updated is the number of children that have the spec
                  that the set wants.
                format: int32
                type: integer
              upstream:
                description: Upstream is the revision that spec.upstream resolved
                  to.
                properties:
                  behind:
                    description: Behind says what the upstream has that is newer and
                      is not followed.
                    type: string
                  commit:
                    description: Commit is the commit that the downstream package
                      is based on.
                    type: string
                  digest:
                    description: Digest identifies the upstream's files at that commit,
                      so that a commit which leaves them alone is no upgrade.
                    type: string
                  name:
                    description: Name of the PackageRevision.
                    type: string
                  revision:
                    description: Revision is its number, or -1 for the branch head.
                    format: int64
                    type: integer
                  workspaceName:
                    description: WorkspaceName is its workspace.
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
