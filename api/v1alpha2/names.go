package v1alpha2

import (
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Names on a set and its children.
const (
	// SetLabel is on every child. Its value is the set's UID.
	SetLabel = "config.porch.kpt.dev/packagevariantset"
	// TargetAnnotation names the target that a child was made for.
	TargetAnnotation = "config.porch.kpt.dev/target"
	// SuspendedAnnotation marks a child that its template suspends, as opposed to a person.
	SuspendedAnnotation = "config.porch.kpt.dev/suspended-by-set"
	// ReleasesAnnotation lists the releases that have changed a child, and what it had before each.
	ReleasesAnnotation = "config.porch.kpt.dev/releases"
	// ConfirmDeletionsAnnotation, on a set, confirms the one list of held deletions that its value stands for.
	ConfirmDeletionsAnnotation = "config.porch.kpt.dev/confirm-deletions"
	// FieldManager is the field manager of everything that the set controller writes.
	FieldManager = "pkgvar-set"
)

// The reasons of a set's conditions. docs/troubleshooting.md says what to do about each.
const (
	ReasonReconciled = "Reconciled"
	ReasonValid      = v1alpha1.ReasonValid
	ReasonSuspended  = v1alpha1.ReasonSuspended

	ReasonProgressing      = v1alpha1.ReasonProgressing
	ReasonRollingOut       = "RollingOut"
	ReasonUpstreamNotFound = v1alpha1.ReasonUpstreamNotFound
	ReasonError            = v1alpha1.ReasonError

	ReasonValidationError = v1alpha1.ReasonValidationError
	ReasonFieldsPruned    = v1alpha1.ReasonFieldsPruned
	ReasonTargetError     = "TargetError"
	ReasonSourceForbidden = v1alpha1.ReasonSourceForbidden
	ReasonChildFailed     = "ChildFailed"
	ReasonRolloutHalted   = "RolloutHalted"
	ReasonDeletionHeld    = "DeletionHeld"

	// ReasonUnhealthy and ReasonAwaitingHealth describe a child that fails a check, or has yet to pass one.
	ReasonUnhealthy      = "Unhealthy"
	ReasonAwaitingHealth = "AwaitingHealth"
	// ReasonTimedOut describes one that has not passed within spec.rollout.timeout.
	ReasonTimedOut = "TimedOut"
)
