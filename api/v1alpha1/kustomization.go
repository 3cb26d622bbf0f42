package v1alpha1

// KustomizationPolicy says what a variant lists in its package's kustomization.
//
// +kubebuilder:validation:Enum=update;generate
type KustomizationPolicy string

// The kustomization policies.
const (
	KustomizationUpdate   KustomizationPolicy = "update"
	KustomizationGenerate KustomizationPolicy = "generate"
)

// The annotations of a kustomization that lists all files. Each names a variant.
const (
	// GeneratedByAnnotation is on one that the variant made.
	GeneratedByAnnotation = "config.porch.kpt.dev/generated-by"
	// ListedByAnnotation is on one that the package had.
	ListedByAnnotation = "config.porch.kpt.dev/listed-by"
)

// LeftOutAnnotation has a line for each file that a package's kustomization did not list when a variant took it over.
const LeftOutAnnotation = "config.porch.kpt.dev/left-out"
