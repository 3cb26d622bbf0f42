package variant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// write puts the wanted files into the open draft, and makes stored what Porch rendered of them.
func (p *pass) write(ctx context.Context, stored *contents, wanted *draft) error {
	if needless, err := p.isNeedless(ctx, stored, wanted); err != nil || needless {
		if err == nil {
			err = p.discardOpen(ctx)
		}
		return err
	}
	err := p.store(ctx, stored, wanted.files)
	if errors.Is(err, porch.ErrRender) {
		return errors.Join(err, p.hold(ctx, stored))
	}
	if err != nil {
		return err
	}
	stored.justWritten, stored.intact = true, mutate.SurvivedRender(wanted.files, stored.files(), p.variant)
	p.did("%s", strings.TrimSuffix("wrote "+stored.Name+": "+strings.Join(wanted.changes, ", "), ": "))
	p.status.DownstreamTargets = []v1alpha1.DownstreamTarget{{Name: stored.Name, RenderStatus: abridged(stored.Status.RenderStatus)}}
	return nil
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
	*stored, p.rendered = *updated, rendered.ResourceVersion
	p.updateRevision(stored.Name, porch.Mirror(p.pkg.Open, rendered.ResourceVersion, stored.kptfile))
	return nil
}

// hold gates a draft that now lacks changes which do not render. The condition beside
// the gate tells it from a first clone that has never been written.
func (p *pass) hold(ctx context.Context, stored *contents) error {
	if stored.isPending() {
		return nil
	}
	files := stored.files().Clone()
	text, err := kptfile.AddGate(files[krm.KptfileName], v1alpha1.PendingGate)
	if err != nil {
		return err
	}
	files[krm.KptfileName], err = kptfile.SetCondition(text, kptfile.Condition{
		Type: v1alpha1.PendingGate, Status: "False", Reason: v1alpha1.ReasonRenderFailed,
		Message: fmt.Sprintf("the changes of PackageVariant %s do not render", p.variant.Name),
	})
	if err != nil {
		return err
	}
	if err := p.store(ctx, stored, files); err != nil {
		return err
	}
	p.did("gated %s", stored.Name)
	return nil
}

// isNeedless reports whether the change that a draft was opened for has been taken back,
// and nobody has edited it. Kept, it would be an empty revision to review.
func (p *pass) isNeedless(ctx context.Context, stored *contents, wanted *draft) (bool, error) {
	latest := p.pkg.Latest
	if !stored.isPending() || len(wanted.changes) > 0 || latest == nil || plan.StartedFrom(p.pkg.Open) != latest.Name {
		return false, nil
	}
	published, err := p.filesOf(ctx, latest)
	if err != nil {
		return false, err
	}
	return sameApartFromMarkers(published, wanted.files), nil
}

func sameApartFromMarkers(a, b krm.Files) bool {
	unmarked := []krm.Files{a.Clone(), b.Clone()}
	for _, files := range unmarked {
		for _, annotation := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation} {
			text, err := kptfile.SetAnnotation(files[krm.KptfileName], annotation, "ignored")
			if err != nil {
				return false
			}
			files[krm.KptfileName] = text
		}
	}
	return krm.Equal(unmarked[0], unmarked[1])
}

func (p *pass) discardOpen(ctx context.Context) error {
	open := p.pkg.Open
	if _, err := p.apply(ctx, plan.Change{Verb: "deleted the needless", Read: open}); err != nil {
		return err
	}
	p.updateRevision(open.Name, nil)
	remember(&p.status.Owned, p.target(), p.pkg.Owned)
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
