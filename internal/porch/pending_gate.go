package porch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// The pending gate keeps an unfinished draft from being published. On v1alpha1 it is in the Kptfile.
// v1alpha2 stores a write before it renders it, and shows the Kptfile's gates only if the render succeeds,
// so there the gate is on the object, from before a write until its render has been checked.

var pendingGate = porchapi.ReadinessGate{ConditionType: v1alpha1.PendingGate}

func hasPendingGate(r *porchapi.PackageRevision) bool {
	return slices.Contains(r.Spec.ReadinessGates, pendingGate)
}

// awaitsWrite reports whether no render has been requested since a draft was gated for a write. Its files may
// have been written all the same: Porch drops the request when the writer hangs up.
func awaitsWrite(r *porchapi.PackageRevision) bool {
	return r.Status.Async != nil && r.Annotations[v1alpha1.WritingAnnotation] == "after:"+renderRequest(r)
}

// gatedForWrite returns a v1alpha2 draft as it must be before a write. The gates of its Kptfile come off
// the object meanwhile, because Porch would not remove the last of them.
func gatedForWrite(draft *porchapi.PackageRevision, kptfileGates []string) *porchapi.PackageRevision {
	gated := draft.DeepCopy()
	metav1.SetMetaDataAnnotation(&gated.ObjectMeta, v1alpha1.WritingAnnotation, "after:"+renderRequest(draft))
	if !hasPendingGate(gated) {
		others := slices.DeleteFunc(gated.Spec.ReadinessGates, func(gate porchapi.ReadinessGate) bool { return slices.Contains(kptfileGates, gate.ConditionType) })
		gated.Spec.ReadinessGates = append(others, pendingGate)
	}
	return gated
}

// withRebasedOn returns a draft whose object repeats a Kptfile's RebasedAnnotation, which Porch does not always show.
func withRebasedOn(draft *porchapi.PackageRevision, from *kptfile.Kptfile) *porchapi.PackageRevision {
	rebased := draft.DeepCopy()
	if value := from.Annotations[v1alpha1.RebasedAnnotation]; value != "" {
		metav1.SetMetaDataAnnotation(&rebased.ObjectMeta, v1alpha1.RebasedAnnotation, value)
	}
	return rebased
}

// gateForWrite fails if anybody has written since the draft was read.
func (s *Store) gateForWrite(ctx context.Context, draft *Contents, sent *kptfile.Kptfile) error {
	wanted := withRebasedOn(gatedForWrite(draft.Revision, draft.stored.kptfile.Gates), sent)
	shown := draft.Revision
	var err error
	switch {
	case !equality.Semantic.DeepEqual(draft.Revision, wanted):
		err = s.updateDraft(ctx, draft, wanted)
		shown = draft.Revision
	case !isEmptyPackage(draft.stored.Spec.Resources):
		// With nothing to change there is no precondition, and the render of a person's edit replaces the object's gates.
		shown, err = s.Get(ctx, shown.Namespace, shown.Name)
	}
	if err == nil && (!awaitsWrite(shown) || !hasPendingGate(shown) || shown.Busy()) {
		err = errorWhile("gating", shown.Name, ErrConflict)
	}
	return err
}

// Accept declares that the current revision has the files that it should have. It fails if they did not render.
// A draft then shows only the gates of its Kptfile, unless anybody has written since it was read.
func (s *Store) Accept(ctx context.Context, current *Contents) error {
	r := current.Revision
	if err := contentError(r); err != nil || r.Status.Async == nil || r.Spec.Lifecycle != porchapi.Draft && r.Spec.Lifecycle != porchapi.Proposed {
		return err
	}
	rendered := current.stored.kptfile
	wanted := withRebasedOn(r, rendered)
	delete(wanted.Annotations, v1alpha1.WritingAnnotation)
	wanted.Spec.ReadinessGates = slices.DeleteFunc(wanted.Spec.ReadinessGates, func(gate porchapi.ReadinessGate) bool {
		return gate == pendingGate && !record.IsPending(rendered)
	})
	for _, name := range rendered.Gates {
		if gate := (porchapi.ReadinessGate{ConditionType: name}); !slices.Contains(wanted.Spec.ReadinessGates, gate) {
			wanted.Spec.ReadinessGates = append(wanted.Spec.ReadinessGates, gate)
		}
	}
	return s.updateDraft(ctx, current, wanted)
}

// Gate keeps a draft that lacks a change from being published, and reports whether that took a write.
func (s *Store) Gate(ctx context.Context, draft *Contents, reason, message string) (bool, error) {
	r := draft.Revision
	switch {
	case r.Spec.Lifecycle != porchapi.Draft, hasPendingGate(r):
		return false, nil
	case r.Status.Async != nil:
		err := s.updateDraft(ctx, draft, gatedForWrite(r, draft.stored.kptfile.Gates))
		return err == nil, err
	}
	files, err := record.Gated(draft.stored.Spec.Resources, reason, message)
	if err != nil {
		return false, invalidPackage(r.Name, err)
	}
	// If a failed write did land after all, this one is stale, and is refused.
	if err = s.render(ctx, draft, files); errors.Is(err, ErrNotText) {
		// Porch edits the Kptfile itself, for a package that a write of files would corrupt.
		wanted := r.DeepCopy()
		wanted.Spec.ReadinessGates = append(wanted.Spec.ReadinessGates, pendingGate)
		others := slices.DeleteFunc(wanted.Status.Conditions, func(c porchapi.Condition) bool { return c.Type == v1alpha1.PendingGate })
		wanted.Status.Conditions = append(others, porchapi.Condition{Type: v1alpha1.PendingGate, Status: "False", Reason: reason, Message: message})
		if r, err = s.Update(ctx, r, wanted); err == nil {
			draft.Revision = r
		}
	}
	if err != nil {
		return false, fmt.Errorf("gating the draft: %w", err)
	}
	return true, nil
}

// updateDraft changes the object of a draft on v1alpha2, if wanted differs.
func (s *Store) updateDraft(ctx context.Context, draft *Contents, wanted *porchapi.PackageRevision) error {
	if equality.Semantic.DeepEqual(draft.Revision, wanted) {
		return nil
	}
	updated, err := s.Update(ctx, draft.Revision, wanted)
	if err == nil {
		draft.Revision = mirrored(updated, draft.stored)
	}
	return err
}
