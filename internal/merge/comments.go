package merge

import (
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
			if r.Local.GroupKind() == "|Secret" || holdsSecret(r.Local.Root()) {
				shown = secrets.Hidden
			}
			out.Kept = append(out.Kept, r.Local.Path+": "+r.Local.String()+": a local comment is dropped, because upstream removed its place: "+shown)
		}
	}
}

func lostComments(r resource, merged *document.Document, out *outcome) []string {
	local := commentCounts(r.Local)
	if len(local) == 0 {
		return nil
	}
	base, upstream, result := commentCounts(r.Base), commentCounts(r.Upstream), commentCounts(merged)
	var lost []string
	for comment, count := range local {
		added, inherited := count-base[comment], min(base[comment], upstream[comment])
		// The file's text counts too: JSON has no comments, and the YAML encoder drops a few.
		if added > 0 && (result[comment] < added+inherited || !strings.Contains(out.Files[merged.Path], comment)) {
			lost = append(lost, comment)
		}
	}
	return lost
}

// commentCounts counts the lines of a document's comments, apart from empty ones and kpt's identity.
func commentCounts(d *document.Document) map[string]int {
	if d == nil {
		return nil
	}
	counts := map[string]int{}
	for _, comment := range d.Comments() {
		if strings.Trim(comment, "#") != "" && !document.IsMergeComment(comment) {
			counts[comment]++
		}
	}
	return counts
}
