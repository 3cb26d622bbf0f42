package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// Choice narrows a run to the variants that match all of its fields that are set. The other packages stay as they are.
type Choice struct {
	// Wave counts from 1.
	Wave int
	// Variants are each a name, or "namespace/name".
	Variants []string
	// Set, unless it is nil, is a name or "namespace/name" too. The empty name chooses the variants that belong to no set of the input.
	Set *string
	// Labels may be nil.
	Labels labels.Selector
}

func (c Choice) hasLabels() bool { return c.Labels != nil && !c.Labels.Empty() }

func (c Choice) narrows() bool {
	return c.Wave > 0 || len(c.Variants) > 0 || c.Set != nil || c.hasLabels()
}

// isCalled reports whether a name that the user gave is that of the variant or set "namespace/name".
func isCalled(id, name string) bool { return id == name || strings.HasSuffix(id, "/"+name) }

func (c Choice) names(id string) bool {
	return slices.ContainsFunc(c.Variants, func(name string) bool { return isCalled(id, name) })
}

// hasOneOf reports whether Set chooses a variant that belongs to these sets of the input.
func (c Choice) hasOneOf(sets []string) bool {
	return c.Set == nil || *c.Set == "" && len(sets) == 0 || slices.ContainsFunc(sets, func(id string) bool { return isCalled(id, *c.Set) })
}

// coversGone reports whether the choice has a variant that is gone from the input. Only its name and its set's are still known.
func (c Choice) coversGone(gone removal, sets []*manifests.Set) bool {
	own := slices.DeleteFunc(idsOf(sets), func(id string) bool { return id != gone.set })
	return c.Wave == 0 && !c.hasLabels() && (len(c.Variants) == 0 || c.names(gone.Variant)) && c.hasOneOf(own)
}

func idsOf(sets []*manifests.Set) (ids []string) {
	for _, set := range sets {
		ids = append(ids, manifests.ID(set))
	}
	return ids
}

// leaveOut marks the jobs outside the choice. A variant that was found in a package goes with that
// package, as it would when the package is applied, unless its own set has waves.
func (c Choice) leaveOut(jobs []*job) {
	if !c.narrows() {
		return
	}
	for _, j := range jobs {
		matches, wave := false, 0
		var sets []string
		for at, depth := j, 0; at != nil && depth <= maxRounds; at, depth = at.holder, depth+1 {
			place := at.variant.Place()
			matches = matches || (place.Matches(0, c.Labels) && (len(c.Variants) == 0 || c.names(manifests.ID(at.variant))))
			wave = cmp.Or(wave, place.Wave)
			if at.variant.Set != nil {
				sets = append(sets, manifests.ID(at.variant.Set))
			}
		}
		j.leftOut = !matches || !c.hasOneOf(sets) || (c.Wave > 0 && wave != c.Wave)
		// A set that is promoted by itself must not hurry the rollout of another.
		j.joinsWave = c.Wave > 0 && (wave == 0 || c.hasOneOf(sets))
	}
}

// check refuses a name or a wave that does not exist. gone are the variants whose packages the run may remove.
func (c Choice) check(variants []*manifests.Variant, sets []*manifests.Set, gone []string) error {
	known := slices.Clone(gone)
	for _, variant := range variants {
		known = append(known, manifests.ID(variant))
	}
	for _, name := range c.Variants {
		if !slices.ContainsFunc(known, func(id string) bool { return isCalled(id, name) }) {
			return fmt.Errorf("--variant: the input has no variant %q; pkgvar expand lists those of the sets", name)
		}
	}
	if c.Set != nil && *c.Set != "" && !c.hasOneOf(idsOf(sets)) {
		return fmt.Errorf("--set: the input has no set %q", *c.Set)
	}
	var given []v1alpha2.PackageVariantSet
	for _, set := range sets {
		given = append(given, *set.PackageVariantSet)
	}
	return fanout.CheckWave(c.Wave, given)
}

// notices returns what a person should know about the choice before the jobs run.
func (c Choice) notices(jobs []*job) []string {
	var paced, waitedFor []string
	chosen := 0
	for _, j := range jobs {
		if j.leftOut {
			continue
		}
		if c.Wave > 0 && j.after != nil && j.after.leftOut {
			waitedFor = append(waitedFor, j.after.path)
		}
		if chosen++; j.variant.Place().Wave > 0 && !j.suspended() {
			paced = append(paced, manifests.ID(j.variant.Set))
		}
	}
	switch {
	case chosen == 0 && c.narrows() && len(c.Variants) == 0:
		return []string{"no variant in the input is in the choice"}
	case len(waitedFor) > 0:
		return []string{strings.Join(slices.Compact(slices.Sorted(slices.Values(waitedFor))), ", ") + " is taken as it stands, because it waits for a wave of its own set"}
	case c.Wave == 0 && len(paced) > 0:
		sets := strings.Join(slices.Compact(slices.Sorted(slices.Values(paced))), ", ")
		return []string{"spec.rollout of " + sets + " is not followed; --wave N takes one wave at a time"}
	}
	return nil
}
