package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
)

// guard holds the packages of each set that a slip may have emptied, unless that very list is confirmed.
type guard struct {
	*runner
	inputs *manifests.Inputs
	around manifests.Surroundings
}

// sift returns the removals that may go ahead. A strict run reports the others as held,
// and for any other run the error names them. Both give the flag that confirms them.
func (g guard) sift(ctx context.Context, unwanted []removal) (allowed []removal, held error) {
	bySet := map[string][]removal{}
	for _, r := range unwanted {
		if r.set != "" {
			bySet[r.set] = append(bySet[r.set], r)
		}
	}
	for _, set := range slices.Sorted(maps.Keys(bySet)) {
		var paths []string
		for _, r := range bySet[set] {
			paths = append(paths, r.Target)
		}
		token := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", set, paths)))
		cause := g.causeToHold(ctx, set, len(paths))
		if cause == "" || slices.Contains(g.ConfirmedDeletions, token) {
			continue
		}
		unwanted = slices.DeleteFunc(unwanted, func(r removal) bool { return r.set == set })
		advice := "correct the targets, or remove exactly these with --confirm-deletions=" + token
		if !g.Strict {
			held = errors.Join(held, fmt.Errorf("these packages of the set %s are not removed, because %s:\n  %s\n%s", set, cause, strings.Join(paths, "\n  "), advice))
			continue
		}
		g.total += len(paths)
		note := fmt.Sprintf("the packages that the set %s no longer wants are not removed, because %s; %s", set, cause, advice)
		for _, r := range bySet[set] {
			g.Report(Result{Target: r.Target, Variant: r.Variant, Action: Held, Notes: []string{note}}, g.total)
		}
	}
	return unwanted, held
}

// causeToHold gives maxDeletions its default only in a strict run. After any other, a person reviews the removals in git.
func (g guard) causeToHold(ctx context.Context, id string, removals int) string {
	var limit *int32
	if g.Strict {
		limit = new(int32(v1alpha2.DefaultMaxDeletions))
	}
	for _, set := range g.inputs.Sets {
		if manifests.ID(set) != id {
			continue
		}
		if i := g.emptySelector(ctx, set); i >= 0 {
			return fmt.Sprintf("the selector of spec.targets[%d] matches nothing", i)
		}
		if set.Spec.MaxDeletions != nil {
			limit = set.Spec.MaxDeletions
		}
	}
	if limit != nil && removals > int(*limit) {
		return fmt.Sprintf("they are more than maxDeletions (%d)", *limit)
	}
	return ""
}

// emptySelector returns the index of a set's first target whose selector matches nothing, or -1.
func (g guard) emptySelector(ctx context.Context, set *manifests.Set) int {
	return slices.IndexFunc(set.Spec.Targets, func(target v1alpha2.Target) bool {
		if target.RepositorySelector == nil && target.ObjectSelector == nil {
			return false
		}
		entry, inputs := *set, *g.inputs
		entry.PackageVariantSet = set.DeepCopy()
		entry.Spec.Targets = []v1alpha2.Target{target}
		inputs.Variants, inputs.Sets = nil, []*manifests.Set{&entry}
		variants, _ := expand(ctx, g.store, &inputs, g.around)
		return len(variants) == 0
	})
}
