package porch

import (
	"context"
	"fmt"
	"maps"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// Refresh returns the live revisions that match key, whose empty fields match everything,
// and updates the cache. A list proves no absence, so each revision that it lacks is asked
// for by name: those in the cache, and the expected ones.
func (c *Cache) Refresh(ctx context.Context, key PackageKey, expected ...string) ([]porchapi.PackageRevision, error) {
	if key.Repo != "" {
		if err := c.porch.CheckSynced(ctx, key.Namespace, key.Repo); err != nil {
			return nil, err
		}
	}
	started, missing := c.beginRefresh(key)
	for _, name := range expected {
		missing[located{key, name}] = true
	}
	listed, err := c.porch.listInTurn(ctx, key)
	if err != nil {
		return nil, err
	}
	live := withHeads(slices.Clone(listed))
	var unseenHeads []located
	for i := range live {
		at := located{KeyOf(&live[i]), live[i].Name}
		if delete(missing, at); !hasObject(&live[i]) {
			unseenHeads = append(unseenHeads, at)
		}
	}
	c.finishRefresh(key, started, listed, unseenHeads)

	found, gone, err := c.porch.confirm(ctx, missing, listed)
	c.finishRefresh(key, started, found, gone)
	switch {
	case err != nil || key.Package == "":
	case len(found) > 0:
		// What else such a list lacks cannot be known.
		err = fmt.Errorf("listing %s missed %s: %w", key, found[0].Name, ErrConflict)
	default:
		err = c.porch.checkAllDiscovered(ctx, key, listed)
	}
	return append(live, found...), err
}

type located struct {
	key  PackageKey
	name string
}

func (c *Cache) beginRefresh(selector PackageKey) (started uint64, known map[located]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clock++
	known = map[located]bool{}
	keys := []PackageKey{selector}
	if selector.Package == "" {
		keys = slices.DeleteFunc(slices.Collect(maps.Keys(c.packages)), func(key PackageKey) bool { return !selector.selects(key) })
	}
	for _, key := range keys {
		for name, e := range c.packages[key] {
			if e.revision != nil {
				known[located{key, name}] = true
			} else if selector.Package == "" {
				delete(c.packages[key], name)
			}
		}
		if len(c.packages[key]) == 0 {
			delete(c.packages, key)
		}
	}
	return c.clock, known
}

func (c *Cache) finishRefresh(selector PackageKey, started uint64, present []porchapi.PackageRevision, gone []located) {
	changed := map[PackageKey]bool{}
	c.mu.Lock()
	for i := range present {
		if key := KeyOf(&present[i]); c.store(key, present[i].Name, &present[i], started) {
			changed[key] = true
		}
	}
	for _, absent := range gone {
		if c.store(absent.key, absent.name, nil, started) {
			changed[absent.key] = true
		}
	}
	if selector.Repo == "" {
		c.synced[selector.Namespace] = true
	}
	c.mu.Unlock()
	for key := range changed {
		c.notify(key)
	}
}
