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
	// Labels may be nil.
	Labels labels.Selector
}

func (c Choice) hasLabels() bool { return c.Labels != nil && !c.Labels.Empty() }

func (c Choice) narrows() bool { return c.Wave > 0 || len(c.Variants) > 0 || c.hasLabels() }

// isCalled reports whether a name that the user gave is that of the variant "namespace/name".
func isCalled(id, name string) bool { return id == name || strings.HasSuffix(id, "/"+name) }

func (c Choice) names(id string) bool {
	return slices.ContainsFunc(c.Variants, func(name string) bool { return isCalled(id, name) })
}

// coversGone reports whether the choice has a variant that is gone from the input. Only its name is still known.
func (c Choice) coversGone(id string) bool {
	return !c.narrows() || (c.Wave == 0 && !c.hasLabels() && c.names(id))
}

// leaveOut marks the jobs outside the choice. A variant that was found in a package goes with that
// package, as it would when the package is applied, unless its own set has waves.
func (c Choice) leaveOut(jobs []*job) {
	if !c.narrows() {
		return
	}
	for _, j := range jobs {
		matches, wave := false, 0
		for at, depth := j, 0; at != nil && depth <= maxRounds; at, depth = at.holder, depth+1 {
			place := at.variant.Place()
			matches = matches || (place.Matches(0, c.Labels) && (len(c.Variants) == 0 || c.names(manifests.ID(at.variant))))
			wave = cmp.Or(wave, place.Wave)
		}
		j.leftOut = !matches || (c.Wave > 0 && wave != c.Wave)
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
	var given []v1alpha2.PackageVariantSet
	for _, set := range sets {
		given = append(given, *set.PackageVariantSet)
	}
	return fanout.CheckWave(c.Wave, given)
}

// notices returns what a person should know about the choice before the jobs run.
func (c Choice) notices(jobs []*job) []string {
	var paced []string
	chosen := 0
	for _, j := range jobs {
		if j.leftOut {
			continue
		}
		if chosen++; j.variant.Place().Wave > 0 && !j.suspended() {
			paced = append(paced, manifests.ID(j.variant.Set))
		}
	}
	switch {
	case chosen == 0 && c.narrows() && len(c.Variants) == 0:
		return []string{"no variant in the input is in the choice"}
	case c.Wave == 0 && len(paced) > 0:
		sets := strings.Join(slices.Compact(slices.Sorted(slices.Values(paced))), ", ")
		return []string{"spec.rollout of " + sets + " is not followed; --wave N takes one wave at a time"}
	}
	return nil
}
