package variant

import (
	"context"
	"maps"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/derive"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// write puts a step's files into the open draft, and makes stored what Porch rendered of them.
func (p *pass) write(ctx context.Context, stored *contents, step *derive.Step) error {
	markers := maps.Clone(stored.kptfile.Annotations)
	if step.Merged != "" {
		markers = withKey(markers, v1alpha1.MergedAnnotation, step.Merged)
	}
	if p.pkg.Latest != nil && !step.Interim {
		markers = withKey(markers, v1alpha1.RebasedAnnotation, stored.Name+"/"+p.pkg.Latest.Name)
	}
	files, err := derive.Marked(step.Files, markers)
	first := files
	if err == nil && step.MayWriteTwice {
		first, err = derive.Gated(files, v1alpha1.ReasonProgressing, "the variant has yet to change what the pipeline generates")
	}
	if err != nil {
		return invalidPackage(err)
	}
	outcome, err := p.storeStep(ctx, stored, step, first)
	if err == nil && outcome.Again != nil {
		files = outcome.Again
	}
	if err == nil && (step.MayWriteTwice || outcome.Again != nil) {
		outcome, err = p.storeStep(ctx, stored, step, files)
	}
	if err != nil {
		return err
	}
	p.did("%s", strings.TrimSuffix("wrote "+stored.Name+": "+strings.Join(append(step.Changes, outcome.Notes...), ", "), ": "))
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

func (p *pass) storeStep(ctx context.Context, stored *contents, step *derive.Step, files krm.Files) (derive.Outcome, error) {
	if err := p.store(ctx, stored, files); err != nil {
		return derive.Outcome{}, p.gateAfter(ctx, stored, err)
	}
	return p.finish(stored, step)
}

// finish remembers what the render made of a step.
func (p *pass) finish(stored *contents, step *derive.Step) (derive.Outcome, error) {
	outcome, err := step.Finish(stored.files())
	if err == nil {
		derive.Remember(p.status, stored.Name, outcome.Derivation)
		p.status.Overridden = outcome.Overridden
	}
	return outcome, invalidPackage(err)
}

func (p *pass) store(ctx context.Context, stored *contents, files krm.Files) error {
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
	derive.Forget(p.status, open.Name)
	remember(&p.status.Owned, p.target(), p.pkg.Owned)
	p.wrote, p.notes = true, nil
	return nil
}

func (p *pass) move(ctx context.Context, verb string, to porchapi.Lifecycle) error {
	moved, err := p.Porch.SetLifecycle(ctx, p.pkg.Open, to)
	if err != nil {
		return err
	}
	p.did("%s %s", verb, moved.Name)
	p.updateRevision(moved.Name, moved)
	return nil
}
