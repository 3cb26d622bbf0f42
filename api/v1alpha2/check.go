package v1alpha2

// Check names an object for each target, and reads the target's health from it. Its expressions are CEL over
// the variables of a template. healthyExpr and failedExpr also have object and published, and return a bool.
type Check struct {
	// APIVersion of the objects.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the objects.
	Kind string `json:"kind,omitempty"`
	// Namespace of the objects. The default is the set's. Another must be in the controller's --check-namespaces.
	Namespace string `json:"namespace,omitempty"`
	// NameExpr computes the name of a target's object.
	NameExpr string `json:"nameExpr,omitempty"`
	// HealthyExpr is true when the target runs the published revision and is well. The kinds of Flux, Argo CD and
	// Config Sync need none. Another kind must by default be Ready, with evidence that is newer than the revision.
	HealthyExpr string `json:"healthyExpr,omitempty"`
	// FailedExpr is true when the target has failed. The kinds of Flux, Argo CD and Config Sync need none.
	// For another kind the default is kstatus's Failed, unless that is from before the revision.
	FailedExpr string `json:"failedExpr,omitempty"`
}
