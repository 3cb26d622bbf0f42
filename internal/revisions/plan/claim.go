package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// The obstacles to a variant's claim on its downstream package.
var (
	ErrOwnedByOther   = errors.New("the downstream package has another owner")
	ErrForeignPackage = errors.New("the downstream package exists already")
)

// ChangeKind is what a Change does.
type ChangeKind int

// The kinds of Change.
const (
	// Adopt takes over a revision that somebody else made.
	Adopt ChangeKind = iota
	// ClaimRollback takes the copy that pkgvar rollback published.
	ClaimRollback
	// Reclaim takes back what the variant or its set disowned.
	Reclaim
	// Mend restores the owner or the metadata that Porch has lost.
	Mend
	Relabel
	Anchor
	Orphan
	// Keep orphans a draft that the policy would delete, because it may hold somebody's work.
	Keep
	ProposeDeletion
	Delete
)

// String is the verb for events, in the past tense.
func (k ChangeKind) String() string {
	return [...]string{
		Adopt: "adopted", ClaimRollback: "claimed", Reclaim: "reclaimed", Mend: "mended", Relabel: "relabelled", Anchor: "anchored",
		Orphan: "orphaned", Keep: "kept the draft", ProposeDeletion: "proposed deleting", Delete: "deleted",
	}[k]
}

// Change is one write to a revision's metadata or lifecycle.
type Change struct {
	Kind ChangeKind
	// Read is the revision as it is.
	Read *porch.PackageRevision
	// Wanted is the revision as it should be, or nil to delete it.
	Wanted *porch.PackageRevision
}

// Claim returns the writes that make a package the variant's: mending what it created,
// reclaiming what it or its set disowned or its records name, and adopting what its policy allows.
func Claim(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) ([]Change, error) {
	var changes []Change
	var strangers []*porch.PackageRevision
	var rival *porch.PackageRevision
	seen := Survey(variant, revisions)
	established := len(seen.Owned) > 0
	for i := range revisions {
		r := &revisions[i]
		switch {
		case r.Spec.Revision == porch.BranchHead:
		case OwnedBy(r, variant.UID):
			changes = append(changes, mend(variant, r, seen)...)
		case hasOtherController(variant, r):
			rival = r
		case established && IsPublished(r) && r.Annotations[v1alpha1.RollbackAnnotation] != "" && r.Spec.Lifecycle != porch.DeletionProposed:
			changes = append(changes, Change{ClaimRollback, r, claimed(variant, r)})
		case wasDisowned(variant, r):
			changes = append(changes, Change{Reclaim, r, withAnchor(claimed(variant, r))})
			established = true
		case isRecorded(variant, r):
			changes = append(changes, Change{Reclaim, r, claimed(variant, r)})
			established = true
		case Creator(r) == variant.UID:
			changes = append(changes, Change{Mend, r, withOwner(variant, withMetadata(variant, r, false))})
			established = true
		default:
			strangers = append(strangers, r)
		}
	}
	if rival != nil && (len(seen.Owned) == 0 || ownedByVariant(rival) && !leads(variant, revisions)) {
		owner := metav1.GetControllerOf(rival)
		return nil, fmt.Errorf("%w: %s belongs to %s %s; choose another spec.downstream, or remove that owner", ErrOwnedByOther, rival.Name, owner.Kind, owner.Name)
	}
	hasDraft := seen.Open != nil || slices.ContainsFunc(changes, func(change Change) bool { return !IsPublished(change.Read) })
	acquired, err := acquire(variant, strangers, seen, standing{established: established, hasDraft: hasDraft})
	if err != nil {
		return nil, err
	}
	changes = append(changes, acquired...)
	// The head goes first, while the other revisions still show that its deletion was proposed with theirs.
	changes = append(reclaimHead(variant, seen, changes), changes...)
	// Porch would take any write to a terminating revision as its deletion.
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Read.DeletionTimestamp != nil }), nil
}

// acquire decides about the ownerless revisions that neither status nor a UID ties to the variant.
func acquire(variant *v1alpha1.PackageVariant, strangers []*porch.PackageRevision, seen Package, claim standing) ([]Change, error) {
	claim.onRecord = seen.builder().passesTo(variant)
	changes := takeBack(variant, strangers, seen, claim)
	strangers = slices.DeleteFunc(strangers, func(r *porch.PackageRevision) bool {
		return slices.ContainsFunc(changes, func(change Change) bool { return change.Read == r })
	})
	switch established := claim.established || claim.onRecord || len(changes) > 0; {
	case variant.Spec.AdoptionPolicy == v1alpha1.AdoptExisting:
		return append(changes, adopt(variant, strangers, seen, established)...), nil
	case established:
		return changes, nil
	}
	return nil, checkVacant(variant, strangers, seen)
}

// mend returns the write, if any, that brings a revision of the variant's up to date.
func mend(variant *v1alpha1.PackageVariant, r *porch.PackageRevision, seen Package) []Change {
	if r == seen.Open {
		if wanted, had := withoutFormerMetadata(variant, r); had {
			return []Change{{Relabel, r, withAnchor(withMetadata(variant, wanted, false))}}
		}
	}
	switch {
	case r == seen.Current() && Creator(r) == variant.UID && LacksMetadata(variant, r):
		return []Change{{Mend, r, withAnchor(withMetadata(variant, r, false))}}
	case needsAnchor(variant, r):
		return []Change{{Anchor, r, withAnchor(r.DeepCopy())}}
	}
	return nil
}

// reclaimHead withdraws the proposal to delete the branch head, unless that is a person's own.
func reclaimHead(variant *v1alpha1.PackageVariant, seen Package, changes []Change) []Change {
	head := seen.Head
	if head == nil || head.Spec.Lifecycle != porch.DeletionProposed {
		return nil
	}
	withdraws := func(change Change) bool { return change.Read.Spec.Lifecycle != change.Wanted.Spec.Lifecycle }
	recorded := head.Annotations[v1alpha1.ReleasedByAnnotation] != "" || slices.Contains(Remembered(variant.Status.Released, targetOf(head)), head.Name)
	// A package that has no owner any more has lost the head's annotation too, if its Repository was registered anew.
	returns := len(seen.Owned) == 0 && (seen.Latest == nil || slices.ContainsFunc(changes, func(change Change) bool { return change.Kind != Adopt }))
	if !recorded && !returns && !slices.ContainsFunc(changes, withdraws) {
		return nil
	}
	wanted := head.DeepCopy()
	wanted.Spec.Lifecycle = porch.Published
	delete(wanted.Annotations, v1alpha1.ReleasedByAnnotation)
	return []Change{{Reclaim, head, wanted}}
}

func checkVacant(variant *v1alpha1.PackageVariant, strangers []*porch.PackageRevision, seen Package) error {
	if seen.Head != nil {
		// Our marker on the head shows that the package is ours, though all of our revisions are deleted.
		if markerUID(seen.Head) == variant.UID || belongedToSet(variant, seen.Head) {
			return nil
		}
		strangers = append(strangers, seen.Head)
	}
	if len(strangers) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s is in the way, and has no record of this variant; to take it over with its edits, set spec.adoptionPolicy to adoptExisting; or choose another spec.downstream",
		ErrForeignPackage, strangers[0].Name)
}

func ownedByVariant(r *porch.PackageRevision) bool {
	return metav1.GetControllerOf(r).Kind == v1alpha1.Kind
}

// leads decides about a package that two variants share, as Porch's own controller allowed:
// the owner of the newest revision keeps it, so that they do not undo each other for ever.
func leads(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) bool {
	var newest *porch.PackageRevision
	for i := range revisions {
		r := &revisions[i]
		if metav1.GetControllerOf(r) == nil || !ownedByVariant(r) {
			continue
		}
		if newest == nil || workspaceNumber(r) > workspaceNumber(newest) || (workspaceNumber(r) == workspaceNumber(newest) && r.Name > newest.Name) {
			newest = r
		}
	}
	return OwnedBy(newest, variant.UID)
}

// adopt takes the published revisions, or else one draft. Once the variant has a revision,
// a draft is a person's work in progress.
func adopt(variant *v1alpha1.PackageVariant, strangers []*porch.PackageRevision, seen Package, established bool) []Change {
	var changes []Change
	for _, r := range strangers {
		if IsPublished(r) {
			changes = append(changes, Change{Adopt, r, claimed(variant, r)})
		}
	}
	if established || seen.Latest != nil || seen.Head != nil || len(strangers) == 0 {
		return changes
	}
	first := slices.MinFunc(strangers, func(a, b *porch.PackageRevision) int { return strings.Compare(a.Name, b.Name) })
	return []Change{{Adopt, first, claimed(variant, first)}}
}

// wasDisowned reports whether the variant, or an earlier child of its set, gave up an ownerless revision.
func wasDisowned(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return slices.Contains(Remembered(variant.Status.Released, targetOf(r)), r.Name) || Creator(r) != variant.UID && belongedToSet(variant, r)
}

// isRecorded reports whether status lists an ownerless revision: it has lost its owner, or its adoption has begun.
// A person can reuse the name of a deleted draft, so a draft counts only if it has migrated.
func isRecorded(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return (IsPublished(r) || cameFromOtherAPI(r)) && slices.Contains(Remembered(variant.Status.Owned, targetOf(r)), r.Name)
}

// belongedToSet reports whether a child of the variant's set disowned or made a revision. The annotation
// covers revisions that others made, and the marker outlasts a Repository that is registered anew.
func belongedToSet(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	set, noted := r.Annotations[v1alpha1.ReleasedByAnnotation]
	if !noted && (Creator(r) != "" || IsBranchHead(r)) {
		set = markerSet(r)
	}
	return set != "" && set == setOf(variant)
}

// Remembered returns the names that a list in status holds for a package.
func Remembered(list []v1alpha1.PackageRevisions, target v1alpha1.Downstream) []string {
	for _, entry := range list {
		if entry.Downstream == target {
			return entry.Names
		}
	}
	return nil
}

func claimed(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	if !IsPublished(r) {
		r, _ = withoutFormerMetadata(variant, r)
	}
	wanted := withController(variant, withMetadata(variant, r, true))
	delete(wanted.Annotations, v1alpha1.ReleasedByAnnotation)
	if wanted.Spec.Lifecycle == porch.DeletionProposed {
		wanted.Spec.Lifecycle = porch.Published
	}
	if !IsPublished(r) || needsAnchor(variant, r) {
		return withAnchor(wanted)
	}
	return wanted
}
