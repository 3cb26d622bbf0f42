package merge

import (
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Pair is a document in two versions of a package.
type Pair struct {
	// After is nil if the document was deleted.
	Before, After *document.Document
	// Secret is true if either is or holds a Secret.
	Secret bool
}

// Changed returns the documents of before that after has with other values or lacks, matched as Differences matches them.
func Changed(before, after krm.Files) (pairs []Pair) {
	s := matchDiffering(func(string) bool { return true }, before, after)
	for _, r := range s.Resources {
		if r.Base == nil {
			continue
		}
		if r.Local != nil {
			r.Local.TakeIdentity(r.Base)
		}
		if !yamlnode.StrictEqual(r.Base.Root(), r.Local.Root()) {
			pairs = append(pairs, Pair{r.Base, r.Local, isOrHoldsSecret(r.Base) || containsSecret(r.Local.Root())})
		}
	}
	return pairs
}
