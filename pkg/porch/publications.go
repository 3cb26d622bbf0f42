package porch

import (
	"time"

	"github.com/pkgvar/pkgvar/pkg/plan"
)

// Publication is the commit that published a numbered revision, and what is known of when that was.
type Publication struct {
	Name, Package, Commit string

	seen sighting
	// reported is Porch's time, which may be as early as the draft's until Porch next reads git.
	reported time.Time
}

// sighting is when the cache first knew a revision to be published.
type sighting struct {
	clock uint64
	// witnessed is true if the cache had known it as a draft or a proposal.
	witnessed bool
}

// sight returns the sighting of the revision that replaces an entry.
func (old entry) sight(next entry) sighting {
	switch {
	case next.revision == nil || !plan.IsPublished(next.revision):
		return sighting{}
	case old.seen.clock > 0:
		return old.seen
	}
	return sighting{clock: next.learnt, witnessed: old.revision != nil}
}

// Follows reports whether p is known to come after another publication, which was made by that time at the latest.
// The order of the watch decides where it can, because Porch's times are only to the second.
func (p Publication) Follows(other Publication, madeBy time.Time) bool {
	if other.seen.witnessed && p.seen.clock < other.seen.clock {
		return false
	}
	return p.seen.witnessed && other.seen.clock > 0 && p.seen.clock > other.seen.clock || !madeBy.IsZero() && p.reported.After(madeBy)
}

// Witnessed reports whether the cache saw the revision being published, and so knows which ones came before.
func (p Publication) Witnessed() bool { return p.seen.witnessed }

// Publications returns those of a namespace, by repository. It looks at every revision.
func (c *Cache) Publications(namespace string) (map[string][]Publication, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.synced[""] && !c.synced[namespace] {
		return nil, ErrNotSynced
	}
	found := map[string][]Publication{}
	for key, entries := range c.packages {
		if key.Namespace != namespace {
			continue
		}
		for name, known := range entries {
			if r := known.revision; known.seen.clock > 0 && r.Spec.Revision > 0 {
				found[key.Repo] = append(found[key.Repo], Publication{name, key.Package, plan.SelfLock(r).Commit, known.seen, r.Status.PublishedAt.Time})
			}
		}
	}
	return found, nil
}
