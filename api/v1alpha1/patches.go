package v1alpha1

// Patch changes resources of the package, as a patch of kustomize does. Give either patch or configMapRef.
type Patch struct {
	// Patch is a strategic merge patch or a JSON 6902 patch. Variables in double braces come from the package context.
	Patch string `json:"patch,omitempty"`
	// ConfigMapRef names the ConfigMap key that holds the patch.
	ConfigMapRef *ConfigMapKeyReference `json:"configMapRef,omitempty"`
	// Target selects the resources. Without it, a strategic merge patch changes the resource that it names.
	Target *PatchTarget `json:"target,omitempty"`
	// Optional lets the patch match nothing.
	Optional bool `json:"optional,omitempty"`
}

// PatchTarget selects resources as they are before the pipeline. All but the selectors are regular expressions for the whole value.
type PatchTarget struct {
	// Group is the API group.
	Group string `json:"group,omitempty"`
	// Version is the API version.
	Version string `json:"version,omitempty"`
	// Kind is the kind.
	Kind string `json:"kind,omitempty"`
	// Name is the name.
	Name string `json:"name,omitempty"`
	// Namespace is the namespace.
	Namespace string `json:"namespace,omitempty"`
	// LabelSelector selects by labels, as in "app=web,tier!=cache".
	LabelSelector string `json:"labelSelector,omitempty"`
	// AnnotationSelector selects by annotations, in the same way.
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Image changes the containers that use an image, as an entry of kustomize's images does.
type Image struct {
	// Name is the image without its tag. With a trailing /* it is every image below that path.
	Name string `json:"name"`
	// NewName replaces the name. It ends in /* if name does.
	NewName string `json:"newName,omitempty"`
	// NewTag replaces the tag and any digest.
	NewTag string `json:"newTag,omitempty"`
	// Digest replaces the digest and any tag.
	Digest string `json:"digest,omitempty"`
	// Optional lets the entry match nothing.
	Optional bool `json:"optional,omitempty"`
}
