package porch

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// ErrNotSynced means that Porch has not answered a list yet.
var ErrNotSynced = errors.New("waiting for Porch's first list of package revisions")

// Cache mirrors Porch's revisions, without their files, and on v1alpha1 without their tasks or conditions.
// It says when to look and what to look for; a write must rest on a live read or have a precondition.
//
// It is not an informer, because an informer takes absence from a list for deletion
// and orders events by resourceVersion.
type Cache struct {
	porch       *Store
	subscribers []func(PackageKey)

	mu       sync.RWMutex
	packages map[PackageKey]map[string]entry
	claims   map[types.UID]map[PackageKey]int
	synced   map[string]bool // by namespace; "" is all of them
	clock    uint64
	// waiters are told of each change to a package, while a call of the Store waits for one.
	waiters map[chan struct{}]PackageKey
	running atomic.Bool
}

// entry is a revision and when it was stored. A nil revision remembers a deletion,
// so that a list that began earlier does not bring it back.
type entry struct {
	revision *porchapi.PackageRevision
	storedAt uint64
	seen     sighting
	// uid outlasts the revision, and tells which one of that name was deleted.
	uid types.UID
}

func newCache(store *Store) *Cache {
	return &Cache{
		porch:    store,
		waiters:  map[chan struct{}]PackageKey{},
		packages: map[PackageKey]map[string]entry{},
		claims:   map[types.UID]map[PackageKey]int{},
		synced:   map[string]bool{},
	}
}

// Subscribe has notify called for each package whose revisions change. Call it before Run.
func (c *Cache) Subscribe(notify func(PackageKey)) {
	c.subscribers = append(c.subscribers, notify)
}

// Synced reports whether Porch has answered a list of the namespace.
func (c *Cache) Synced(namespace string) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.synced[""] || c.synced[namespace]
}

// Package is Known for a caller that must not take an empty cache for an answer.
func (c *Cache) Package(namespace, repo, name string) ([]porchapi.PackageRevision, error) {
	if !c.Synced(namespace) {
		return nil, ErrNotSynced
	}
	return c.Known(PackageKey{namespace, repo, name}), nil
}

// Known returns the revisions of a package that have been seen so far, by name. Callers must not change them.
func (c *Cache) Known(key PackageKey) []porchapi.PackageRevision {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var revisions []porchapi.PackageRevision
	for _, known := range c.packages[key] {
		if known.revision != nil {
			revisions = append(revisions, *known.revision)
		}
	}
	revisions = withHeads(revisions)
	slices.SortFunc(revisions, func(a, b porchapi.PackageRevision) int { return strings.Compare(a.Name, b.Name) })
	return revisions
}

// ClaimedBy returns the packages with a revision that the variant owns or created.
func (c *Cache) ClaimedBy(variant types.UID) []PackageKey {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.SortedFunc(maps.Keys(c.claims[variant]), func(a, b PackageKey) int { return strings.Compare(a.String(), b.String()) })
}

// Find returns a package of the namespace with a revision that matches. It looks at every revision.
func (c *Cache) Find(namespace string, matches func(*porchapi.PackageRevision) bool) (PackageKey, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for key, entries := range c.packages {
		if key.Namespace != namespace {
			continue
		}
		for _, known := range entries {
			if known.revision != nil && matches(known.revision) {
				return key, true
			}
		}
	}
	return PackageKey{}, false
}

// Observe records what a watch announced.
func (c *Cache) Observe(revision *porchapi.PackageRevision, deleted bool) {
	key, name := KeyOf(revision), revision.Name
	if deleted {
		revision = nil
	}
	c.mu.Lock()
	c.clock++
	changed := c.store(key, name, revision, c.clock)
	c.mu.Unlock()
	if changed {
		c.notify(key)
	}
}

// ObserveObject is Observe for v1alpha2. Objects remain when their repository leaves that API, and are then ignored.
func (c *Cache) ObserveObject(ctx context.Context, object *porchapi.RevisionObject, deleted bool) error {
	repository, err := c.porch.Repository(ctx, object.Namespace, object.Spec.Repository)
	if err == nil && (deleted || repository == nil || repository.OnV1Alpha2()) {
		c.Observe(revisionOf(object, repository), deleted || repository == nil)
	}
	return err
}

func (c *Cache) notify(key PackageKey) {
	c.wakeWaiters(key)
	for _, subscriber := range c.subscribers {
		subscriber(key)
	}
}

// store records a revision, or its absence, unless something later is known. c.mu is held.
func (c *Cache) store(key PackageKey, name string, revision *porchapi.PackageRevision, storedAt uint64) (changed bool) {
	old := c.packages[key][name]
	if old.storedAt > storedAt {
		return false
	}
	if c.packages[key] == nil {
		c.packages[key] = map[string]entry{}
	}
	revision = trim(revision)
	next := entry{revision: revision, storedAt: storedAt, uid: old.uid}
	if revision != nil {
		next.uid = revision.UID
	}
	next.seen = old.sight(next)
	c.packages[key][name] = next
	c.countClaims(key, old.revision, -1)
	c.countClaims(key, revision, 1)
	return !reflect.DeepEqual(old.revision, revision)
}

func (c *Cache) countClaims(key PackageKey, revision *porchapi.PackageRevision, delta int) {
	if revision == nil {
		return
	}
	claimants := []types.UID{plan.Creator(revision)}
	for _, owner := range revision.OwnerReferences {
		claimants = append(claimants, owner.UID)
	}
	for _, uid := range claimants {
		if uid == "" {
			continue
		}
		if c.claims[uid] == nil {
			c.claims[uid] = map[PackageKey]int{}
		}
		if c.claims[uid][key] += delta; c.claims[uid][key] == 0 {
			delete(c.claims[uid], key)
		}
		if len(c.claims[uid]) == 0 {
			delete(c.claims, uid)
		}
	}
}

func trim(revision *porchapi.PackageRevision) *porchapi.PackageRevision {
	// A call that has waited for Porch's controller goes on from what the watch showed.
	if revision == nil || revision.Status.Async != nil {
		return revision.DeepCopy()
	}
	kept := &porchapi.PackageRevision{ObjectMeta: revision.ObjectMeta, Spec: revision.Spec}
	kept.ManagedFields = nil
	kept.Spec.Tasks, kept.Spec.PackageMetadata = nil, nil
	kept.Status.SelfLock, kept.Status.PublishedAt = revision.Status.SelfLock, revision.Status.PublishedAt
	if plan.Creator(revision) != "" {
		marker := revision.Spec.PackageMetadata.Annotations[v1alpha1.MarkerAnnotation]
		kept.Spec.PackageMetadata = &porchapi.PackageMetadata{Annotations: map[string]string{v1alpha1.MarkerAnnotation: marker}}
	}
	return kept
}
