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
		cause := g.causeToHold(ctx, set, bySet[set])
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

// causeToHold says why the packages that a set built stay, or returns "". The slip may be in another set: one of the
// same upstream to which sites were to move or, if the set is gone from the input, any that may be its new name.
func (g guard) causeToHold(ctx context.Context, id string, removals []removal) string {
	isGone := !slices.ContainsFunc(g.inputs.Sets, func(set *manifests.Set) bool { return manifests.ID(set) == id })
	var limit *int32
	var whose string
	for _, set := range g.inputs.Sets {
		isOwn, of := manifests.ID(set) == id, ""
		if !isOwn {
			of = "in the set " + manifests.ID(set) + ", which may be meant to have them, "
		}
		sameUpstream := slices.ContainsFunc(removals, func(r removal) bool { return r.derivesFrom(set.Spec.Upstream.Package) })
		if isOwn || isGone || sameUpstream {
			if i := g.emptySelector(ctx, set); i >= 0 {
				return fmt.Sprintf("%sthe selector of spec.targets[%d] matches nothing", of, i)
			}
		}
		if given := set.Spec.MaxDeletions; given != nil && (isOwn || isGone && sameUpstream) && (limit == nil || *given < *limit) {
			limit, whose = given, of
		}
	}
	// After a run that is not strict, a person reviews the removals in git.
	if limit == nil && g.Strict {
		limit = new(int32(v1alpha2.DefaultMaxDeletions))
	}
	if limit != nil && len(removals) > int(*limit) {
		return fmt.Sprintf("%sthey are more than maxDeletions (%d)", whose, *limit)
	}
	return ""
}

// derivesFrom goes by the end of the lock's directory, which also has the folder of the upstream's Repository.
func (r removal) derivesFrom(upstreamPackage string) bool {
	return strings.HasSuffix("/"+r.upstreamDirectory, "/"+upstreamPackage)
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
