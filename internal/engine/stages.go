package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// stage is a package as one cause left it.
type stage struct {
	Cause
	files krm.Files
}

// replay derives one stored package again, a cause at a time.
type replay struct {
	*derivation
	layer Layer
	pkg   *stored
	trace Tracer
	// stages lead from the package's base to its content.
	stages []stage
}

// Tracer is a render that shows the package after each mutator, with the Kptfile that declares it. Its errors are those of a Renderer.
type Tracer func(files krm.Files, show func(kptfile string, mutator v1alpha1.Function, after krm.Files)) error

// Render returns what the last mutator leaves.
func (t Tracer) Render(files krm.Files) (krm.Files, error) {
	err := t(files, func(_ string, _ v1alpha1.Function, after krm.Files) { files = after })
	return files, err
}

func (r *replay) add(kind CauseKind, name string, files krm.Files) {
	r.stages = append(r.stages, stage{Cause{Kind: kind, Name: name, Package: r.layer.Package, Variant: r.layer.Variant}, kustomization.Unlisted(files)})
}

func (r *replay) last() krm.Files { return r.stages[len(r.stages)-1].files }

// giveUp ends the replay with a stage of unknown cause. suspects says what that may have been, and why becomes a note.
func (r *replay) giveUp(suspects, why string) {
	r.add(ByUnknown, suspects, r.pkg.content)
	r.note(r.layer.Package + ": " + why)
}

// run adds the stages after the base. hasVariant is false if all that is known of the variant is in the record.
func (r *replay) run(base *upstream, hasVariant bool) error {
	cloned, err := r.cloneAsWritten(base, r.pkg)
	if err != nil {
		return err
	}
	r.add(ByClone, "", cloned)
	const anything = "the variant, a function or an edit"
	if r.pkg.record.Applied == nil && !hasVariant {
		r.giveUp(anything, "no record of what a variant applied to this version can be found")
		return nil
	}
	applied, _, err := r.lastApplied(r.pkg, base.files)
	if err != nil {
		return err
	}
	clean, err := r.asWritten(r.pkg, base, applied)
	if err != nil {
		r.giveUp(anything, "what the variant applied cannot be applied again: "+err.Error())
		return nil
	}
	r.addApplied(cloned, clean)
	if r.pkg.record.Unrendered {
		r.addEdits(r.pkg.content)
		return nil
	}
	err = r.addRender(clean, base)
	if !errors.Is(err, ErrPipeline) && !errors.Is(err, errNoBaseRender) {
		return err
	}
	suspects := "a function that did not run here"
	if !r.pkg.unedited() {
		suspects += ", or an edit"
	}
	r.giveUp(suspects, "the pipeline stops here: "+err.Error())
	return nil
}

// addApplied adds a stage for each of the variant's changes, in the order of mutate.Applied.To.
func (r *replay) addApplied(cloned krm.Files, clean version) {
	all, part := clean.applied, mutate.Applied{Variant: clean.applied.Variant, Objects: clean.applied.Objects}
	var names []string
	add := func(kind CauseKind, name string) {
		// Some entries can be applied only together with a later one.
		names = append(names, name)
		if v, err := versionOf(cloned, part); err == nil {
			r.add(kind, strings.Join(names, " and "), v.source)
			names = nil
		}
	}
	add(ByInjector, "status of the injection points")
	for i, injector := range all.Injectors {
		part.Injectors = all.Injectors[:i+1]
		add(ByInjector, injector.Name)
	}
	part.Context = all.Context
	add(ByContext, "spec.packageContext")
	for i, resource := range all.Resources {
		if part.Resources = all.Resources[:i+1]; i+1 == len(all.Resources) || all.Resources[i+1].Entry != resource.Entry {
			add(ByTemplate, resource.Entry)
		}
	}
	for i := range all.Labels {
		part.Labels = all.Labels[:i+1]
		add(ByLabels, fmt.Sprintf("spec.namespaceLabels[%d]", i))
	}
	part.Pipeline = all.Pipeline
	add(ByPipeline, "spec.pipeline")
	for i := range all.Overlay.Patches {
		part.Overlay.Patches = all.Overlay.Patches[:i+1]
		add(ByPatch, fmt.Sprintf("spec.patches[%d]", i))
	}
	for i, image := range all.Overlay.Images {
		part.Overlay.Images = all.Overlay.Images[:i+1]
		add(ByImage, fmt.Sprintf("spec.images[%d] (%s)", i, image.Name))
	}
	part.Kustomization = all.Kustomization
	add(ByKustomization, "spec.kustomizationPolicy")
	// A change that has no stage of its own must not pass for an edit.
	r.add(ByUnknown, "another of the variant's changes", clean.source)
}

// addEdits calls a change an edit only if the record rules out everything else.
func (r *replay) addEdits(files krm.Files) {
	if r.pkg.isExact() {
		r.add(ByEdit, "", files)
	} else {
		r.add(ByUnknown, "an edit, or an earlier change that has no record", files)
	}
}

// addRender adds the edits and the functions, in the order in which the engine has them.
func (r *replay) addRender(clean version, base *upstream) error {
	found, rest, err := r.findEdits(clean, base)
	if err != nil {
		// The functions before the one that fails still tell what they did.
		return cmp.Or(r.addFunctions(""), err)
	}
	r.addEdits(found.source)
	if err := r.addFunctions(""); err != nil {
		return err
	}
	rendered, err := r.render(version{found.source, clean.applied})
	if err != nil {
		return err
	}
	r.addGenerated(rendered, clean.applied)
	if found.edited != nil {
		r.addEdits(found.edited)
	}
	if err := ignoring(r.addRepeatedRuns(), ErrPipeline); err != nil {
		return err
	}
	r.add(ByUnknown, rest, r.pkg.content)
	return nil
}

// findEdits returns the package's edits. rest says what may have caused a value that neither they nor the functions give.
func (r *replay) findEdits(clean version, base *upstream) (_ split, rest string, _ error) {
	const otherResult = "a function that gave another result when the package was written"
	none := split{source: clean.source}
	rendered, err := r.render(clean)
	switch {
	case r.pkg.unedited():
		return none, otherResult, err
	// A folder's record has the digest of the clean package, and so tells whether the functions do here what they did there.
	case err == nil && r.InFolder && r.pkg.isExact() && !r.pkg.record.Edited && r.pkg.record.Digest != "" && r.digest(rendered, false) != r.pkg.record.Digest:
		return none, "an edit, or " + otherResult, nil
	}
	found, err := r.splitEdits(r.pkg, clean, base, nil)
	if err != nil || !r.InFolder {
		return found, otherResult, err
	}
	next := found.edited
	if next == nil {
		next, err = r.render(version{found.source, clean.applied})
	}
	if err == nil && rendered != nil && !same(next, r.pkg.content) && same(rendered, withFilesOf(rendered, r.pkg.content, isInput(clean.source))) {
		// The functions' inputs are unchanged and their output is not what is stored, so the edits came after the last render.
		found = split{source: clean.source, edited: r.pkg.content}
	}
	return found, "an earlier build, or an edit that no build has rendered yet", err
}

func (r *replay) addFunctions(suffix string) error {
	return r.trace(r.last(), func(kptfile string, f v1alpha1.Function, after krm.Files) {
		name := cmp.Or(f.Image, f.Exec)
		if f.Name != "" {
			name = fmt.Sprintf("%s (%s)", f.Name, name)
		}
		if f.ConfigPath != "" {
			name += " with " + f.ConfigPath
		}
		if kptfile != krm.KptfileName {
			name += " of " + kptfile
		}
		r.add(ByFunction, name+suffix, after)
	})
}

// addGenerated adds what the variant does to the resources that the pipeline generates.
func (r *replay) addGenerated(rendered krm.Files, applied mutate.Applied) {
	if !mayChangeGenerated(version{r.last(), applied}) {
		return
	}
	if injected, err := applied.Inject(r.last()); err == nil && len(injected.Changes) > 0 {
		r.add(ByInjector, "spec.injectors", injected.WithBookkeeping)
	}
	if labeled, err := applied.PutBack(r.last()); err == nil && len(applied.Labels) > 0 && !maps.Equal(rendered, r.last()) {
		r.add(ByLabels, "spec.namespaceLabels", labeled.WithBookkeeping)
	}
	r.add(ByFunction, "the pipeline, on what it generates", rendered)
}

// addRepeatedRuns keeps those of Porch's further renders that bring the package closest to what is stored.
func (r *replay) addRepeatedRuns() error {
	if r.InFolder && r.pkg.isExact() {
		return nil
	}
	apart := func() int { return len(merge.Differences(r.last(), r.pkg.content)) }
	kept, least := len(r.stages), apart()
	defer func() { r.stages = slices.Clip(r.stages[:kept]) }()
	for run := 2; run <= maxRuns && least > 0; run++ {
		before := r.last()
		if err := r.addFunctions(fmt.Sprintf(", in run %d", run)); err != nil || !mayComeCloser(before, r.last(), r.pkg.content) {
			return err
		}
		if now := apart(); now < least {
			kept, least = len(r.stages), now
		}
	}
	return nil
}
