package v1alpha2

import "github.com/pkgvar/pkgvar/api/v1alpha1"

// Template gives the spec of a child. A field whose name ends in Expr is a CEL expression that
// returns a string, over the variables repoDefault, packageDefault, upstream, repository and target.
type Template struct {
	// Downstream overrides the target's repository or package.
	Downstream *DownstreamTemplate `json:"downstream,omitempty"`
	// AdoptionPolicy is adoptNone (default) or adoptExisting.
	AdoptionPolicy v1alpha1.AdoptionPolicy `json:"adoptionPolicy,omitempty"`
	// DeletionPolicy is delete (default) or orphan.
	DeletionPolicy v1alpha1.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// ApprovalPolicy is manual (default), propose or publish.
	ApprovalPolicy v1alpha1.ApprovalPolicy `json:"approvalPolicy,omitempty"`
	// ReadinessGates are put on each of the children's drafts, unmet.
	ReadinessGates []v1alpha1.ReadinessGate `json:"readinessGates,omitempty"`
	// Suspend suspends the children.
	Suspend bool `json:"suspend,omitempty"`
	// Upgrade says how a new upstream revision is merged with local edits.
	Upgrade *v1alpha1.Upgrade `json:"upgrade,omitempty"`
	// Labels are set on the children's package revisions.
	Labels map[string]string `json:"labels,omitempty"`
	// LabelExprs add to labels, and win over them.
	LabelExprs []MapExpr `json:"labelExprs,omitempty"`
	// Annotations are set on the children's package revisions.
	Annotations map[string]string `json:"annotations,omitempty"`
	// AnnotationExprs add to annotations, and win over them.
	AnnotationExprs []MapExpr `json:"annotationExprs,omitempty"`
	// PackageContext edits each package's kptfile.kpt.dev ConfigMap.
	PackageContext *PackageContextTemplate `json:"packageContext,omitempty"`
	// Pipeline lists functions to add to each Kptfile's pipeline.
	Pipeline *PipelineTemplate `json:"pipeline,omitempty"`
	// Injectors choose the objects that fill each package's injection points.
	Injectors []InjectorTemplate `json:"injectors,omitempty"`
	// Resources are templates of resources to add to each package.
	Resources []v1alpha1.ResourceTemplate `json:"resources,omitempty"`
	// NamespaceLabels are layers of labels for every Namespace in each package.
	NamespaceLabels []v1alpha1.LabelLayer `json:"namespaceLabels,omitempty"`
	// Patches change resources of each package.
	Patches []v1alpha1.Patch `json:"patches,omitempty"`
	// Images change the images of containers in each package.
	Images []v1alpha1.Image `json:"images,omitempty"`
	// KustomizationPolicy is update (default) or generate.
	KustomizationPolicy v1alpha1.KustomizationPolicy `json:"kustomizationPolicy,omitempty"`
}

// DownstreamTemplate names a child's package. Give each part as a value or as an expression.
type DownstreamTemplate struct {
	// Repo is the name of the Repository.
	Repo string `json:"repo,omitempty"`
	// RepoExpr computes repo. It cannot use the variable repository.
	RepoExpr string `json:"repoExpr,omitempty"`
	// Package is the package's path.
	Package string `json:"package,omitempty"`
	// PackageExpr computes package.
	PackageExpr string `json:"packageExpr,omitempty"`
}

// MapExpr is one entry of a map. Give its key and its value each as a value or as an expression.
type MapExpr struct {
	// Key of the entry.
	Key string `json:"key,omitempty"`
	// KeyExpr computes key.
	KeyExpr string `json:"keyExpr,omitempty"`
	// Value of the entry.
	Value string `json:"value,omitempty"`
	// ValueExpr computes value.
	ValueExpr string `json:"valueExpr,omitempty"`
}

// PackageContextTemplate gives a child's packageContext.
type PackageContextTemplate struct {
	v1alpha1.PackageContext `json:",inline"`

	// DataExprs add to data, and win over it.
	DataExprs []MapExpr `json:"dataExprs,omitempty"`
	// RemoveKeyExprs add to removeKeys.
	RemoveKeyExprs []string `json:"removeKeyExprs,omitempty"`
}

// PipelineTemplate gives a child's pipeline.
type PipelineTemplate struct {
	// Position is prepend (default) or append.
	Position v1alpha1.Position `json:"position,omitempty"`
	// Mutators are functions that change resources.
	Mutators []FunctionTemplate `json:"mutators,omitempty"`
	// Validators are functions that check resources.
	Validators []FunctionTemplate `json:"validators,omitempty"`
}

// FunctionTemplate gives one function of a child's pipeline.
type FunctionTemplate struct {
	v1alpha1.Function `json:",inline"`

	// ConfigMapExprs add to configMap, and win over it.
	ConfigMapExprs []MapExpr `json:"configMapExprs,omitempty"`
}

// InjectorTemplate gives one of a child's injectors. Give either name or nameExpr.
type InjectorTemplate struct {
	// Group limits the injector to points of this API group. The empty string is the core group.
	Group *string `json:"group,omitempty"`
	// Version limits the injector to points of this API version.
	Version *string `json:"version,omitempty"`
	// Kind limits the injector to points of this kind.
	Kind *string `json:"kind,omitempty"`
	// Name is the name of the object to inject.
	Name string `json:"name,omitempty"`
	// NameExpr computes name.
	NameExpr string `json:"nameExpr,omitempty"`
	// Target limits the injector to the injection point of this name.
	Target string `json:"target,omitempty"`
}
