package variant

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// startRender sends a write to a held draft on v1alpha2, and waits for its render.
func (p *pass) startRender(ctx context.Context, stored *contents, w *write) error {
	written, _, err := p.Porch.StartWrite(ctx, stored.PackageRevisionResources, w.sent)
	if err != nil {
		return err
	}
	w.request, p.progress.write = written.ResourceVersion, w
	return waitFor(p.pkg.Open, writing)
}

// checkRender goes on with the write that the last pass left to Porch, and returns the rendered files.
// It returns nil if the draft has to be derived again: there was no such write, or something else has happened to it.
func (p *pass) checkRender(ctx context.Context) (*contents, error) {
	w, open := p.progress.write, p.pkg.Open
	if p.progress.write = nil; w == nil || !p.openIsAsync() || open.Spec.Lifecycle != porchapi.Draft || open.Annotations[porchapi.RenderRequestAnnotation] != w.request {
		return nil, nil
	}
	stored, err := p.readOpen(ctx)
	if err != nil {
		return nil, err
	}
	if failed := porch.ContentError(open); failed != nil {
		p.rememberUnrendered(stored, w)
		// What an interim step merged is stored, and the step after it may mend the pipeline.
		if w.step.Interim || w.inputs != p.inputsDigest(ctx, p.cachedUpstream(), p.sourceVersions(ctx)) {
			return nil, nil
		}
		return nil, failed
	}
	if !isRenderOf(w.sent, stored) {
		p.did("found that Porch overwrote the write to %s", open.Name)
		return nil, nil
	}
	return stored, p.received(ctx, stored, w)
}

// isRenderOf notices a write over which Porch has stored the render of earlier files, by what no pipeline changes.
func isRenderOf(sent krm.Files, stored *contents) bool {
	wanted, err := kptfile.Of(sent)
	if err != nil || plan.IsBlank(stored.files()) {
		return false
	}
	got := stored.kptfile
	for _, key := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation, v1alpha1.MergedAnnotation} {
		if wanted.Annotations[key] != got.Annotations[key] {
			return false
		}
	}
	sameLock := wanted.Lock == got.Lock || wanted.Lock != nil && got.Lock != nil && *wanted.Lock == *got.Lock
	sameWrite := wanted.Condition(v1alpha1.PendingGate).Message == got.Condition(v1alpha1.PendingGate).Message
	return sameLock && sameWrite && engine.IsPending(wanted) == stored.gated
}

// rememberUnrendered records files that were stored although their render failed, so that they do not count as somebody's edits.
func (p *pass) rememberUnrendered(stored *contents, w *write) {
	if !krm.Equal(stored.files(), w.sent) {
		return
	}
	if outcome, err := w.step.Finish(stored.files()); err == nil {
		engine.Remember(p.status, stored.Name, outcome.Derivation)
	}
}

// storesFailedWrites reports whether a write whose render fails takes the draft's gates with it.
func storesFailedWrites(draft *porchapi.PackageRevision) bool {
	return draft.Annotations[porchapi.PushOnRenderFailureAnnotation] == "true"
}

// afterStoredFailure looks at what v1alpha1 kept of a write whose render failed, gates that, and returns the cause.
func (p *pass) afterStoredFailure(ctx context.Context, w *write, cause error) error {
	resources, err := p.Porch.Read(ctx, p.variant.Namespace, p.pkg.Open.Name)
	if err != nil {
		return errors.Join(cause, err)
	}
	if stored, err := contentsOf(resources); err == nil {
		p.rememberUnrendered(stored, w)
		if w.step.Interim && stored.gated {
			return fmt.Errorf("%s has the merge, and needs the variant's changes to render: %w", stored.Name, porch.ErrConflict)
		}
		cause = p.gateAfter(ctx, stored, cause)
	}
	// The write has changed the draft, which must not cut the retry's delay short.
	if revisions, err := p.Revisions.Refresh(ctx, p.key(p.target())); err == nil {
		p.setRevisions(revisions)
		p.digestCaches(ctx)
	}
	return cause
}
