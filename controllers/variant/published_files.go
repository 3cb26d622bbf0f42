package variant

import (
	"sync"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// publishedBudget bounds the files kept, so that a fleet reads its upstream once and memory stays flat.
const publishedBudget = 32 << 20

type publishedFiles struct {
	loading singleflight.Group

	mu     sync.Mutex
	recent *lru.Cache
	bytes  int
}

func (c *publishedFiles) get(key string, load func() (krm.Files, error)) (krm.Files, error) {
	files, err, _ := c.loading.Do(key, func() (any, error) {
		if files, found := c.lookup(key); found {
			return files, nil
		}
		files, err := load()
		if err == nil {
			c.keep(key, files)
		}
		return files, err
	})
	return files.(krm.Files), err
}

func (c *publishedFiles) lookup(key string) (krm.Files, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		return nil, false
	}
	files, found := c.recent.Get(key)
	if !found {
		return nil, false
	}
	return files.(krm.Files), true
}

func (c *publishedFiles) keep(key string, files krm.Files) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		c.recent = lru.NewWithEvictionFunc(0, func(_ lru.Key, files any) { c.bytes -= sizeOf(files.(krm.Files)) })
	}
	c.recent.Remove(key)
	c.recent.Add(key, files)
	for c.bytes += sizeOf(files); c.bytes > publishedBudget; {
		c.recent.RemoveOldest()
	}
}

func (c *publishedFiles) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent != nil {
		c.recent.Remove(key)
	}
}

func sizeOf(files krm.Files) (bytes int) {
	for path, text := range files {
		bytes += len(path) + len(text)
	}
	return bytes
}
