// Package once shares the result of slow work between goroutines.
package once

import "sync"

// Map loads the value of each key once. Its zero value is ready to use.
type Map[K comparable, V any] struct {
	loaders sync.Map
}

// Get returns what load gave, error included, when key was first asked for.
func (m *Map[K, V]) Get(key K, load func() (V, error)) (V, error) {
	first, _ := m.loaders.LoadOrStore(key, sync.OnceValues(load))
	return first.(func() (V, error))()
}

// Clear has every key loaded again.
func (m *Map[K, V]) Clear() { m.loaders.Clear() }
