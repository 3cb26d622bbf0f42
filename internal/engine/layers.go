package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// A site's upstream may be the package of a region, whose functions have run there and run again in the site.

// layerNotes names each function of a variant further upstream that overwrites what the site's functions set, or that changes its own output again.
func (d *derivation) layerNotes(a *attempt) (notes []string, err error) {
	if d.Renderer == nil || a.base == nil || !strings.Contains(a.base.files[krm.KptfileName], kptfile.FunctionPrefix) {
		return nil, nil
	}
	parsed, err := kptfile.Of(a.clean.source)
	if err != nil {
		return nil, err
	}
	isOwn := func(name string) bool { return kptfile.OwnedBy(name, a.applied.Variant) }
	inherited := slices.DeleteFunc(parsed.Mutators, func(f v1alpha1.Function) bool {
		return isOwn(f.Name) || !strings.HasPrefix(f.Name, kptfile.FunctionPrefix)
	})
	if len(inherited) == 0 {
		return nil, nil
	}
	upstream, err := record.Content(a.base.files)
	if err != nil {
		return nil, err
	}
	// A render that fails without a function tells nothing about that function.
	changesBy := func(files krm.Files, runs func(name string) bool) []merge.Difference {
		chosen := files.Clone()
		rendered, renderErr := files, kptfile.EditIn(chosen, func(text string) (string, error) { return kptfile.KeepMutators(text, runs) })
		if renderErr == nil {
			rendered, renderErr = d.renderOnce(chosen)
		}
		if err = cmp.Or(err, ignoring(renderErr, ErrPipeline)); renderErr != nil {
			return nil
		}
		return slices.DeleteFunc(merge.Differences(files, rendered), func(change merge.Difference) bool {
			return change.Aspect != merge.OfValue || change.Document.IsKptfile()
		})
	}
	all := func(string) bool { return true }
	texts := secrets.Of(a.clean.source)
	var wanted, got []merge.Difference
	if a.applied.Pipeline != nil && len(a.applied.Pipeline.Mutators) > 0 {
		wanted, got = changesBy(a.clean.source, isOwn), changesBy(a.clean.source, all)
	}
	overwritten, again := withoutAlike(wanted, got), changesBy(upstream, all)
	for _, function := range inherited {
		others := func(name string) bool { return name != function.Name }
		if len(overwritten) > 0 {
			restored := withoutAlike(overwritten, withoutAlike(overwritten, changesBy(a.clean.source, others)))
			notes = append(notes, describeLayer(function, "runs after this variant's functions, and overwrites what they set", restored, texts)...)
		}
		if len(again) > 0 {
			notes = append(notes, describeLayer(function, "changes its own output again", withoutAlike(again, changesBy(upstream, others)), texts)...)
		}
	}
	return notes, err
}

func describeLayer(function v1alpha1.Function, does string, changes []merge.Difference, texts secrets.Texts) []string {
	if len(changes) == 0 {
		return nil
	}
	note := fmt.Sprintf("the upstream's function %s %s: %s", escape.Line(function.Name), does, escape.Line(describe(changes[0], texts).Place()))
	if len(changes) > 1 {
		note += fmt.Sprintf(", and %d more", len(changes)-1)
	}
	return []string{note}
}
