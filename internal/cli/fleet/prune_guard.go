package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/fanout"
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
		token := fanout.Confirmation(append([]string{set}, paths...)...)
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
	var limit fanout.Guard
	var whose string
	for _, set := range g.inputs.Sets {
		isOwn, of := manifests.ID(set) == id, ""
		if !isOwn {
			of = "in the set " + manifests.ID(set) + ", which may be meant to have them, "
		}
		sameUpstream := slices.ContainsFunc(removals, func(r removal) bool { return r.derivesFrom(set.Spec.Upstream.Package) })
		if isOwn || isGone || sameUpstream {
			if cause := (fanout.Guard{EmptySelector: g.emptySelector(ctx, set)}).Cause(len(removals)); cause != "" {
				return of + cause
			}
		}
		if given := set.Spec.MaxDeletions; given != nil && (isOwn || isGone && sameUpstream) && (limit.MaxDeletions == nil || *given < *limit.MaxDeletions) {
			limit.MaxDeletions, whose = given, of
		}
	}
	// After a run that is not strict, a person reviews the removals in git.
	if g.Strict {
		limit = limit.WithDefaultLimit()
	}
	if cause := limit.Cause(len(removals)); cause != "" {
		return whose + cause
	}
	return ""
}

// derivesFrom goes by the end of the lock's directory, which also has the folder of the upstream's Repository.
func (r removal) derivesFrom(upstreamPackage string) bool {
	return strings.HasSuffix("/"+r.upstreamDirectory, "/"+upstreamPackage)
}

// emptySelector returns the path of a set's first target whose selector matches nothing, or "".
func (g guard) emptySelector(ctx context.Context, set *manifests.Set) string {
	for i, target := range set.Spec.Targets {
		if target.RepositorySelector == nil && target.ObjectSelector == nil {
			continue
		}
		entry, inputs := *set, *g.inputs
		entry.PackageVariantSet = set.DeepCopy()
		entry.Spec.Targets = []v1alpha2.Target{target}
		inputs.Variants, inputs.Sets = nil, []*manifests.Set{&entry}
		if variants, _ := expand(ctx, g.store, &inputs, g.around); len(variants) == 0 {
			return fmt.Sprintf("spec.targets[%d]", i)
		}
	}
	return ""
}
