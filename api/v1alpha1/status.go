package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PackageVariantStatus is what the controller last saw and did.
// It has one writer, and is atomic so that the API server need not track each field.
//
// +structType=atomic
type PackageVariantStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes, or -1 before the first check.
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Stalled, Published and, while they are True, Reconciling, UpstreamMismatch, Overridden and Notice.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// DownstreamTargets holds the variant's open revision, or else the package's highest published one.
	DownstreamTargets []DownstreamTarget `json:"downstreamTargets,omitempty"`
	// Upstream is the revision that spec.upstream resolved to.
	Upstream *ResolvedUpstream `json:"upstream,omitempty"`
	// Published is the package's highest published revision.
	Published *PublishedRevision `json:"published,omitempty"`
	// Rollback is the package's last rollback, until the variant publishes again.
	Rollback *Rollback `json:"rollback,omitempty"`
	// ClonedFrom is the path in git of the package that Porch cloned. Porch's own lock leaves out the
	// Repository's directory, and so cannot tell two packages of one name apart. A package's record has it too.
	ClonedFrom string `json:"clonedFrom,omitempty"`
	// Resources counts, per kind, what spec.resources asks for and what the package has.
	Resources []ResourceCount `json:"resources,omitempty"`
	// Owned lists the revisions that the variant owns. A package is listed before the first write to it.
	Owned []PackageRevisions `json:"owned,omitempty"`
	// Released lists the revisions that the variant let go of when spec.downstream changed.
	Released []PackageRevisions `json:"released,omitempty"`
	// DraftMetadata is what the variant may have put on its open revision, so that it can take off what leaves the spec.
	// +optional
	DraftMetadata DraftMetadata `json:"draftMetadata,omitzero"`
	// Branch is what Porch last showed of the package's branch.
	Branch *BranchStatus `json:"branch,omitempty"`
	// Sources are the objects that the last check looked for. A change to one starts a new check.
	Sources []ObjectReference `json:"sources,omitempty"`
	// Checked is a digest of the spec, the upstream commit, the sources and the package's revisions
	// at the last complete check. It lets the controller skip a package while none of them changes.
	Checked string `json:"checked,omitempty"`
	// Seen caches what is known of the open and the published revision. Erasing it costs renders.
	Seen []SeenRevision `json:"seen,omitempty"`
	// Overridden is from format version 2, and is only read: a digest of the changes that the pipeline undid.
	Overridden string `json:"overridden,omitempty"`
	// Derived is from format version 2, and is only read. Both go once the published package has a record.
	Derived []DerivedRevision `json:"derived,omitempty"`
	// Adopted is true if the variant has adopted its package, until that has a record.
	Adopted bool `json:"adopted,omitempty"`
	// LastHandledReconcileAt is the last value of the annotation
	// reconcile.porch.kpt.dev/requestedAt that led to a full check.
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
	// Takeover is set while a package that the variant found stays on the base that it had. A package's record has it too.
	Takeover *Takeover `json:"takeover,omitempty"`
}

// SeenRevision is what the variant has found out about a revision's files.
type SeenRevision struct {
	// Name of the PackageRevision.
	Name string `json:"name"`
	// Digest identifies the files. The rest holds while it matches.
	Digest string `json:"digest"`
	// Edited is true unless they are known to hold nobody's edits.
	Edited bool `json:"edited,omitempty"`
	// Reworked is true unless a draft is known to hold only what the published revision and the spec give.
	Reworked bool `json:"reworked,omitempty"`
	// ContextKeys are those that the spec set or removed, in a package that has no record.
	ContextKeys []string `json:"contextKeys,omitempty"`
}

// BranchStatus tells a push to a package's branch from what a deleted revision left there, and from a head that Porch has yet to move.
type BranchStatus struct {
	// Commit is that of the branch head, or empty if there was none.
	Commit string `json:"commit,omitempty"`
	// Highest is the number of the highest revision beside that head.
	Highest int64 `json:"highest,omitempty"`
	// Held is the number of the revision that the branch last held.
	Held int64 `json:"held,omitempty"`
}

// DownstreamTarget is a revision of the downstream package.
type DownstreamTarget struct {
	// Name of the PackageRevision.
	Name string `json:"name,omitempty"`
	// RenderStatus holds the error, warnings and output of the last render that the variant caused, if it had any.
	RenderStatus *RenderStatus `json:"renderStatus,omitempty"`
}

// ResolvedUpstream is the revision that spec.upstream resolved to.
type ResolvedUpstream struct {
	// Name of the PackageRevision.
	Name string `json:"name"`
	// Revision is its number, or -1 for the branch head.
	Revision int64 `json:"revision,omitempty"`
	// WorkspaceName is its workspace.
	WorkspaceName string `json:"workspaceName,omitempty"`
	// Commit is the commit that the downstream package is based on.
	Commit string `json:"commit,omitempty"`
	// Digest identifies the upstream's files at that commit, so that a commit which leaves them alone is no upgrade.
	Digest string `json:"digest,omitempty"`
	// Behind says what the upstream has that is newer and is not followed.
	Behind string `json:"behind,omitempty"`
}

// PublishedRevision is a published revision of the downstream package.
type PublishedRevision struct {
	// Name of the PackageRevision.
	Name string `json:"name"`
	// Revision is its number, or -1 for a package that is only on its branch.
	Revision int64 `json:"revision,omitempty"`
	// Commit is the commit that published it.
	Commit string `json:"commit,omitempty"`
	// Time is when it was published.
	// +optional
	Time metav1.Time `json:"time,omitzero"`
	// BranchCommit is another commit at which the branch was seen to hold the same package.
	BranchCommit string `json:"branchCommit,omitempty"`
	// SpecDigest identifies the spec that it carries. It stays while a draft with something else is open.
	SpecDigest string `json:"specDigest,omitempty"`
}

// Rollback is a revision that brought back the release of an earlier one.
type Rollback struct {
	// Name of the revision.
	Name string `json:"name"`
	// Copied is the name of the earlier revision.
	Copied string `json:"copied"`
	// Revision is the number of the earlier revision.
	Revision int64 `json:"revision,omitempty"`
	// Fingerprint identifies what was taken back. The variant leaves the package alone while it wants that.
	Fingerprint string `json:"wish,omitempty"`
	// Ended is true once the variant has moved on, so that wanting that again does not bring the rollback back.
	Ended bool `json:"ended,omitempty"`
}

// ResourceCount counts the templated resources of one kind.
type ResourceCount struct {
	// Kind of the resources.
	Kind string `json:"kind"`
	// Wanted is how many the templates produce.
	Wanted int32 `json:"wanted"`
	// Present is how many of those the package has.
	Present int32 `json:"present"`
}

// PackageRevisions names revisions of one package.
type PackageRevisions struct {
	Downstream `json:",inline"`

	// Names of the PackageRevisions.
	Names []string `json:"names,omitempty"`
}

// DraftMetadata lists labels and annotations, each as "key=value".
type DraftMetadata struct {
	// Labels that came from spec.labels.
	Labels []string `json:"labels,omitempty"`
	// Annotations that came from spec.annotations.
	Annotations []string `json:"annotations,omitempty"`
}

// Takeover records a package that has no upstream lock, or that Porch's own controller
// locked to the branch head although the variant names a revision.
type Takeover struct {
	// Upstream is spec.upstream as it was at the takeover. Changing the spec ends the exception.
	Upstream Upstream `json:"upstream"`
}
