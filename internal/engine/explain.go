package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// errNoBaseRender means that the edits cannot be told exactly, because the base cannot be rendered.
var errNoBaseRender = errors.New("the base cannot be rendered")

const (
	// maxRuns bounds the search for how often Porch has run a pipeline that is not idempotent on its own output.
	maxRuns = 16
	// maxRounds bounds the search for edits that show only once others are made, as when a setter's comment is removed.
	maxRounds = 3
)

// explanation splits a stored package into the version that it was made from, and edits.
type explanation struct {
	// source is that version with every edit that it can hold.
	source krm.Files
	// If anybody edited what the pipeline writes, rendered is the render of source, and edited is that with those edits.
	rendered, edited krm.Files
}

// renderNext returns what a package with these inputs and no other edit is about to become, or nil if that tells nothing.
type renderNext func(inputs krm.Files) (krm.Files, error)

// explain finds the edits in pkg by rendering the version that it was made from. base and next may be nil.
func (d *derivation) explain(pkg *stored, from version, base *upstream, next renderNext) (explanation, error) {
	// Nothing has written to a folder that has no mutators, or that was last built with no render.
	if d.InFolder && (!hasMutators(from.source) && !hasMutators(pkg.content) || pkg.record.Unrendered && pkg.record.Applied != nil && !pkg.record.Plain && d.Renderer == nil) {
		return explanation{source: pkg.content}, nil
	}
	if d.Renderer == nil {
		return explanation{}, fmt.Errorf("%w: rendering is turned off", errNoBaseRender)
	}
	e, err := (&explainer{derivation: d, pkg: pkg, version: from}).run(base, next)
	if errors.Is(err, ErrPipeline) {
		// As text, because this failure is no longer the derivation's.
		return explanation{}, fmt.Errorf("%w: %s", errNoBaseRender, err.Error())
	}
	return e, err
}

type explainer struct {
	*derivation
	version
	pkg *stored
	// baselines are what the package could be with no edit beyond its inputs. The first is the render of source.
	baselines []krm.Files
}

func (e *explainer) run(base *upstream, next renderNext) (explanation, error) {
	if err := e.takeInputs(); err != nil || e.explained() {
		return explanation{source: e.source}, err
	}
	if !e.InFolder || !e.pkg.isExact() {
		if err := e.addRepeatedRuns(); err != nil {
			return explanation{}, err
		}
	}
	if base != nil && e.pkg.record.Applied == nil && !e.explained() {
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
	if next != nil {
		// What the new declaration gives by itself is no edit any more, and must not pass through its pipeline again.
		after, err := next(e.source)
		if after != nil {
			edited, err = merge.Absorb(e.baselines[0], after, edited)
		}
		if err := ignoring(err, ErrPipeline); err != nil {
			return explanation{}, err
		}
	}
	return e.takeEdits(edited)
}

// isExact reports whether the package was last written with edits that were told from what functions wrote.
func (s *stored) isExact() bool { return s.record.Applied != nil && !s.record.Plain }

// baseline has, for each file, the version that is closest to the stored one.
func (e *explainer) baseline() krm.Files {
	candidates := e.baselines
	if e.pkg.Unfinished || e.pkg.record.Unrendered || len(candidates) == 0 {
		candidates = append(slices.Clip(candidates), e.source)
	}
	return closest(candidates, e.pkg.content)
}

func (e *explainer) explained() bool { return same(e.baseline(), e.pkg.content) }

// takeInputs moves the edits of what the pipeline reads into the source, and renders it. One kind of
// input goes at a time, so that what a function writes into the next kind is not taken for an edit.
func (e *explainer) takeInputs() error {
	e.source = e.source.Clone()
	maps.Copy(e.source, e.pkg.Sources)
	maps.Copy(e.source, e.pkg.record.Sources)
	failure := e.renderSource()
	for kind, isInput := range inputKinds(e.source, e.pkg.content) {
		if err := ignoring(failure, ErrPipeline); err != nil {
			return err
		}
		baseline := e.baseline()
		edited := withFilesOf(baseline, e.pkg.content, func(name string) bool { return baseline[name] != e.pkg.content[name] && isInput(name) })
		if maps.Equal(baseline, edited) {
			continue
		}
		var err error
		if kind == 0 {
			if edited, err = withOnlyPipelinesOf(edited, baseline); err != nil {
				return err
			}
		}
		next, err := merge.Unrender(e.source, baseline, edited, merge.BesideOutput)
		if err != nil {
			return err
		}
		if !same(e.source, next) {
			e.source = next
			failure = e.renderSource()
		}
	}
	// Porch may have stored a write whose render failed.
	if errors.Is(failure, ErrPipeline) && (e.pkg.Unfinished || e.pkg.record.Unrendered) && same(e.source, e.pkg.content) {
		return nil
	}
	return failure
}

func (e *explainer) renderSource() error {
	rendered, err := e.render(e.version)
	if err == nil {
		e.baselines = append([]krm.Files{rendered}, e.baselines...)
	}
	return err
}

// addRepeatedRuns allows for Porch, which renders again at every write and proposal, and for plain merges.
func (e *explainer) addRepeatedRuns() error {
	last := e.baselines[0]
	for range maxRuns {
		next, err := e.renderOnce(last)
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
	deployment := e.isDeployed(e.pkg)
	files, err := cloneAsPorch(base.files, clone.Options{Package: e.nameOf(e.pkg), Lock: base.lock, Deployment: deployment})
	if err == nil {
		files, err = e.renderOnce(files)
	}
	if err == nil && deployment {
		files, err = clone.RestoreDefaults(files, base.files)
	}
	if err != nil {
		return err
	}
	changed, err := versionOf(files, e.applied)
	if err != nil {
		return nil // This baseline only spares false edits.
	}
	if files, err = e.render(changed); err == nil {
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
		if same(e.baselines[0], edited) {
			return explanation{source: e.source}, nil
		}
	}
	var err error
	if e.pkg.Unfinished || e.InFolder && (e.pkg.isExact() || e.pkg.record.Applied == nil && e.pkg.Seen != nil && !e.pkg.untouched()) {
		// No function has seen these edits yet, so what the pipeline makes of them is no loss.
		if before, err = merge.Unrender(before, inputsOnly, e.source, merge.OverOutput); err != nil {
			return explanation{}, err
		}
	}
	result := explanation{source: e.source, rendered: e.baselines[0]}
	if result.edited, err = merge.Unrender(result.rendered, before, edited, merge.OverOutput); err != nil || same(result.rendered, result.edited) {
		return explanation{source: e.source}, err
	}
	return e.invert(result)
}

// invert looks for the source of edited output, where a function adds to a value on every run.
func (e *explainer) invert(found explanation) (explanation, error) {
	source, err := merge.Unrender(found.source, found.rendered, found.edited, merge.OverOutput)
	if err != nil {
		return found, err
	}
	rendered, err := e.render(version{source, e.applied})
	if err != nil || same(rendered, found.edited) {
		return found, ignoring(err, ErrPipeline)
	}
	inverted, err := merge.Invert(source, rendered, found.edited)
	if err != nil || same(inverted, source) {
		return found, err
	}
	if rendered, err = e.render(version{inverted, e.applied}); err == nil && same(rendered, found.edited) {
		return explanation{source: inverted}, nil
	}
	return found, ignoring(err, ErrPipeline)
}
