package fanout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// maxHeldNames bounds the list in status. The command covers every held child.
const maxHeldNames = 50

// Deletions says what happens to the children that a set no longer wants.
type Deletions struct {
	// Now are the children to delete.
	Now []*v1alpha1.PackageVariant
	// Held are the children that wait for confirmation, and Cause says why.
	Held  *v1alpha2.HeldDeletions
	Cause string
	// Suspended names the children that stay until a person resumes them.
	Suspended []string
	// IdleSelectors is the next value of status.idleSelectors.
	IdleSelectors []string
}

// obsolete returns, by name, the unwanted children that cannot belong to a bad target.
func obsolete(unwanted []*v1alpha1.PackageVariant, errs []*TargetError) []*v1alpha1.PackageVariant {
	targets, destinations := map[string]bool{}, map[v1alpha1.Downstream]bool{}
	for _, failed := range errs {
		if failed.unlisted {
			return nil
		}
		targets[failed.Target], destinations[failed.downstream] = true, true
	}
	// Children of Porch's own controller do not name their target, so they could be any target's.
	targets[""] = destinations[v1alpha1.Downstream{}]
	unwanted = slices.DeleteFunc(unwanted, func(variant *v1alpha1.PackageVariant) bool {
		return variant.DeletionTimestamp != nil || targets[variant.Annotations[v1alpha2.TargetAnnotation]] || destinations[destination(variant)]
	})
	slices.SortFunc(unwanted, func(a, b *v1alpha1.PackageVariant) int { return cmp.Compare(a.Name, b.Name) })
	return unwanted
}

// guard decides between deleting all of the obsolete children and none.
func (x *Expansion) guard(set *v1alpha2.PackageVariantSet, obsolete []*v1alpha1.PackageVariant, members []*member) Deletions {
	var d Deletions
	var doomed []*v1alpha1.PackageVariant
	for _, variant := range obsolete {
		// A suspended child would keep its finalizer, and be left half-deleted.
		if variant.Spec.Suspend {
			d.Suspended = append(d.Suspended, variant.Name)
		} else {
			doomed = append(doomed, variant)
		}
	}
	guard := Guard{MaxDeletions: set.Spec.MaxDeletions}.WithDefaultLimit()
	// A bad target can hide obsolete children, which an empty selector may have left.
	harmless := len(obsolete) == 0 && len(x.errors) == 0
	for _, entry := range x.empty {
		if digest := entry.selector.digest(); harmless || slices.Contains(set.Status.IdleSelectors, digest) {
			d.IdleSelectors = append(d.IdleSelectors, digest)
		} else {
			guard.EmptySelector = entry.at.String()
		}
	}
	d.Cause = guard.Cause(len(doomed))
	if token := confirmation(doomed); d.Cause != "" && set.Annotations[v1alpha2.ConfirmDeletionsAnnotation] != token {
		d.Held = held(set, doomed, token)
	} else if set.Spec.Rollout == nil || !awaitsSuccessor(doomed, members) {
		d.Now = doomed
	}
	return d
}

// awaitsSuccessor is true while a target whose destination has changed waits for its wave.
func awaitsSuccessor(doomed []*v1alpha1.PackageVariant, members []*member) bool {
	targets := map[string]bool{}
	for _, variant := range doomed {
		targets[variant.Annotations[v1alpha2.TargetAnnotation]] = true
	}
	return slices.ContainsFunc(members, func(m *member) bool { return m.existing == nil && targets[m.target] })
}

// confirmation stands for one list. It includes UIDs, so it cannot confirm later children of the same names.
func confirmation(doomed []*v1alpha1.PackageVariant) string {
	var parts []string
	for _, variant := range doomed {
		parts = append(parts, variant.Name, string(variant.UID))
	}
	return Confirmation(parts...)
}

func held(set *v1alpha2.PackageVariantSet, doomed []*v1alpha1.PackageVariant, token string) *v1alpha2.HeldDeletions {
	held := &v1alpha2.HeldDeletions{
		Count: int32(len(doomed)),
		Command: fmt.Sprintf("kubectl annotate --overwrite -n %s packagevariantset %s %s=%s",
			set.Namespace, set.Name, v1alpha2.ConfirmDeletionsAnnotation, token),
	}
	for _, variant := range doomed[:min(len(doomed), maxHeldNames)] {
		held.Names = append(held.Names, variant.Name)
	}
	return held
}
