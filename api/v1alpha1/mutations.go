package v1alpha1

// PackageContext edits the package's kptfile.kpt.dev ConfigMap.
type PackageContext struct {
	// Data are keys to set. The keys name and package-path are reserved.
	Data map[string]string `json:"data,omitempty"`
	// RemoveKeys are keys to remove. A key that leaves data goes back to the upstream's value, if it has one.
	RemoveKeys []string `json:"removeKeys,omitempty"`
}

// Injector chooses an object in the variant's namespace to fill injection points of the same kind.
type Injector struct {
	// Group limits the injector to points of this API group. The empty string is the core group.
	Group *string `json:"group,omitempty"`
	// Version limits the injector to points of this API version.
	Version *string `json:"version,omitempty"`
	// Kind limits the injector to points of this kind.
	Kind *string `json:"kind,omitempty"`
	// Name is the name of the object to inject.
	Name string `json:"name"`
	// Target limits the injector to the injection point of this name.
	Target string `json:"target,omitempty"`
}

// ResourceTemplate is a template of resources to add to the package: YAML documents,
// a JSON array or a List. Give either template or configMapRef.
type ResourceTemplate struct {
	// Name tells the entries apart.
	Name string `json:"name"`
	// Template is the template's text. Variables in double braces come from the package context.
	Template string `json:"template,omitempty"`
	// ConfigMapRef names the ConfigMap key that holds the template.
	ConfigMapRef *ConfigMapKeyReference `json:"configMapRef,omitempty"`
}

// LabelLayer is one layer of Namespace labels. Give either labels or configMapRef.
type LabelLayer struct {
	// Labels to set. An empty value removes the label.
	Labels map[string]string `json:"labels,omitempty"`
	// ConfigMapRef names the ConfigMap key that holds the labels as "key: value" lines.
	ConfigMapRef *ConfigMapKeyReference `json:"configMapRef,omitempty"`
	// Overwrite lets the layer replace labels that the package sets itself.
	Overwrite bool `json:"overwrite,omitempty"`
}

// ConfigMapKeyReference names a key of a ConfigMap in the variant's namespace.
type ConfigMapKeyReference struct {
	// Name of the ConfigMap.
	Name string `json:"name"`
	// Key in its data.
	Key string `json:"key"`
	// Optional makes a missing ConfigMap or key count as empty.
	Optional bool `json:"optional,omitempty"`
}

// ObjectReference names an object in the variant's namespace.
type ObjectReference struct {
	// APIVersion of the object.
	APIVersion string `json:"apiVersion"`
	// Kind of the object.
	Kind string `json:"kind"`
	// Name of the object.
	Name string `json:"name"`
}
