---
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
        description: PackageVariant derives a downstream package from an upstream
          one and keeps it current.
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
            description: Spec says which package to derive, where to put it and what
              to change.
            properties:
              adoptionPolicy:
                description: |-
                  AdoptionPolicy says what to do when the downstream package already exists:
                  adoptNone (default) stalls, adoptExisting takes it over.
                type: string
              annotations:
                additionalProperties:
                  type: string
                description: Annotations are set on the package revisions that the
                  variant creates or adopts.
                type: object
              approvalPolicy:
                description: |-
                  ApprovalPolicy says how far a draft whose readiness gates are all True is taken:
                  manual (default), propose, or publish, which needs the controller flag --allow-publish.
                enum:
                - manual
                - propose
                - publish
                type: string
              deletionPolicy:
                description: |-
                  DeletionPolicy says what happens to the package when the variant is deleted or moved:
                  delete (default) removes drafts and proposes deletion of published revisions, orphan lets go.
                type: string
              downstream:
                description: Downstream is the package to create and keep current.
                properties:
                  package:
                    description: Package is the package's path in that repository.
                    type: string
                  repo:
                    description: Repo is the name of a Repository in the variant's
                      namespace.
                    type: string
                type: object
              images:
                description: Images change the images of containers, in order, after
                  the patches.
                items:
                  description: Image changes the containers that use an image, as
                    an entry of kustomize's images does.
                  properties:
                    digest:
                      description: Digest replaces the digest and any tag.
                      type: string
                    name:
                      description: Name is the image without its tag. With a trailing
                        /* it is every image below that path.
                      type: string
                    newName:
                      description: NewName replaces the name. It ends in /* if name
                        does.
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
                description: Injectors choose the objects that fill the package's
                  injection points. The first match wins.
                items:
                  description: Injector chooses an object in the variant's namespace
                    to fill injection points of the same kind.
                  properties:
                    group:
                      description: Group limits the injector to points of this API
                        group. The empty string is the core group.
                      type: string
                    kind:
                      description: Kind limits the injector to points of this kind.
                      type: string
                    name:
                      description: Name is the name of the object to inject.
                      type: string
                    target:
                      description: Target limits the injector to the injection point
                        of this name.
                      type: string
                    version:
                      description: Version limits the injector to points of this API
                        version.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              kustomizationPolicy:
                description: |-
                  KustomizationPolicy says what is listed in the package's kustomization.yaml: update (default) lists
                  the templated resources in one that the package has, generate keeps one that lists all that is to be deployed.
                enum:
                - update
                - generate
                type: string
              labels:
                additionalProperties:
                  type: string
                description: Labels are set on the package revisions that the variant
                  creates or adopts.
                type: object
              namespaceLabels:
                description: NamespaceLabels are layers of labels for every Namespace
                  in the package. A later layer wins.
                items:
                  description: LabelLayer is one layer of Namespace labels. Give either
                    labels or configMapRef.
                  properties:
                    configMapRef:
                      description: 'ConfigMapRef names the ConfigMap key that holds
                        the labels as "key: value" lines.'
                      properties:
                        key:
                          description: Key in its data.
                          type: string
                        name:
                          description: Name of the ConfigMap.
                          type: string
                        optional:
                          description: Optional makes a missing ConfigMap or key count
                            as empty.
                          type: boolean
                      required:
                      - key
                      - name
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels to set. An empty value removes the label.
                      type: object
                    overwrite:
                      description: Overwrite lets the layer replace labels that the
                        package sets itself.
                      type: boolean
                  type: object
                type: array
              packageContext:
                description: PackageContext edits the package's kptfile.kpt.dev ConfigMap.
                properties:
                  data:
                    additionalProperties:
                      type: string
                    description: Data are keys to set. The keys name and package-path
                      are reserved.
                    type: object
                  removeKeys:
                    description: RemoveKeys are keys to remove. A key that leaves
                      data goes back to the upstream's value, if it has one.
                    items:
                      type: string
                    type: array
                type: object
              patches:
                description: Patches change resources, in order, after the other mutations
                  and before the pipeline.
                items:
                  description: Patch changes resources of the package, as a patch
                    of kustomize does. Give either patch or configMapRef.
                  properties:
                    configMapRef:
                      description: ConfigMapRef names the ConfigMap key that holds
                        the patch.
                      properties:
                        key:
                          description: Key in its data.
                          type: string
                        name:
                          description: Name of the ConfigMap.
                          type: string
                        optional:
                          description: Optional makes a missing ConfigMap or key count
                            as empty.
                          type: boolean
                      required:
                      - key
                      - name
                      type: object
                    optional:
                      description: Optional lets the patch match nothing.
                      type: boolean
                    patch:
                      description: Patch is a strategic merge patch or a JSON 6902
                        patch. Variables in double braces come from the package context.
                      type: string
                    target:
                      description: Target selects the resources. Without it, a strategic
                        merge patch changes the resource that it names.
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
                          description: LabelSelector selects by labels, as in "app=web,tier!=cache".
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
                description: Pipeline lists functions to add to the Kptfile's pipeline.
                properties:
                  mutators:
                    description: Mutators are functions that change resources.
                    items:
                      description: Function is a KRM function, as a Kptfile declares
                        it.
                      properties:
                        configMap:
                          additionalProperties:
                            type: string
                          description: ConfigMap is the function's config as keys
                            and values.
                          type: object
                        configPath:
                          description: ConfigPath is the path, inside the package,
                            of the file with the function's config.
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
                          description: Exclude hides the resources that match any
                            of its entries from the function.
                          items:
                            description: Selector matches the resources that have
                              all of its fields.
                            properties:
                              annotations:
                                additionalProperties:
                                  default: (no value)
                                  type: string
                                  x-kubernetes-validations:
                                  - message: has no value; write "" to select an empty one
                                    rule: self != '(no value)'
                                description: Annotations that the resources have.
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
                          description: Exec is the function's executable, with its
                            arguments.
                          type: string
                        image:
                          description: Image is the function's container image. Give
                            either image or exec.
                          type: string
                        name:
                          description: |-
                            Name tells functions apart. It has no dots. In the Kptfile it becomes
                            `PackageVariant.<variant>.<name>.<index>`.
                          type: string
                        selectors:
                          description: Selectors limit the function to the resources
                            that match any of them.
                          items:
                            description: Selector matches the resources that have
                              all of its fields.
                            properties:
                              annotations:
                                additionalProperties:
                                  default: (no value)
                                  type: string
                                  x-kubernetes-validations:
                                  - message: has no value; write "" to select an empty one
                                    rule: self != '(no value)'
                                description: Annotations that the resources have.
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
                          description: Tag is the image's tag, or a semver range of
                            tags. It needs a Porch that knows the field.
                          type: string
                        when:
                          description: When is a CEL condition for running the function.
                            It needs a Porch that knows the field.
                          type: string
                      type: object
                    type: array
                  position:
                    description: |-
                      Position is prepend (default) or append. An upstream function that runs later
                      overrides a prepended one.
                    enum:
                    - prepend
                    - append
                    type: string
                  validators:
                    description: Validators are functions that check resources.
                    items:
                      description: Function is a KRM function, as a Kptfile declares
                        it.
                      properties:
                        configMap:
                          additionalProperties:
                            type: string
                          description: ConfigMap is the function's config as keys
                            and values.
                          type: object
                        configPath:
                          description: ConfigPath is the path, inside the package,
                            of the file with the function's config.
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
                          description: Exclude hides the resources that match any
                            of its entries from the function.
                          items:
                            description: Selector matches the resources that have
                              all of its fields.
                            properties:
                              annotations:
                                additionalProperties:
                                  default: (no value)
                                  type: string
                                  x-kubernetes-validations:
                                  - message: has no value; write "" to select an empty one
                                    rule: self != '(no value)'
                                description: Annotations that the resources have.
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
                          description: Exec is the function's executable, with its
                            arguments.
                          type: string
                        image:
                          description: Image is the function's container image. Give
                            either image or exec.
                          type: string
                        name:
                          description: |-
                            Name tells functions apart. It has no dots. In the Kptfile it becomes
                            `PackageVariant.<variant>.<name>.<index>`.
                          type: string
                        selectors:
                          description: Selectors limit the function to the resources
                            that match any of them.
                          items:
                            description: Selector matches the resources that have
                              all of its fields.
                            properties:
                              annotations:
                                additionalProperties:
                                  default: (no value)
                                  type: string
                                  x-kubernetes-validations:
                                  - message: has no value; write "" to select an empty one
                                    rule: self != '(no value)'
                                description: Annotations that the resources have.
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
                          description: Tag is the image's tag, or a semver range of
                            tags. It needs a Porch that knows the field.
                          type: string
                        when:
                          description: When is a CEL condition for running the function.
                            It needs a Porch that knows the field.
                          type: string
                      type: object
                    type: array
                type: object
              readinessGates:
                description: ReadinessGates are put on each draft, and are unmet again
                  whenever the variant changes the package.
                items:
                  description: ReadinessGate names a condition that must be True in
                    a draft's Kptfile before the draft is published.
                  properties:
                    conditionType:
                      description: ConditionType is the type of the condition.
                      type: string
                  required:
                  - conditionType
                  type: object
                type: array
              release:
                description: Release is written by a set, to pace its child.
                properties:
                  hold:
                    description: Hold says why the child may have no draft that could
                      be published.
                    type: string
                  publishBefore:
                    description: PublishBefore is when the set's window closes. The
                      controller publishes nothing later.
                    format: date-time
                    type: string
                  rollBackTo:
                    description: RollBackTo is the number of the package's revision
                      whose release the controller publishes again.
                    format: int64
                    type: integer
                  sources:
                    description: Sources fix the data of the objects that the child
                      reads, until its wave takes newer data.
                    items:
                      description: PinnedSource is the data that an object had in
                        a release.
                      properties:
                        apiVersion:
                          description: APIVersion of the object.
                          type: string
                        digest:
                          description: Digest identifies the data. It is empty if
                            the object was absent.
                          type: string
                        kind:
                          description: Kind of the object.
                          type: string
                        name:
                          description: Name of the object.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                    type: array
                type: object
              resources:
                description: Resources are templates of resources to add to the package.
                items:
                  description: |-
                    ResourceTemplate is a template of resources to add to the package: YAML documents,
                    a JSON array or a List. Give either template or configMapRef.
                  properties:
                    configMapRef:
                      description: ConfigMapRef names the ConfigMap key that holds
                        the template.
                      properties:
                        key:
                          description: Key in its data.
                          type: string
                        name:
                          description: Name of the ConfigMap.
                          type: string
                        optional:
                          description: Optional makes a missing ConfigMap or key count
                            as empty.
                          type: boolean
                      required:
                      - key
                      - name
                      type: object
                    name:
                      description: Name tells the entries apart.
                      type: string
                    template:
                      description: Template is the template's text. Variables in double
                        braces come from the package context.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              suspend:
                description: Suspend stops all writes to Porch while it is true.
                type: boolean
              upgrade:
                description: Upgrade says how a new upstream revision is merged with
                  local edits.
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
              upstream:
                description: Upstream is the published package revision to derive
                  from.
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
            description: Status is what the controller last saw and did.
            properties:
              adopted:
                description: Adopted is true if the variant has adopted its package,
                  until that has a record.
                type: boolean
              branch:
                description: Branch is what Porch last showed of the package's branch.
                properties:
                  commit:
                    description: Commit is that of the branch head, or empty if there
                      was none.
                    type: string
                  held:
                    description: Held is the number of the revision that the branch
                      last held.
                    format: int64
                    type: integer
                  highest:
                    description: Highest is the number of the highest revision beside
                      that head.
                    format: int64
                    type: integer
                type: object
              checked:
                description: |-
                  Checked is a digest of the spec, the upstream commit, the sources and the package's revisions
                  at the last complete check. It lets the controller skip a package while none of them changes.
                type: string
              clonedFrom:
                description: |-
                  ClonedFrom is the path in git of the package that Porch cloned. Porch's own lock leaves out the
                  Repository's directory, and so cannot tell two packages of one name apart. A package's record has it too.
                type: string
              conditions:
                description: Conditions are Ready, Stalled, Published and, while they
                  are True, Reconciling, UpstreamMismatch, Overridden and Notice.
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
              derived:
                description: Derived is from format version 2, and is only read. Both
                  go once the published package has a record.
                items:
                  description: DerivedRevision is what format version 2 remembered
                    of a revision that it wrote.
                  properties:
                    digest:
                      description: Digest identifies the files. While it matches,
                        nobody has touched them since.
                      type: string
                    edits:
                      description: 'Edits says whether those files held anybody''s
                        edits: None, Some or Unknown.'
                      type: string
                    name:
                      description: Name of the PackageRevision.
                      type: string
                    replaced:
                      description: |-
                        Replaced names the context keys, and as "<namespace>:<key>" the labels, whose upstream
                        values the variant has ever replaced.
                      items:
                        type: string
                      type: array
                    reworked:
                      description: Reworked is true if a draft held work that the
                        published revision and the spec do not give.
                      type: boolean
                  required:
                  - digest
                  - edits
                  - name
                  type: object
                type: array
              downstreamTargets:
                description: DownstreamTargets holds the variant's open revision,
                  or else the package's highest published one.
                items:
                  description: DownstreamTarget is a revision of the downstream package.
                  properties:
                    name:
                      description: Name of the PackageRevision.
                      type: string
                    renderStatus:
                      description: RenderStatus holds the error, warnings and output
                        of the last render that the variant caused, if it had any.
                      properties:
                        error:
                          description: Error is why the render failed, or empty.
                          type: string
                        result:
                          description: Result holds the results of the pipeline's
                            functions.
                          properties:
                            apiVersion:
                              description: APIVersion of the list.
                              type: string
                            exitCode:
                              description: ExitCode of the pipeline.
                              format: int64
                              type: integer
                            items:
                              description: Items has an entry for each function.
                              items:
                                description: FunctionResult is the result of one function.
                                properties:
                                  exec:
                                    description: Exec is the function's executable.
                                    type: string
                                  exitCode:
                                    description: ExitCode of the function.
                                    format: int64
                                    type: integer
                                  image:
                                    description: Image of the function.
                                    type: string
                                  results:
                                    description: Results are the function's findings.
                                    items:
                                      description: Finding is one message of a function.
                                      properties:
                                        field:
                                          description: Field is the field concerned.
                                          properties:
                                            currentValue:
                                              description: CurrentValue of the field.
                                              type: string
                                            path:
                                              description: Path of the field.
                                              type: string
                                            proposedValue:
                                              description: ProposedValue of the field.
                                              type: string
                                          type: object
                                        file:
                                          description: File is the file concerned.
                                          properties:
                                            index:
                                              description: Index of the document in
                                                the file.
                                              format: int64
                                              type: integer
                                            path:
                                              description: Path of the file in the
                                                package.
                                              type: string
                                          type: object
                                        message:
                                          description: Message for people.
                                          type: string
                                        resourceRef:
                                          description: ResourceRef names the resource
                                            concerned.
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
                                        severity:
                                          description: Severity is error, warning
                                            or info.
                                          type: string
                                        tags:
                                          additionalProperties:
                                            type: string
                                          description: Tags are the function's own
                                            keys and values.
                                          type: object
                                      type: object
                                    type: array
                                  stderr:
                                    description: Stderr is what the function printed.
                                    type: string
                                required:
                                - exitCode
                                type: object
                              type: array
                            kind:
                              description: Kind of the list.
                              type: string
                            metadata:
                              description: Metadata of the list.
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
              draftMetadata:
                description: DraftMetadata is what the variant may have put on its
                  open revision, so that it can take off what leaves the spec.
                properties:
                  annotations:
                    description: Annotations that came from spec.annotations.
                    items:
                      type: string
                    type: array
                  labels:
                    description: Labels that came from spec.labels.
                    items:
                      type: string
                    type: array
                type: object
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt is the last value of the annotation
                  reconcile.porch.kpt.dev/requestedAt that led to a full check.
                type: string
              observedGeneration:
                default: -1
                description: ObservedGeneration is the generation of the spec that
                  this status describes, or -1 before the first check.
                format: int64
                type: integer
              overridden:
                description: 'Overridden is from format version 2, and is only read:
                  a digest of the changes that the pipeline undid.'
                type: string
              owned:
                description: Owned lists the revisions that the variant owns. A package
                  is listed before the first write to it.
                items:
                  description: PackageRevisions names revisions of one package.
                  properties:
                    names:
                      description: Names of the PackageRevisions.
                      items:
                        type: string
                      type: array
                    package:
                      description: Package is the package's path in that repository.
                      type: string
                    repo:
                      description: Repo is the name of a Repository in the variant's
                        namespace.
                      type: string
                  type: object
                type: array
              published:
                description: Published is the package's highest published revision.
                properties:
                  branchCommit:
                    description: BranchCommit is another commit at which the branch
                      was seen to hold the same package.
                    type: string
                  commit:
                    description: Commit is the commit that published it.
                    type: string
                  name:
                    description: Name of the PackageRevision.
                    type: string
                  revision:
                    description: Revision is its number, or -1 for a package that
                      is only on its branch.
                    format: int64
                    type: integer
                  specDigest:
                    description: SpecDigest identifies the spec that it carries. It
                      stays while a draft with something else is open.
                    type: string
                  time:
                    description: Time is when it was published.
                    format: date-time
                    type: string
                required:
                - name
                type: object
              released:
                description: Released lists the revisions that the variant let go
                  of when spec.downstream changed.
                items:
                  description: PackageRevisions names revisions of one package.
                  properties:
                    names:
                      description: Names of the PackageRevisions.
                      items:
                        type: string
                      type: array
                    package:
                      description: Package is the package's path in that repository.
                      type: string
                    repo:
                      description: Repo is the name of a Repository in the variant's
                        namespace.
                      type: string
                  type: object
                type: array
              resources:
                description: Resources counts, per kind, what spec.resources asks
                  for and what the package has.
                items:
                  description: ResourceCount counts the templated resources of one
                    kind.
                  properties:
                    kind:
                      description: Kind of the resources.
                      type: string
                    present:
                      description: Present is how many of those the package has.
                      format: int32
                      type: integer
                    wanted:
                      description: Wanted is how many the templates produce.
                      format: int32
                      type: integer
                  required:
                  - kind
                  - present
                  - wanted
                  type: object
                type: array
              rollback:
                description: Rollback is the package's last rollback, until the variant
                  publishes again.
                properties:
                  copied:
                    description: Copied is the name of the earlier revision.
                    type: string
                  ended:
                    description: Ended is true once the variant has moved on, so that
                      wanting that again does not bring the rollback back.
                    type: boolean
                  name:
                    description: Name of the revision.
                    type: string
                  revision:
                    description: Revision is the number of the earlier revision.
                    format: int64
                    type: integer
                  wish:
                    description: Fingerprint identifies what was taken back. The variant
                      leaves the package alone while it wants that.
                    type: string
                required:
                - copied
                - name
                type: object
              seen:
                description: Seen caches what is known of the open and the published
                  revision. Erasing it costs renders.
                items:
                  description: SeenRevision is what the variant has found out about
                    a revision's files.
                  properties:
                    contextKeys:
                      description: ContextKeys are those that the spec set or removed,
                        in a package that has no record.
                      items:
                        type: string
                      type: array
                    digest:
                      description: Digest identifies the files. The rest holds while
                        it matches.
                      type: string
                    edited:
                      description: Edited is true unless they are known to hold nobody's
                        edits.
                      type: boolean
                    name:
                      description: Name of the PackageRevision.
                      type: string
                    reworked:
                      description: Reworked is true unless a draft is known to hold
                        only what the published revision and the spec give.
                      type: boolean
                  required:
                  - digest
                  - name
                  type: object
                type: array
              sources:
                description: Sources are the objects that the last check looked for.
                  A change to one starts a new check.
                items:
                  description: ObjectReference names an object in the variant's namespace.
                  properties:
                    apiVersion:
                      description: APIVersion of the object.
                      type: string
                    kind:
                      description: Kind of the object.
                      type: string
                    name:
                      description: Name of the object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              takeover:
                description: Takeover is set while a package that the variant found
                  stays on the base that it had. A package's record has it too.
                properties:
                  upstream:
                    description: Upstream is spec.upstream as it was at the takeover.
                      Changing the spec ends the exception.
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
                required:
                - upstream
                type: object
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
            x-kubernetes-map-type: atomic
        type: object
    served: true
    storage: true
    subresources:
      status: {}
