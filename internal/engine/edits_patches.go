package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Declared is a package's edits as patches.
type Declared struct {
	// Edits are all of them.
	Edits []Edit
	// Fragments go after the variant's patches. The package then stays as it is, with only the edits of Left.
	Fragments []mutate.Fragment
	Left      []Undeclared
}

// Undeclared is an edit that no patch expresses.
type Undeclared struct{ Place, Why string }

// errUnfit marks a patch that does not do what the edit did.
var errUnfit = errors.New("no patch gives this result")

const whyPipeline = "the pipeline writes this value, so change the function's config"

// Declare turns the edits of r.Current into patches. It returns only those that a derivation has confirmed.
func Declare(r Request) (Declared, error) {
	found, err := newDerivation(r).findEdits()
	if found == nil || err != nil {
		return Declared{}, err
	}
	declared := Declared{Edits: found.list()}
	if len(declared.Edits) == 0 {
		return declared, nil
	}
	d := &declarer{siteEdits: found, refusals: map[string]string{}}
	if err := d.takeLastingOutput(); err != nil {
		return Declared{}, err
	}
	if d.asItIs, err = d.derive(d.clean.applied); err != nil {
		return Declared{}, err
	}
	chosen, err := d.choose()
	if err != nil {
		return Declared{}, err
	}
	declared.Fragments = chosen.fragments
	for _, change := range editsBetween(chosen.source, d.edited) {
		why := d.whyNoPatch(change, change.After != nil)
		if why == "" {
			why = cmp.Or(d.refusals[resourceOf(change)], errUnfit.Error())
		}
		declared.Left = append(declared.Left, Undeclared{describe(change, d.texts).Place(), why})
	}
	for _, change := range d.ofOutput() {
		declared.Left = append(declared.Left, Undeclared{describe(change, d.texts).Place(), whyPipeline})
	}
	return declared, nil
}

type declarer struct {
	*siteEdits
	// asItIs is the package derived with no further patch.
	asItIs *attempt
	// refusals say why a resource's patch was left out.
	refusals map[string]string
}

// trial is the clean package with some fragments.
type trial struct {
	fragments []mutate.Fragment
	source    krm.Files
	// missing are the values that still differ. They start from the edited package, so that all trials name them alike.
	missing []merge.Difference
}

// takeLastingOutput moves the edits of what the pipeline writes into the source, if its functions only give defaults.
func (d *declarer) takeLastingOutput() error {
	if d.output.edited == nil {
		return nil
	}
	source, err := merge.Unrender(d.edited, d.output.rendered, d.output.edited, merge.OverOutput)
	if err != nil || slices.ContainsFunc(merge.Differences(d.edited, source), isAddedResource) {
		return err
	}
	rendered, err := d.render(version{source, d.clean.applied})
	if err == nil && same(rendered, d.output.edited) {
		d.edited, d.output = source, split{}
	}
	return ignoring(err, ErrPipeline)
}

// choose tries all fragments at once, and if that leaves an edit which a patch may make, one after the other.
func (d *declarer) choose() (trial, error) {
	var all []mutate.Fragment
	var resources []string
	for _, pair := range merge.Changed(d.clean.source, d.edited) {
		if !pair.Before.IsResource() || pair.Before.IsKptfile() || pair.Before.IsContext() {
			continue
		}
		fragments, err := mutate.Fragments(d.clean.source, pair.Before.Root(), pair.After.Root())
		if err != nil {
			return trial{}, krm.InFile(pair.Before.Path, err)
		}
		for _, f := range fragments {
			resource := resourceOf(merge.Difference{File: pair.Before.Path, Document: pair.Before})
			if f.Value != nil && (pair.Secret || d.texts.HideIn(f.Value) != f.Value || yamlnode.ContainsSecretText(f.Value)) {
				d.refusals[resource] = whySecret
				continue
			}
			all, resources = append(all, f), append(resources, resource)
		}
	}
	chosen := trial{source: d.clean.source, missing: valuesBetween(d.edited, d.clean.source)}
	if len(all) > 1 {
		next, err := d.try(chosen, all...)
		if err == nil && !slices.ContainsFunc(valuesBetween(next.source, d.edited), func(c merge.Difference) bool { return d.whyNoPatch(c, c.After != nil) == "" }) {
			return next, nil
		}
	}
	for i, f := range all {
		var refused refusal
		switch next, err := d.try(chosen, f); {
		case err == nil:
			chosen = next
		case errors.As(err, &refused):
			d.refusals[resources[i]] = d.texts.Hide(refused.Error())
		default:
			return trial{}, err
		}
	}
	return chosen, nil
}

// refusal is why fragments cannot be printed. Any other error ends the search.
type refusal struct{ error }

// try adds fragments to a trial. They must make edits and nothing else, last through the pipeline, and leave the package as it is.
func (d *declarer) try(last trial, more ...mutate.Fragment) (trial, error) {
	fragments := slices.Concat(last.fragments, more)
	patched, err := d.patched(fragments)
	if err != nil {
		return trial{}, refusal{fmt.Errorf("with its patch the variant fails: %w", err)}
	}
	next := trial{fragments, patched.source, valuesBetween(d.edited, patched.source)}
	made := withoutAlike(last.missing, next.missing)
	switch {
	case len(made) == 0 || len(withoutAlike(next.missing, last.missing)) > 0:
		if len(patched.applied.Overlay.Images) > 0 {
			return trial{}, refusal{fmt.Errorf("%w; note that spec.images come after the patches", errUnfit)}
		}
		return trial{}, refusal{errUnfit}
	case slices.ContainsFunc(made, func(c merge.Difference) bool { return d.whyNoPatch(c, c.Before != nil) == whySecret }):
		return trial{}, refusal{errors.New(whySecret)}
	}
	if _, err := d.renderIfAsked(patched); errors.Is(err, ErrPipeline) {
		return trial{}, refusal{fmt.Errorf("with its patch a new package fails: %w", err)}
	}
	lost, _, err := d.lostPatches(d.clean, patched)
	if err != nil {
		return trial{}, err
	}
	if len(lost) > 0 {
		return trial{}, refusal{errors.New(whyPipeline)}
	}
	a, err := d.derive(patched.applied)
	if err := ignoring(err, ErrPipeline, ErrLocalChanges); err != nil {
		return trial{}, err
	}
	if err != nil || len(a.open) > len(d.asItIs.open) || len(valuesBetween(a.rendered, d.asItIs.rendered)) > 0 {
		return trial{}, refusal{errors.New("its patch would change the package")}
	}
	return next, nil
}

// patched returns the clean package of a variant that has the fragments, in the very text that is printed.
func (d *declarer) patched(fragments []mutate.Fragment) (version, error) {
	patches, err := mutate.PatchesOf(fragments...)
	if err != nil {
		return version{}, err
	}
	variant, applied := *d.Variant, d.clean.applied
	variant.Spec.Patches, variant.Spec.Images = patches, applied.Overlay.Images
	applied.Overlay.Patches = slices.Clip(applied.Overlay.Patches)
	result, err := mutate.Result{WithBookkeeping: d.clean.source, Applied: applied}.WithOverlay(&variant, d.Sources)
	if err != nil {
		return version{}, err
	}
	return d.asWritten(d.pkg, d.base, result.Applied)
}

// derive returns what the package becomes, on its base, when the variant applies something else.
func (d *declarer) derive(applied mutate.Applied) (*attempt, error) {
	a, err := d.advance(d.pkg, declaration{applied: &applied, policy: withDefaults(v1alpha1.Upgrade{})})
	if err == nil && a.rendered == nil {
		a.rendered, err = d.renderIfAsked(a.version)
	}
	return a, err
}

const whySecret = "its patch would show the value of a Secret"

// whyNoPatch returns "" for a difference that a patch may make. hasValue is false for what the site has removed.
func (d *declarer) whyNoPatch(change merge.Difference, hasValue bool) string {
	switch doc := change.Document; {
	case change.Aspect == merge.OfComments:
		return "a patch changes no comment"
	case change.Aspect == merge.OfFile:
		return "a patch moves no resource to another file"
	case doc.IsKptfile():
		return "a patch cannot change a Kptfile; functions go in spec.pipeline"
	case doc != nil && kpt.IsList(doc.Root()):
		return "no patch is made for an item of a List; write one by hand, with the item as its target"
	case !doc.IsResource():
		return "a patch changes only resources"
	case doc.IsContext():
		return "the context's keys go in spec.packageContext"
	case len(change.Path) == 0 && hasValue:
		return "a patch adds no resource; it goes in spec.resources"
	case hasValue && isSecret(change, d.texts):
		return whySecret
	}
	return ""
}

func isSecret(change merge.Difference, texts secrets.Texts) bool {
	return change.Secret || texts.HasAny(change.Before, change.After)
}

func resourceOf(change merge.Difference) string {
	return change.File + " " + change.Document.OriginID()
}

func valuesBetween(before, after krm.Files) []merge.Difference {
	return slices.DeleteFunc(editsBetween(before, after), func(change merge.Difference) bool { return change.Aspect != merge.OfValue })
}
