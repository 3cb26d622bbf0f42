package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// madeByInit are the files that Porch's init task puts in a draft.
var madeByInit = []string{krm.KptfileName, "README.md", kpt.ContextFile}

// first derives a package's first revision, on which the pipeline then runs once.
func (d *derivation) first() (*Step, error) {
	from, err := d.wantedUpstream()
	if err != nil {
		return nil, err
	}
	if d.Clones == nil {
		d.Clones = &Clones{}
	}
	a, err := d.cleanSource(from, nil)
	if err != nil {
		return nil, err
	}
	a.action = Create
	step, err := d.step(nil, a)
	if err != nil {
		return nil, err
	}
	cloned, err := d.clone(from, d.Deployment)
	step.CloneSuffices = cloned.asPorch && len(a.changes)+len(d.declaredGates()) == 0 && !step.MayWriteTwice
	return step, err
}

// finishFirst derives a first revision again for a draft that was created and never written.
// What a person has done to the draft meanwhile is kept.
func (d *derivation) finishFirst(draft *stored) (*Step, error) {
	from, err := d.wantedUpstream()
	if err != nil {
		return nil, err
	}
	a, err := d.cleanSource(from, nil)
	switch {
	case err != nil:
		return nil, err
	case draft.unedited():
	case draft.kptfile.Lock == nil:
		added := draft.Files.Clone()
		maps.DeleteFunc(added, func(name, _ string) bool { return slices.Contains(madeByInit, name) })
		if maps.Copy(a.files, added); len(added) > 0 {
			a.derivation.Edits = v1alpha1.EditsSome
		}
	default:
		if a, err = d.overPorchsClone(draft, a, from); err != nil {
			return nil, err
		}
	}
	a.action = Update
	return d.step(draft, a)
}

func (d *derivation) overPorchsClone(draft *stored, clean *attempt, to *upstream) (*attempt, error) {
	cloned, err := d.lockedUpstream(draft.kptfile.Lock)
	if err != nil {
		return nil, err
	}
	created, err := upgrade.Clone(cloned.files, d.cloneOptions(cloned, d.Deployment))
	if err == nil {
		created, err = withoutBookkeeping(created)
	}
	if err != nil {
		return nil, err
	}
	a, err := d.carry(draft, created, nil, clean, to.lock, merging(d.Variant))
	if errors.Is(err, errNoBaseRender) {
		err = errors.Join(ErrBaseNotFound, err)
	}
	return a, err
}
