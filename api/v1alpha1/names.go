package v1alpha1

// Names on objects in the cluster.
const (
	// Finalizer holds a variant until its revisions are cleaned up.
	Finalizer = "config.porch.kpt.dev/packagevariants"
	// RequestedAtAnnotation forces a full check against live state whenever its value changes.
	RequestedAtAnnotation = "reconcile.porch.kpt.dev/requestedAt"
	// ReleasedByAnnotation, on a revision that a set's child has released, is the UID of that set.
	// On a branch head whose deletion a variant with no set has proposed, it is the variant's.
	ReleasedByAnnotation = "config.porch.kpt.dev/released-by-set"
	// RollbackAnnotation, on a rollback, names the revision whose release it brought back, and identifies what it
	// took back. Its Kptfile has the same after the rollback's own name, so that git remembers it.
	RollbackAnnotation = "config.porch.kpt.dev/rollback"
	// ResumeAnnotation ends the rollback that it names on a variant, and on a set the halt of the release whose number it starts with.
	ResumeAnnotation = "config.porch.kpt.dev/resume"
	// WritingAnnotation is on a v1alpha2 draft from before the variant writes to it until it has checked the render.
	// It names the render request from before the write.
	WritingAnnotation = "config.porch.kpt.dev/held"
	// FieldManager is the field manager of everything that the variant controller writes.
	FieldManager = "pkgvar"
)

// Names in a downstream Kptfile.
const (
	// MarkerAnnotation says which variant created a revision: "<variant UID>/<revision name>",
	// or "<variant UID>/<set UID>/<revision name>" for a set's child.
	MarkerAnnotation = "config.porch.kpt.dev/variant"
	// RecordAnnotation holds the package's record: which variant wrote it, and what that applied.
	RecordAnnotation = "config.porch.kpt.dev/record"
	// RebasedAnnotation says which published revision a draft started from, or last merged in:
	// "<draft name>/<published name>".
	RebasedAnnotation = "config.porch.kpt.dev/rebased-on"
	// MergedAnnotation lists the pushes to the branch, and the revisions published over, that a draft has taken in.
	MergedAnnotation = "config.porch.kpt.dev/merged"
	// ConflictsAnnotation records the merge conflicts that wait for a person.
	ConflictsAnnotation = "config.porch.kpt.dev/merge-conflicts"
	// GatesAnnotation lists the readiness gates that the package has only because of spec.readinessGates.
	GatesAnnotation = "config.porch.kpt.dev/readiness-gates"
	// PendingGate holds a draft that does not carry the variant's changes yet.
	PendingGate = "config.porch.kpt.dev/variant-pending"
	// MergeConflictGate holds a draft until a person has reviewed its merge conflicts.
	MergeConflictGate = "config.porch.kpt.dev/merge-conflict"
)

// Names on the resources of a package.
const (
	// InjectionAnnotation marks an injection point, as "required" or "optional".
	InjectionAnnotation = "kpt.dev/config-injection"
	// InjectedAnnotation names the object that filled an injection point.
	InjectedAnnotation = "kpt.dev/injected-resource"
	// DigestAnnotation is the digest of the source of an injected or templated resource.
	DigestAnnotation = "config.porch.kpt.dev/source-digest"
	// TemplateAnnotation names the variant and the entry of spec.resources that made a resource.
	TemplateAnnotation = "config.porch.kpt.dev/template"
	// NamespaceLabelsAnnotation lists the labels that variants put on a Namespace.
	NamespaceLabelsAnnotation = "config.porch.kpt.dev/namespace-labels"
)
