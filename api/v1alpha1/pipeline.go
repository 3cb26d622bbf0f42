package v1alpha1

// Pipeline lists the functions that a variant adds to the Kptfile.
type Pipeline struct {
	// Position is prepend (default) or append. An upstream function that runs later
	// overrides a prepended one.
	Position Position `json:"position,omitempty"`
	// Mutators are functions that change resources.
	Mutators []Function `json:"mutators,omitempty"`
	// Validators are functions that check resources.
	Validators []Function `json:"validators,omitempty"`
}

// Position says where in a pipeline a variant's functions go.
//
// +kubebuilder:validation:Enum=prepend;append
type Position string

// The positions.
const (
	Prepend Position = "prepend"
	Append  Position = "append"
)

// Function is a KRM function, as a Kptfile declares it.
type Function struct {
	// Image is the function's container image. Give either image or exec.
	Image string `json:"image,omitempty" yaml:"image,omitempty"`
	// Exec is the function's executable, with its arguments.
	Exec string `json:"exec,omitempty" yaml:"exec,omitempty"`
	// ConfigPath is the path, inside the package, of the file with the function's config.
	ConfigPath string `json:"configPath,omitempty" yaml:"configPath,omitempty"`
	// ConfigMap is the function's config as keys and values.
	ConfigMap map[string]string `json:"configMap,omitempty" yaml:"configMap,omitempty"`
	// ConfigRef names the resource of the package that is the function's config.
	// It needs a Porch that knows the field.
	ConfigRef *ConfigReference `json:"configRef,omitempty" yaml:"configRef,omitempty"`
	// Name tells functions apart. It has no dots. In the Kptfile it becomes
	// `PackageVariant.<variant>.<name>.<index>`.
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Tag is the image's tag, or a semver range of tags. It needs a Porch that knows the field.
	Tag string `json:"tag,omitempty" yaml:"tag,omitempty"`
	// When is a CEL condition for running the function. It needs a Porch that knows the field.
	When string `json:"when,omitempty" yaml:"when,omitempty"`
	// Selectors limit the function to the resources that match any of them.
	Selectors []Selector `json:"selectors,omitempty" yaml:"selectors,omitempty"`
	// Exclude hides the resources that match any of its entries from the function.
	Exclude []Selector `json:"exclude,omitempty" yaml:"exclude,omitempty"`
}

// ConfigReference names a resource of the package.
type ConfigReference struct {
	// APIVersion of the resource.
	APIVersion string `json:"apiVersion,omitempty" yaml:"apiVersion,omitempty"`
	// Kind of the resource.
	Kind string `json:"kind,omitempty" yaml:"kind,omitempty"`
	// Name of the resource.
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Namespace of the resource.
	Namespace string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
}

// Selector matches the resources that have all of its fields.
type Selector struct {
	// APIVersion of the resources.
	APIVersion string `json:"apiVersion,omitempty" yaml:"apiVersion,omitempty"`
	// Kind of the resources.
	Kind string `json:"kind,omitempty" yaml:"kind,omitempty"`
	// Name of the resources.
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Namespace of the resources.
	Namespace string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
	// Labels that the resources have.
	Labels map[string]string `json:"labels,omitempty" yaml:"labels,omitempty"`
	// Annotations that the resources have.
	Annotations map[string]string `json:"annotations,omitempty" yaml:"annotations,omitempty"`
}
