package engine

import (
	"errors"
	"fmt"
	"maps"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// errNoBaseRender means that the edits cannot be told exactly, because the base cannot be rendered.
var errNoBaseRender = errors.New("the base cannot be rendered")

const (
	// maxRuns bounds the search for how often a pipeline that is not idempotent has run on its own output.
	maxRuns = 16
	// maxRounds bounds the search for edits that show only once others are made, as when a setter's comment is removed.
	maxRounds = 3
)

// explanation splits a stored package into its clean source and edits.
type explanation struct {
	// source is the clean source with every edit that it can hold.
	source krm.Files
	// If anybody edited what the pipeline writes, rendered is the render of source, and edited is that with those edits.
	rendered, edited krm.Files
}

// explain finds the edits in pkg by rendering clean, the source that it was made from. base may be nil.
func (d *derivation) explain(pkg *stored, clean krm.Files, base *upstream) (explanation, error) {
	if d.Renderer == nil {
		return explanation{}, fmt.Errorf("%w: rendering is turned off", errNoBaseRender)
	}
	e, err := (&explainer{derivation: d, pkg: pkg, source: clean}).run(base)
	if errors.Is(err, ErrPipeline) {
		// As text, because this failure is no longer the derivation's.
		return explanation{}, fmt.Errorf("%w: %s", errNoBaseRender, err.Error())
	}
	return e, err
}

type explainer struct {
	*derivation
	pkg    *stored
	source krm.Files
	// baselines are what the package could be with no edit beyond its inputs. The first is the render of source.
	baselines []krm.Files
}

func (e *explainer) run(base *upstream) (explanation, error) {
	if err := e.takeInputs(); err != nil || e.explained() {
		return explanation{source: e.source}, err
	}
	if err := e.addRepeatedRuns(); err != nil {
		return explanation{}, err
	}
	if base != nil && e.pkg.remembered().Edits == v1alpha1.EditsUnknown && !e.explained() {
		if err := ignoring(e.addRunOnBareUpstream(base), ErrPipeline); err != nil {
			return explanation{}, err
		}
	}
	if e.explained() {
		return explanation{source: e.source}, nil
	}
	// From here on, stale output and the traces of further runs are gone.
	edited, err := merge.Unrender(e.baselines[0], e.baseline(), e.pkg.content, merge.OverOutput)
	if err != nil {
		return explanation{}, err
	}
	return e.takeEdits(edited)
}

// baseline has, for each file, the version that is closest to the stored one.
func (e *explainer) baseline() krm.Files {
	candidates := e.baselines
	if e.pkg.Unrendered || len(candidates) == 0 {
		candidates = append(candidates[:len(candidates):len(candidates)], e.source)
	}
	return closest(candidates, e.pkg.content)
}

func (e *explainer) explained() bool { return same(e.baseline(), e.pkg.content) }

// takeInputs moves the edits of what the pipeline reads into the source, and renders it. One kind of
// input goes at a time, so that what a function writes into the next kind is not taken for an edit.
func (e *explainer) takeInputs() (err error) {
	e.source = e.source.Clone()
	maps.Copy(e.source, e.pkg.EditedSource)
	if e.source, err = withVariantFunctionsOf(e.pkg, e.source, e.Variant); err != nil {
		return err
	}
	failure := e.renderSource()
	for _, isInput := range inputKinds(e.source, e.pkg.content) {
		if err := ignoring(failure, ErrPipeline); err != nil {
			return err
		}
		baseline := e.baseline()
		next, err := merge.Unrender(e.source, baseline, withFilesOf(baseline, e.pkg.content, isInput), merge.BesideOutput)
		if err != nil {
			return err
		}
		if !same(e.source, next) {
			e.source = next
			failure = e.renderSource()
		}
	}
	return failure
}

func (e *explainer) renderSource() error {
	rendered, err := e.render(e.source)
	if err == nil {
		e.baselines = append([]krm.Files{rendered}, e.baselines...)
	}
	return err
}

// addRepeatedRuns allows for Porch, which renders again at every write and proposal, and for changes made in place.
func (e *explainer) addRepeatedRuns() error {
	last := e.baselines[0]
	for range maxRuns {
		next, err := e.render(last)
		if err != nil || same(last, next) || !mayComeCloser(last, next, e.pkg.content) {
			return ignoring(err, ErrPipeline)
		}
		if e.baselines, last = append(e.baselines, next), next; e.explained() {
			break
		}
	}
	return nil
}

// addRunOnBareUpstream allows for Porch's own controller and format version 1, which rendered
// a first revision before they made the variant's changes, and again afterwards.
func (e *explainer) addRunOnBareUpstream(base *upstream) error {
	files, err := upgrade.Clone(base.files, e.cloneOptions(base, e.isDeployed(e.pkg)))
	if err == nil {
		files, err = e.renderOnce(files)
	}
	if err == nil {
		files, _, err = mutate.RestoreContext(files, base.files)
	}
	if err != nil {
		return err
	}
	mutated, err := mutate.Apply(files, e.Variant, e.Sources)
	if err != nil {
		return nil // Today's spec need not fit the base, and this baseline only spares false edits.
	}
	if files, err = e.render(mutated.WithBookkeeping); err == nil {
		e.baselines = append(e.baselines, files)
	}
	return err
}

// takeEdits moves the other edits into the source, and renders it to see which of them that leaves out.
func (e *explainer) takeEdits(edited krm.Files) (explanation, error) {
	inputsOnly, before := e.source, e.baselines[0]
	for range maxRounds {
		next, err := merge.Unrender(e.source, e.baselines[0], edited, merge.BesideOutput)
		if err != nil {
			return explanation{}, err
		}
		if same(e.source, next) {
			break
		}
		e.source = next
		if err := e.renderSource(); err != nil {
			return explanation{}, err
		}
	}
	var err error
	if e.InFolder && e.pkg.remembered().Edits != v1alpha1.EditsUnknown {
		// No function has seen these edits yet, so what the pipeline makes of them is no loss.
		if before, err = merge.Unrender(before, inputsOnly, e.source, merge.OverOutput); err != nil {
			return explanation{}, err
		}
	}
	result := explanation{source: e.source, rendered: e.baselines[0]}
	if result.edited, err = merge.Unrender(result.rendered, before, edited, merge.OverOutput); err == nil && same(result.rendered, result.edited) {
		result.rendered, result.edited = nil, nil
	}
	return result, err
}
