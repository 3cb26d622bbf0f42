package fanout

import (
	"fmt"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Guard holds back a set's deletions when a slip may have caused them. The controller and pkgvar build both ask it.
type Guard struct {
	// MaxDeletions is how many may go at once, or nil for any number.
	MaxDeletions *int32
	// EmptySelector is the path of an entry of spec.targets whose selector matches nothing, or "".
	EmptySelector string
}

// WithDefaultLimit returns the guard for deletions that no person reviews.
func (g Guard) WithDefaultLimit() Guard {
	if g.MaxDeletions == nil {
		g.MaxDeletions = new(int32(v1alpha2.DefaultMaxDeletions))
	}
	return g
}

// Cause says why so many deletions wait for confirmation, or returns "".
func (g Guard) Cause(deletions int) string {
	switch {
	case deletions == 0:
		return ""
	case g.EmptySelector != "":
		return fmt.Sprintf("the selector of %s matches nothing", g.EmptySelector)
	case g.MaxDeletions != nil && deletions > int(*g.MaxDeletions):
		return fmt.Sprintf("that is more than maxDeletions (%d)", *g.MaxDeletions)
	}
	return ""
}

// Confirmation returns the token that confirms the deletion of exactly these things.
func Confirmation(identities ...string) string { return digest(identities...) }
