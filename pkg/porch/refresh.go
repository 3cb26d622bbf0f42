package porch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// confirmTimeout keeps a repository that hangs from holding up the refresh of the others.
const confirmTimeout = 30 * time.Second

// Refresh returns the live revisions that match key, whose empty fields match everything,
// and updates the cache. A list proves no absence, so each revision that it lacks is asked
// for by name: those in the cache, and the expected ones.
func (c *Cache) Refresh(ctx context.Context, key PackageKey, expected ...string) ([]porchapi.PackageRevision, error) {
	started, missing := c.beginRefresh(key)
	for _, name := range expected {
		missing[located{key, name}] = true
	}
	live, err := c.client.List(ctx, key)
	if err != nil {
		return nil, err
	}
	for i := range live {
		delete(missing, located{KeyOf(&live[i]), live[i].Name})
	}
	c.finishRefresh(key, started, live, nil)

	found, gone, err := c.confirm(ctx, missing)
	c.finishRefresh(key, started, found, gone)
	if err == nil && len(found) > 0 && key.Package != "" {
		// What else such a list lacks cannot be known.
		err = fmt.Errorf("listing %s missed %s: %w", key, found[0].Name, ErrConflict)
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

func (c *Cache) confirm(ctx context.Context, missing map[located]bool) (found []porchapi.PackageRevision, gone []located, err error) {
	failures := map[PackageKey]error{}
	for _, wanted := range slices.SortedFunc(maps.Keys(missing), compareLocated) {
		repo := PackageKey{Namespace: wanted.key.Namespace, Repo: wanted.key.Repo}
		if failures[repo] != nil {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, confirmTimeout)
		revision, err := c.client.Get(limited, repo.Namespace, wanted.name)
		cancel()
		switch {
		case errors.Is(err, ErrNotFound), errors.Is(err, ErrNoRepository):
			gone = append(gone, wanted)
		case err != nil:
			failures[repo] = err
		case KeyOf(revision) == wanted.key:
			found = append(found, *revision)
		}
	}
	return found, gone, errors.Join(slices.Collect(maps.Values(failures))...)
}

func compareLocated(a, b located) int {
	return slices.Compare([]string{a.key.Namespace, a.name}, []string{b.key.Namespace, b.name})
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
