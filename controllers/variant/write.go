package variant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// write does the one thing that a step calls for, and reports whether nothing was left to do.
func (p *pass) write(ctx context.Context, step *engine.Step) (done bool, _ error) {
	if p.current == nil {
		return false, p.openFirstDraft(ctx, step)
	}
	if step.Action == engine.Stay {
		if err := p.accept(ctx, step); err != nil {
			return false, err
		}
	}
	next := plan.Next(p.pkg, plan.Facts{
		Differs: step.Action != engine.Stay, Reverts: step.HasHotfix || step.RolledBack, Needless: step.Action == engine.Revert,
		Policy: p.approvalPolicy(step), MayPublish: p.AllowPublish,
	})
	switch {
	case next == plan.Rest:
		return true, nil
	case next == plan.OpenDraft:
		return false, p.openDraft(ctx, step)
	case next == plan.WriteDraft && step.Action == engine.Revert:
		return false, p.discardDraft(ctx)
	case next == plan.WriteDraft:
		return false, p.writeDraft(ctx, step)
	}
	return false, p.review(ctx, next)
}

// accept ends the work on files that need no change, unless conflicts in them wait for a person.
func (p *pass) accept(ctx context.Context, step *engine.Step) error {
	err := p.Store.Accept(ctx, p.current)
	p.setCurrent(p.current)
	if err == nil && len(step.Conflicts) > 0 {
		err = fmt.Errorf("%w in %s; settle them with pkgvar resolve --cluster -n %s --variant %s: %s",
			errMergeConflict, p.current.Revision.Name, p.variant.Namespace, p.variant.Name, strings.Join(step.Conflicts, "; "))
	}
	return err
}

func (p *pass) openFirstDraft(ctx context.Context, step *engine.Step) error {
	err := p.openDraft(ctx, step)
	// A package that is only on its branch may yet turn up. It must not seem to have been made from this upstream.
	if p.pkg.Open == nil && (errors.Is(err, porch.ErrConflict) || errors.Is(err, porch.ErrPackageInTheWay) || errors.Is(err, porch.ErrMigrating)) {
		p.status.Upstream = p.variant.Status.Upstream.DeepCopy()
	}
	return err
}

// openDraft makes a draft for a step, and gives it the step's files.
func (p *pass) openDraft(ctx context.Context, step *engine.Step) error {
	if err := p.requireRecorded(p.pkg.Owned...); err != nil {
		return err
	}
	if err := p.withdrawReady(ctx); err != nil {
		return err
	}
	upstream := p.inputs.upstreams.resolved
	from := upstream.Revision
	if p.current != nil {
		from = p.current.Revision
	}
	draft, err := p.Store.OpenDraft(ctx, porch.DraftRequest{
		Variant: p.variant, Package: p.pkg, Step: step, Current: p.current, Upstream: upstream,
		Announce: func(name string) { remember(&p.status.Owned, p.target(), append([]string{name}, p.pkg.Owned...)) },
	})
	if err != nil {
		return err
	}
	p.did("created %s from %s", draft.Revision.Name, from.Name)
	p.setCurrent(draft)
	if !draft.Unfinished {
		// Whatever the clone has left to change, the next step finds.
		return p.finish(step)
	}
	unwritten, err := step.Unwritten(draft.Files)
	if err != nil {
		return invalidPackage(err)
	}
	engine.Remember(p.status, draft.Revision.Name, unwritten)
	if p.variant.Spec.ApprovalPolicy != v1alpha1.ApprovalPublish {
		if err := p.lookForPush(ctx); err != nil {
			return err
		}
	}
	return p.writeDraft(ctx, step)
}

// writeDraft puts a step's files into the open draft, and records what Porch rendered of them.
func (p *pass) writeDraft(ctx context.Context, step *engine.Step) error {
	draft, creator := p.current, plan.Creator(p.pkg.Open)
	files, err := record.Marked(step.Files, p.markers(step))
	if err != nil {
		return invalidPackage(err)
	}
	err = p.Store.Write(ctx, draft, files)
	p.setCurrent(draft)
	if err != nil && !errors.Is(err, porch.ErrStored) {
		return p.gateAfter(ctx, err)
	}
	// Files that were stored although they failed are remembered too, so that they do not count as somebody's edits.
	unfinishable := p.finish(step)
	if err != nil {
		return p.gateAfter(ctx, err)
	}
	if unfinishable != nil {
		return unfinishable
	}
	p.actions = append(p.actions, action{"wrote " + draft.Revision.Name, strings.Join(append(step.Changes, step.Notes...), ", ")})
	p.notice = append(append([]string{}, p.notice...), step.Notes...)
	p.status.DownstreamTargets = []v1alpha1.DownstreamTarget{{Name: draft.Revision.Name, RenderStatus: abridged(draft.RenderStatus())}}
	if creator != "" && creator != p.variant.UID {
		// The write has made an adopted draft the variant's own, whose labels and annotations follow the spec.
		return p.claim(ctx)
	}
	return nil
}

// finish caches what the open draft holds after a step.
func (p *pass) finish(step *engine.Step) error {
	seen, err := step.Finish(p.current.Files)
	if seen.Digest != "" {
		engine.Remember(p.status, p.current.Revision.Name, seen)
	}
	return invalidPackage(err)
}

// markers returns the Kptfile annotations that say whose work the open draft is, and what it has taken in.
func (p *pass) markers(step *engine.Step) map[string]string {
	name, markers := p.pkg.Open.Name, map[string]string{}
	maps.Copy(markers, p.current.Kptfile.Annotations)
	delete(markers, v1alpha1.RollbackAnnotation) // A draft has it from the rollback that it continues.
	if creator := plan.Creator(p.pkg.Open); creator != "" && creator != p.variant.UID && !step.RolledBack {
		// An adopted draft becomes this variant's work, or its creator could take it back with these changes in it.
		markers[v1alpha1.MarkerAnnotation] = plan.Marker(p.variant, name)
	}
	if step.Merged != "" {
		markers[v1alpha1.MergedAnnotation] = step.Merged
	}
	if p.pkg.Latest != nil && !step.RolledBack {
		markers[v1alpha1.RebasedAnnotation] = name + "/" + p.pkg.Latest.Name
	}
	return markers
}

// discardDraft deletes a draft that holds nothing that is wanted. Kept, it would be an empty revision to review.
func (p *pass) discardDraft(ctx context.Context) error {
	open := p.pkg.Open
	if err := p.Store.DeleteUnchanged(ctx, open); err != nil {
		return err
	}
	p.did("deleted the needless %s", open.Name)
	p.setRevision(open.Name, nil)
	engine.Forget(p.status, open.Name)
	remember(&p.status.Owned, p.target(), p.pkg.Owned)
	p.notice = []string{}
	// The revision that is current now may need what a draft did not.
	return p.claim(ctx)
}

// isUnwritable reports whether a derivation failed because its files cannot be written, as a scratch draft or a merge found out.
func isUnwritable(err error) bool {
	return errors.Is(err, porch.ErrRender) || errors.Is(err, porch.ErrRejected) || errors.Is(err, porch.ErrNotText) || errors.Is(err, engine.ErrHotfix)
}

// gateAfter gates an open draft that lacks a change because of cause, and returns the cause.
// After a conflict the pass starts afresh, and makes the change then.
func (p *pass) gateAfter(ctx context.Context, cause error) error {
	failed := classify(cause)
	if failed.class == conflict || p.pkg.Open == nil {
		return cause
	}
	message := fmt.Sprintf("the changes of PackageVariant %s could not be written; its status says why", p.variant.Name)
	gated, err := p.Store.Gate(ctx, p.current, failed.reason, message)
	p.setCurrent(p.current)
	if gated {
		p.did("gated %s", p.current.Revision.Name)
	}
	return errors.Join(cause, err)
}
