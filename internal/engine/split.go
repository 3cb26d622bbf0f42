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

// split is a stored package taken apart into the version that it was made from, and edits.
type split struct {
	// source is that version with every edit that it can hold.
	source krm.Files
	// If anybody edited what the pipeline writes, rendered is the render of source, and edited is that with those edits.
	rendered, edited krm.Files
}

// renderNext returns what a package with these inputs and no other edit is about to become, or nil if that tells nothing.
type renderNext func(inputs krm.Files) (krm.Files, error)

// splitEdits finds the edits in pkg by rendering the version that it was made from. base and next may be nil.
func (d *derivation) splitEdits(pkg *stored, from version, base *upstream, next renderNext) (split, error) {
	// Nothing has written to a folder that has no mutators, or that was last built with no render.
	if d.InFolder && (!hasMutators(from.source) && !hasMutators(pkg.content) || pkg.record.Unrendered && pkg.record.Applied != nil && !pkg.record.Plain && d.Renderer == nil) {
		return split{source: pkg.content}, nil
	}
	if d.Renderer == nil {
		return split{}, fmt.Errorf("%w: rendering is turned off", errNoBaseRender)
	}
	e, err := (&splitter{derivation: d, pkg: pkg, version: from}).run(base, next)
	if errors.Is(err, ErrPipeline) {
		// As text, because this failure is no longer the derivation's.
		return split{}, fmt.Errorf("%w: %s", errNoBaseRender, err.Error())
	}
	return e, err
}

type splitter struct {
	*derivation
	version
	pkg *stored
	// baselines are what the package could be with no edit beyond its inputs. The first is the render of source.
	baselines []krm.Files
}

func (s *splitter) run(base *upstream, next renderNext) (split, error) {
	if err := s.takeInputs(); err != nil || s.matchesStored() {
		return split{source: s.source}, err
	}
	if !s.InFolder || !s.pkg.isExact() {
		if err := s.addRepeatedRuns(); err != nil || s.matchesStored() {
			return split{source: s.source}, err
		}
	}
	if base != nil && s.pkg.record.Applied == nil {
		if err := ignoring(s.addRunOnBareUpstream(base), ErrPipeline); err != nil || s.matchesStored() {
			return split{source: s.source}, err
		}
	}
	// From here on, stale output and the traces of further runs are gone.
	edited, err := merge.Unrender(s.baselines[0], s.baseline(), s.pkg.content, merge.OverOutput)
	if err != nil {
		return split{}, err
	}
	if next != nil {
		// What the new declaration gives by itself is no edit any more, and must not pass through its pipeline again.
		after, err := next(s.source)
		if after != nil {
			edited, err = merge.Absorb(s.baselines[0], after, edited)
		}
		if err := ignoring(err, ErrPipeline); err != nil {
			return split{}, err
		}
	}
	return s.takeEdits(edited)
}

// isExact reports whether the package was last written with edits that were told from what functions wrote.
func (s *stored) isExact() bool { return s.record.Applied != nil && !s.record.Plain }

// baseline has, for each file, the version that is closest to the stored one.
func (s *splitter) baseline() krm.Files {
	candidates := s.baselines
	if s.pkg.Unfinished || s.pkg.record.Unrendered || len(candidates) == 0 {
		candidates = append(slices.Clip(candidates), s.source)
	}
	return closest(candidates, s.pkg.content)
}

func (s *splitter) matchesStored() bool { return same(s.baseline(), s.pkg.content) }

// takeInputs moves the edits of what the pipeline reads into the source, and renders it. One kind of
// input goes at a time, so that what a function writes into the next kind is not taken for an edit.
func (s *splitter) takeInputs() error {
	s.source = s.source.Clone()
	maps.Copy(s.source, s.pkg.Sources)
	maps.Copy(s.source, s.pkg.record.Sources)
	failure := s.renderSource()
	for kind, isInput := range inputKinds(s.source, s.pkg.content) {
		if err := ignoring(failure, ErrPipeline); err != nil {
			return err
		}
		baseline := s.baseline()
		edited := withFilesOf(baseline, s.pkg.content, func(name string) bool { return baseline[name] != s.pkg.content[name] && isInput(name) })
		if maps.Equal(baseline, edited) {
			continue
		}
		var err error
		if kind == 0 {
			if edited, err = withOnlyPipelinesOf(edited, baseline); err != nil {
				return err
			}
		}
		next, err := merge.Unrender(s.source, baseline, edited, merge.BesideOutput)
		if err != nil {
			return err
		}
		if !same(s.source, next) {
			s.source = next
			failure = s.renderSource()
		}
	}
	// Porch may have stored a write whose render failed.
	if errors.Is(failure, ErrPipeline) && (s.pkg.Unfinished || s.pkg.record.Unrendered) && same(s.source, s.pkg.content) {
		return nil
	}
	return failure
}

func (s *splitter) renderSource() error {
	rendered, err := s.render(s.version)
	if err == nil {
		s.baselines = append([]krm.Files{rendered}, s.baselines...)
	}
	return err
}

// addRepeatedRuns allows for Porch, which renders again at every write and proposal, and for plain merges.
func (s *splitter) addRepeatedRuns() error {
	last := s.baselines[0]
	for range maxRuns {
		next, err := s.renderOnce(last)
		if err != nil || same(last, next) || !mayComeCloser(last, next, s.pkg.content) {
			return ignoring(err, ErrPipeline)
		}
		if s.baselines, last = append(s.baselines, next), next; s.matchesStored() {
			break
		}
	}
	return nil
}

// addRunOnBareUpstream allows for Porch's own controller and format version 1, which rendered
// a first revision before they made the variant's changes, and again afterwards.
func (s *splitter) addRunOnBareUpstream(base *upstream) error {
	deployment := s.isDeployed(s.pkg)
	files, err := cloneAsPorch(base.files, clone.Options{Package: s.nameOf(s.pkg), Lock: base.lock, Deployment: deployment})
	if err == nil {
		files, err = s.renderOnce(files)
	}
	if err == nil && deployment {
		files, err = clone.RestoreDefaults(files, base.files)
	}
	if err != nil {
		return err
	}
	changed, err := versionOf(files, s.applied)
	if err != nil {
		return nil // This baseline only spares false edits.
	}
	if files, err = s.render(changed); err == nil {
		s.baselines = append(s.baselines, files)
	}
	return err
}

// takeEdits moves the other edits into the source, and renders it to see which of them that leaves out.
func (s *splitter) takeEdits(edited krm.Files) (split, error) {
	inputsOnly, before := s.source, s.baselines[0]
	for range maxRounds {
		next, err := merge.Unrender(s.source, s.baselines[0], edited, merge.BesideOutput)
		if err != nil {
			return split{}, err
		}
		if same(s.source, next) {
			break
		}
		s.source = next
		if err := s.renderSource(); err != nil {
			return split{}, err
		}
		if same(s.baselines[0], edited) {
			return split{source: s.source}, nil
		}
	}
	var err error
	if s.pkg.Unfinished || s.InFolder && (s.pkg.isExact() || s.pkg.record.Applied == nil && s.pkg.Seen != nil && !s.pkg.untouched()) {
		// No function has seen these edits yet, so what the pipeline makes of them is no loss.
		if before, err = merge.Unrender(before, inputsOnly, s.source, merge.OverOutput); err != nil {
			return split{}, err
		}
	}
	result := split{source: s.source, rendered: s.baselines[0]}
	if result.edited, err = merge.Unrender(result.rendered, before, edited, merge.OverOutput); err != nil || same(result.rendered, result.edited) {
		return split{source: s.source}, err
	}
	return s.invert(result)
}

// invert looks for the source of edited output, where a function adds to a value on every run.
func (s *splitter) invert(found split) (split, error) {
	source, err := merge.Unrender(found.source, found.rendered, found.edited, merge.OverOutput)
	if err != nil {
		return found, err
	}
	rendered, err := s.render(version{source, s.applied})
	if err != nil || same(rendered, found.edited) {
		return found, ignoring(err, ErrPipeline)
	}
	inverted, err := merge.Invert(source, rendered, found.edited)
	if err != nil || same(inverted, source) {
		return found, err
	}
	if rendered, err = s.render(version{inverted, s.applied}); err == nil && same(rendered, found.edited) {
		return split{source: inverted}, nil
	}
	return found, ignoring(err, ErrPipeline)
}
