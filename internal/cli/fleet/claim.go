package fleet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
)

const adoptAdvice = "set adoptionPolicy: adoptExisting to take it over"

// claim refuses a package in a folder that the job's variant may not change.
func (d *disk) claim(j *job, t *target) error {
	own, b := j.owner(), t.built
	switch {
	case j.variant.Spec.AdoptionPolicy == v1alpha1.AdoptExisting:
	case b == nil:
		return fmt.Errorf("the package exists and pkgvar did not build it there; %s", adoptAdvice)
	case b.Variant == own.Variant, own.Set != "" && b.Set == own.Set:
	case own.Set != "" && b.Set != "" && d.isGone(b):
		t.formerSet = b.Set
	default:
		return fmt.Errorf("the package belongs to the variant %s; %s", b.Variant, adoptAdvice)
	}
	return nil
}

// noteVariants must come before a package is opened.
func (d *disk) noteVariants(variants []*manifests.Variant, ofSets manifests.Mistakes) {
	if d.inInput = nil; len(ofSets) > 0 {
		return
	}
	d.inInput = map[string]bool{}
	for _, variant := range variants {
		d.inInput[manifests.ID(variant)] = true
	}
}

// isGone reports whether the input is known to lack the variant that built a package. A suspended set lets go of nothing.
func (d *disk) isGone(b *built) bool {
	return d.inInput != nil && !d.inInput[b.Variant] &&
		!slices.ContainsFunc(d.inputs.Sets, func(set *manifests.Set) bool { return set.Spec.Suspend && manifests.ID(set) == b.Set })
}

// checkChoice lets a run that prunes name a variant of which only the package is left.
func (d *disk) checkChoice(options Options, variants []*manifests.Variant, ofSets manifests.Mistakes) error {
	var builders []string
	if options.Prune && len(options.Choice.Variants) > 0 {
		if err := d.eachBuilt(nil, func(_ string, b *built) { builders = append(builders, b.Variant) }); err != nil {
			return err
		}
	}
	if err := options.Choice.check(variants, d.inputs.Sets, builders); err != nil {
		return errors.Join(ofSets.Err(), err)
	}
	return nil
}
