package porch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Publication is the commit that published a numbered revision, and what is known of when that was.
type Publication struct {
	Name, Commit string
	Package      PackageKey
	// Highest is true for the last of its package.
	Highest bool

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
	case next.revision == nil || !plan.IsPublished(next.revision) || next.revision.Commit() == "":
		return sighting{}
	case old.seen.clock > 0:
		return old.seen
	}
	return sighting{clock: next.storedAt, witnessed: old.revision != nil}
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

// Publications returns those of a namespace by the address of their git repository, which several
// Repositories may share. The likely newest come first. It looks at every revision.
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
		numbered := slices.DeleteFunc(slices.Collect(maps.Values(entries)), func(e entry) bool { return e.seen.clock == 0 || e.revision.Spec.Revision < 1 })
		slices.SortFunc(numbered, func(a, b entry) int { return cmp.Compare(b.revision.Spec.Revision, a.revision.Spec.Revision) })
		for i, known := range numbered {
			lock := plan.SelfLock(known.revision)
			found[lock.Repo] = append(found[lock.Repo], Publication{known.revision.Name, lock.Commit, key, i == 0, known.seen, known.revision.Status.PublishedAt.Time})
		}
	}
	for _, publications := range found {
		slices.SortFunc(publications, func(a, b Publication) int {
			return cmp.Or(cmp.Compare(b.seen.clock, a.seen.clock), b.reported.Compare(a.reported), cmp.Compare(a.Name, b.Name))
		})
	}
	return found, nil
}

// GitAddress returns the address of the git repository that a package is published in, or "".
func (c *Cache) GitAddress(key PackageKey) string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, known := range c.packages[key] {
		if known.seen.clock > 0 {
			return plan.SelfLock(known.revision).Repo
		}
	}
	return ""
}
