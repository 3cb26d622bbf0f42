package once

import (
	"strings"
	"sync"

	"k8s.io/utils/lru"
)

// Recent remembers what was made of the texts that were last asked for. It is safe for concurrent use.
type Recent[V any] struct {
	mu              sync.Mutex
	values          *lru.Cache
	bytes, maxBytes int
}

// NewRecent returns a Recent for at most so many texts, of at most so many bytes together.
func NewRecent[V any](maxTexts, maxBytes int) *Recent[V] {
	r := &Recent[V]{maxBytes: maxBytes}
	r.values = lru.NewWithEvictionFunc(maxTexts, func(text lru.Key, _ any) { r.bytes -= len(text.(string)) })
	return r
}

// Get returns what is remembered for a text.
func (r *Recent[V]) Get(text string) (value V, found bool) {
	if !r.Fits(text) {
		return value, false
	}
	remembered, found := r.values.Get(text)
	if found {
		value = remembered.(V)
	}
	return value, found
}

// Fits reports whether a text is small enough to be remembered.
func (r *Recent[V]) Fits(text string) bool { return len(text) <= r.maxBytes }

// Put remembers a value, and forgets the oldest ones to make room.
func (r *Recent[V]) Put(text string, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, found := r.Get(text); found || !r.Fits(text) {
		return
	}
	// The text may be a small part of a large one, which must not be kept.
	r.values.Add(strings.Clone(text), value)
	for r.bytes += len(text); r.bytes > r.maxBytes; {
		r.values.RemoveOldest()
	}
}
