package upgrade

import (
	"cmp"

	"github.com/pkgvar/pkgvar/internal/engine/upgrade/internal/generated"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Rebase merges into draft a revision of the same package that was published after the draft was
// opened from base. The published value wins a conflict, and the conflict gates the draft.
// With a nil base nothing counts as deleted, and every value that differs is a conflict.
func Rebase(base, published, draft krm.Files) (Result, error) {
	err := cmp.Or(check("published", published), check("draft", draft))
	if len(base) > 0 {
		err = cmp.Or(err, checkKptfile("base", base))
	}
	if err != nil {
		return Result{}, err
	}
	set := merge.Match(base, published, draft, merge.Options{DeletionsConflict: true, Generated: generated.New(draft, "").Wrote})
	for _, r := range set.Resources {
		alignIdentity(r)
		if cmp.Or(r.Local, r.Upstream).IsKptfile() {
			alignBookkeeping(r)
		}
	}
	alignLock(rootKptfile(set))
	merged, err := mergeChecked(set)
	if err != nil {
		return Result{}, err
	}
	return conclude(merged, true, true, base, published, draft)
}

// alignLock keeps the draft's lock, unless only the published revision moved to another upstream.
func alignLock(r *merge.Resource) {
	if r.Base != nil && yamlnode.StrictEqual(yamlnode.Lookup(r.Base.Root(), "upstreamLock"), yamlnode.Lookup(r.Local.Root(), "upstreamLock")) {
		return
	}
	alignField(r, "upstream", "type")
	alignField(r, "upstream", "git")
	alignField(r, "upstreamLock")
}
