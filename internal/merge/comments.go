package merge

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/secrets"
)

// reportLostComments names each comment that was added locally and is not in the written files, as
// when upstream deleted the field that carried it.
func (s *set) reportLostComments(merged mergedDocuments, out *outcome) {
	texts := sync.OnceValue(func() secrets.Texts { return secrets.Of(s.local.files) })
	for _, r := range s.Resources {
		base := r.Base
		if base == r.Local {
			// A strategy overwrites the resource, and reports its edits, which comments are not.
			base = s.matchedBases[r]
		}
		if r.Local == nil || base == nil && merged[r] == nil || merged[r] == r.Local {
			continue
		}
		for _, comment := range lostComments(resource{Base: base, Upstream: r.Upstream, Local: r.Local}, merged[r], out) {
			shown := strconv.Quote(texts().Hide(comment))
			if isOrHoldsSecret(r.Local) {
				shown = secrets.Hidden
			}
			out.Kept = append(out.Kept, r.Local.Path+": "+r.Local.String()+": a local comment is dropped, because upstream removed its place: "+shown)
		}
	}
}

func lostComments(r resource, merged *document.Document, out *outcome) []string {
	base := r.Base.Comments()
	added := slices.DeleteFunc(surplus(r.Local.Comments(), base), func(comment string) bool {
		return strings.Trim(comment, "#") == "" || document.IsMergeComment(comment)
	})
	inherited := surplus(base, surplus(base, r.Upstream.Comments()))
	missing := surplus(slices.Concat(added, inherited), merged.Comments())
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(added))), func(comment string) bool {
		// The file's text counts too: JSON has no comments, and the YAML encoder drops a few.
		return !slices.Contains(missing, comment) && strings.Contains(out.Files[merged.Path], comment)
	})
}

// surplus returns the comments of these that others has less often.
func surplus(these, others []string) []string {
	unmatched := map[string]int{}
	for _, comment := range others {
		unmatched[comment]++
	}
	return slices.DeleteFunc(slices.Clone(these), func(comment string) bool {
		unmatched[comment]--
		return unmatched[comment] >= 0
	})
}
