package v1alpha2

// Names on a set and its children.
const (
	// SetLabel is on every child. Its value is the set's UID.
	SetLabel = "config.porch.kpt.dev/packagevariantset"
	// TargetAnnotation names the target that a child was made for.
	TargetAnnotation = "config.porch.kpt.dev/target"
	// SuspendedAnnotation marks a child that its template suspends, as opposed to a person.
	SuspendedAnnotation = "config.porch.kpt.dev/suspended-by-set"
	// ConfirmDeletionsAnnotation, on a set, releases the one list of held deletions that its value stands for.
	ConfirmDeletionsAnnotation = "config.porch.kpt.dev/confirm-deletions"
	// FieldManager is the field manager of everything that the set controller writes.
	FieldManager = "pkgvar-set"
)

// The reasons of a set's conditions. docs/packagevariantset.md says what to do about each.
const (
	ReasonReconciled = "Reconciled"
	ReasonValid      = "Valid"
	ReasonSuspended  = "Suspended"

	ReasonProgressing      = "Progressing"
	ReasonRollingOut       = "RollingOut"
	ReasonUpstreamNotFound = "UpstreamNotFound"
	ReasonError            = "Error"

	ReasonValidationError = "ValidationError"
	ReasonFieldsPruned    = "FieldsPruned"
	ReasonTargetError     = "TargetError"
	ReasonSourceForbidden = "SourceForbidden"
	ReasonChildFailed     = "ChildFailed"
	ReasonRolloutHalted   = "RolloutHalted"
	ReasonDeletionHeld    = "DeletionHeld"
)
