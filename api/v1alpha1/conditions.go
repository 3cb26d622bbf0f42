package v1alpha1

// The types of a variant's conditions.
const (
	// ConditionReady is True when the variant's current revision carries all of its changes.
	ConditionReady = "Ready"
	// ConditionReconciling is True while the controller works, retries or waits. A variant has it only then.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is True when a person must act.
	ConditionStalled = "Stalled"
	// ConditionPublished is True when the package's highest published revision carries the
	// current spec, its branch holds the same, and the variant has no open revision.
	ConditionPublished = "Published"
	// ConditionUpstreamMismatch is True while a package that was taken over is not based on spec.upstream.
	ConditionUpstreamMismatch = "UpstreamMismatch"
	// ConditionOverridden is True while the package's pipeline undoes a change of the variant.
	ConditionOverridden = "Overridden"
	// ConditionNotice is True when the variant's last write kept, dropped or overwrote something that a person should know of.
	ConditionNotice = "Notice"
)

// The reasons of a variant's conditions. docs/troubleshooting.md says what to do about each.
const (
	ReasonNoErrors = "NoErrors"
	ReasonValid    = "Valid"

	ReasonPublished = "Published"
	ReasonDraft     = "Draft"
	ReasonProposed  = "Proposed"
	ReasonGated     = "Gated"

	ReasonProgressing         = "Progressing"
	ReasonSuspended           = "Suspended"
	ReasonUpstreamNotFound    = "UpstreamNotFound"
	ReasonRepositoryNotFound  = "RepositoryNotFound"
	ReasonRepositoryNotSynced = "RepositoryNotSynced"
	ReasonSourceNotFound      = "SourceNotFound"
	ReasonAwaitingReview      = "AwaitingReview"
	ReasonHeld                = "Held"
	ReasonTerminating         = "Terminating"
	ReasonMigrating           = "Migrating"
	ReasonError               = "Error"

	ReasonValidationError   = "ValidationError"
	ReasonInvalidPackage    = "InvalidPackage"
	ReasonRenderFailed      = "RenderFailed"
	ReasonSourceForbidden   = "SourceForbidden"
	ReasonDownstreamExists  = "DownstreamExists"
	ReasonDownstreamOwned   = "DownstreamOwned"
	ReasonFieldsPruned      = "FieldsPruned"
	ReasonBaseNotFound      = "BaseNotFound"
	ReasonLocalChanges      = "LocalChanges"
	ReasonMergeConflict     = "MergeConflict"
	ReasonPublishNotAllowed = "PublishNotAllowed"
	ReasonUpstreamCycle     = "UpstreamCycle"
	ReasonRolledBack        = "RolledBack"

	ReasonLockedToBranchHead = "LockedToBranchHead"
	ReasonNoUpstreamLock     = "NoUpstreamLock"
	ReasonUndoneByPipeline   = "UndoneByPipeline"
	ReasonLastWrite          = "LastWrite"
)
