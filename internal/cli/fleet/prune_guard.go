package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
)

// guardSets takes out of unwanted the packages of each set that a slip may have emptied, unless that
// very list is confirmed. The error names them, and the flag that confirms them.
func (d *disk) guardSets(ctx context.Context, unwanted []removal, confirmed []string) ([]removal, error) {
	var held error
	for _, set := range d.inputs.Sets {
		ofSet := func(r removal) bool { return r.set == manifests.ID(set) }
		var paths []string
		for _, r := range unwanted {
			if ofSet(r) {
				paths = append(paths, r.Target)
			}
		}
		if len(paths) == 0 {
			continue
		}
		token := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", manifests.ID(set), paths)))
		if cause := d.causeToHold(ctx, set, len(paths)); cause != "" && !slices.Contains(confirmed, token) {
			unwanted = slices.DeleteFunc(unwanted, ofSet)
			held = errors.Join(held, fmt.Errorf("these packages of the set %s are not removed, because %s:\n  %s\n"+
				"correct the targets, or remove exactly these with --confirm-deletions=%s", manifests.ID(set), cause, strings.Join(paths, "\n  "), token))
		}
	}
	return unwanted, held
}

// causeToHold applies no default to maxDeletions, unlike the controller: here a removal is reviewed in git.
func (d *disk) causeToHold(ctx context.Context, set *manifests.Set, removals int) string {
	for i, target := range set.Spec.Targets {
		if target.RepositorySelector == nil && target.ObjectSelector == nil {
			continue
		}
		entry, inputs := *set, *d.inputs
		entry.PackageVariantSet = set.DeepCopy()
		entry.Spec.Targets = set.Spec.Targets[i : i+1]
		inputs.Variants, inputs.Sets = nil, []*manifests.Set{&entry}
		if variants, _ := expand(ctx, d, &inputs, manifests.Folders(d.names)); len(variants) == 0 {
			return fmt.Sprintf("the selector of spec.targets[%d] matches nothing", i)
		}
	}
	if limit := set.Spec.MaxDeletions; limit != nil && removals > int(*limit) {
		return fmt.Sprintf("they are more than maxDeletions (%d)", *limit)
	}
	return ""
}
