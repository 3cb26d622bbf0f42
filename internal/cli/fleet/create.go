package fleet

import (
	"cmp"
	"context"
	"sync"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/upgrade"
)

// clones are shared by the variants that give one upstream the same package name.
type clones struct{ blueprint, deployment clone }

type clone struct {
	once  sync.Once
	files krm.Files
	// restored is set when files hold context defaults that have not been rendered yet.
	restored bool
	err      error
}

func shareClones(jobs []*job) {
	type key struct {
		from *upstream
		name string
	}
	shared := map[key]*clones{}
	for _, j := range jobs {
		if j.upstream != nil {
			k := key{j.upstream, j.variant.Spec.Downstream.Package}
			shared[k] = cmp.Or(shared[k], &clones{})
			j.clones = shared[k]
		}
	}
}

func (d derivation) create(ctx context.Context, t *target) error {
	shared := &d.clones.blueprint
	if t.deployment {
		shared = &d.clones.deployment
	}
	shared.once.Do(func() { shared.err = d.clone(ctx, t.deployment, shared) })
	if shared.err != nil {
		return shared.err
	}
	d.draft.action, d.draft.files, d.draft.modes = Created, shared.files, d.draft.from.Modes
	d.draft.Unrendered = d.Renderer == nil
	applied, err := d.apply(shared.files)
	if err != nil || (!shared.restored && len(applied.Changes) == 0) {
		return err
	}
	return d.renderChanges(ctx, applied.WithBookkeeping)
}

// clone is the part of a first revision that does not depend on the variant.
func (d derivation) clone(ctx context.Context, deployment bool, into *clone) error {
	from := d.draft.from
	options := upgrade.CloneOptions{Package: d.variant.Spec.Downstream.Package, Lock: from.lock, Deployment: deployment}
	cloned, err := upgrade.Clone(from.Files, options)
	if err != nil {
		return err
	}
	if err := d.render(ctx, cloned); err != nil {
		return err
	}
	files, changes, err := mutate.RestoreContext(d.draft.files, from.Files)
	into.files, into.restored = files, len(changes) > 0
	return err
}
