package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// write is a step on its way into the open draft. On v1alpha2 that takes several passes.
type write struct {
	step *engine.Step
	// files are what the draft is to be rendered from, and sent is what the last request had.
	files, sent krm.Files
	// gated is true if sent has the pending gate only until it is known to render, so that a second request must follow.
	gated, second bool

	// The rest is for v1alpha2: the render request, a digest of the step's inputs, and whether sent has been sent twice.
	request, inputs string
	repeated        bool
}

// write puts a step's files into the open draft, and makes stored what Porch rendered of them.
func (p *pass) write(ctx context.Context, stored *contents, step *engine.Step) error {
	markers := maps.Clone(stored.kptfile.Annotations)
	if creator := plan.Creator(p.pkg.Open); creator != "" && creator != p.variant.UID && !step.Interim {
		// An adopted draft becomes this variant's work, or its creator could take it back with these changes in it.
		markers = withKey(markers, v1alpha1.MarkerAnnotation, plan.Marker(p.variant, stored.Name))
	}
	if step.Merged != "" {
		markers = withKey(markers, v1alpha1.MergedAnnotation, step.Merged)
	}
	if p.pkg.Latest != nil && !step.Interim {
		markers = withKey(markers, v1alpha1.RebasedAnnotation, stored.Name+"/"+p.pkg.Latest.Name)
	}
	files, err := engine.Marked(step.Files, markers)
	w := &write{step: step, files: files, sent: files, gated: step.MayWriteTwice || storesFailedWrites(p.pkg.Open) && !step.Interim}
	if err == nil && w.gated {
		// The digest tells this write's render from that of earlier gated files, which Porch may store over it.
		message := fmt.Sprintf("the variant has yet to check what the pipeline makes of its changes (%.12s)", krm.Digest(files))
		w.sent, err = engine.Gated(files, v1alpha1.ReasonProgressing, message)
	}
	if err != nil {
		return invalidPackage(err)
	}
	if p.openIsAsync() {
		if err := p.holdForWrite(ctx, stored, markers); err != nil {
			return err
		}
		// A new gate wakes Porch's controller, which may then store files of its own over ours.
		if p.pkg.Open.Busy() {
			return waitFor(p.pkg.Open, nothing)
		}
		w.inputs = p.inputsDigest(ctx, p.cachedUpstream(), p.sources.versions)
	}
	return p.send(ctx, stored, w)
}

func (p *pass) send(ctx context.Context, stored *contents, w *write) error {
	if p.openIsAsync() {
		return p.startRender(ctx, stored, w)
	}
	switch err := p.store(ctx, stored, w.sent); {
	case errors.Is(err, porch.ErrRender) && storesFailedWrites(p.pkg.Open):
		return p.afterStoredFailure(ctx, w, err)
	case err != nil:
		return p.gateAfter(ctx, stored, err)
	}
	return p.received(ctx, stored, w)
}

// received checks stored, the render of what was sent, and writes once more if that is needed.
func (p *pass) received(ctx context.Context, stored *contents, w *write) error {
	outcome, err := w.step.Finish(stored.files())
	if err != nil {
		return invalidPackage(err)
	}
	again := !w.second && (w.gated || outcome.Again != nil)
	// Changes that a render undid look the same as a write that Porch overwrote. Only the first happens twice.
	repeat := p.openIsAsync() && !again && !w.repeated && len(outcome.Undone) > 0
	// Either change of the hold also proves that the files are not a later write of somebody else's.
	if p.openIsAsync() && (again || repeat) {
		err = p.hold(ctx, stored.kptfile.Gates)
	} else {
		err = p.unhold(ctx, stored)
	}
	if err != nil {
		return err
	}
	if w.repeated = repeat; repeat {
		return p.send(ctx, stored, w)
	}
	p.rememberOutcome(stored, outcome)
	if again {
		if w.sent, w.second = w.files, true; outcome.Again != nil {
			w.sent = outcome.Again
		}
		return p.send(ctx, stored, w)
	}
	p.did("%s", strings.TrimSuffix("wrote "+stored.Name+": "+strings.Join(append(w.step.Changes, outcome.Notes...), ", "), ": "))
	p.wrote, p.notes = true, append(p.notes, outcome.Notes...)
	p.status.DownstreamTargets = []v1alpha1.DownstreamTarget{{Name: stored.Name, RenderStatus: abridged(stored.Status.RenderStatus)}}
	return nil
}

func withKey(values map[string]string, key, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[key] = value
	return values
}

// rememberOutcome records what the render made of a step.
func (p *pass) rememberOutcome(stored *contents, outcome engine.Outcome) {
	engine.Remember(p.status, stored.Name, outcome.Derivation)
	p.status.Overridden = outcome.Overridden
}

func (p *pass) store(ctx context.Context, stored *contents, files krm.Files) error {
	// v1alpha2 would store the files, and with no object to hold a request never render them.
	if repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.target().Repo); err != nil || repository.OnV1Alpha2() {
		return cmp.Or(err, fmt.Errorf("%s has moved to v1alpha2: %w", p.target().Repo, porch.ErrConflict))
	}
	rendered, err := p.Porch.Write(ctx, stored.PackageRevisionResources, files)
	if err != nil {
		return err
	}
	updated, err := contentsOf(rendered)
	if err != nil {
		return err
	}
	*stored = *updated
	p.updateRevision(stored.Name, porch.Mirror(p.pkg.Open, rendered.ResourceVersion, stored.kptfile))
	return nil
}

// discardOpen deletes a draft that holds nothing that is wanted. Kept, it would be an empty revision to review.
func (p *pass) discardOpen(ctx context.Context) error {
	open := p.pkg.Open
	if _, err := p.apply(ctx, plan.Change{Verb: "deleted the needless", Read: open}); err != nil {
		return err
	}
	p.updateRevision(open.Name, nil)
	engine.Forget(p.status, open.Name)
	remember(&p.status.Owned, p.target(), p.pkg.Owned)
	p.wrote, p.notes = true, nil
	if open.Status.Async != nil {
		return waitFor(open, deleting)
	}
	return nil
}

func (p *pass) move(ctx context.Context, verb string, to porchapi.Lifecycle) error {
	wanted := p.pkg.Open.DeepCopy()
	wanted.Spec.Lifecycle = to
	moved, err := p.Porch.Update(ctx, p.pkg.Open, wanted)
	if err != nil {
		return err
	}
	p.did("%s %s", verb, moved.Name)
	p.updateRevision(moved.Name, moved)
	if moved.Busy() {
		return waitFor(moved, nothing)
	}
	return nil
}
