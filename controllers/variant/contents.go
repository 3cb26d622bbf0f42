package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// contents is the files of the current revision, as Porch stores them.
type contents struct {
	*porchapi.PackageRevisionResources
	kptfile *kptfile.Kptfile
	// justWritten is true when these are what the render made of this pass's write.
	justWritten bool
	// intact is true when that render is known to have left the variant's changes alone.
	intact bool
}

func contentsOf(resources *porchapi.PackageRevisionResources) (*contents, error) {
	parsed, err := parseKptfile(resources.Spec.Resources)
	if err != nil {
		return nil, invalidPackage(fmt.Errorf("%s: %w", resources.Name, err))
	}
	return &contents{PackageRevisionResources: resources, kptfile: parsed}, nil
}

func parseKptfile(files krm.Files) (*kptfile.Kptfile, error) {
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	text, found := files[krm.KptfileName]
	if !found {
		return nil, errors.New("the package has no Kptfile")
	}
	return kptfile.Parse(text)
}

func (c *contents) files() krm.Files {
	return c.Spec.Resources
}

func (c *contents) isPending() bool {
	return slices.Contains(c.kptfile.Gates, v1alpha1.PendingGate)
}

func (c *contents) isHeld() bool {
	return c.kptfile.Condition(v1alpha1.PendingGate).Type != ""
}

func (p *pass) readCurrent(ctx context.Context) (*contents, error) {
	resources, err := p.readAsSeen(ctx, p.pkg.Current())
	if err != nil {
		return nil, err
	}
	if len(resources.Spec.Resources) == 0 && p.pkg.Open != nil {
		if err := p.discardOpen(ctx); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s was half-made: %w", resources.Name, porch.ErrConflict)
	}
	return contentsOf(resources)
}

// readAsSeen returns a revision's files only if they are the version that decisions were made on.
func (p *pass) readAsSeen(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevisionResources, error) {
	resources, err := p.Porch.Read(ctx, revision.Namespace, revision.Name)
	if err == nil && resources.ResourceVersion != revision.ResourceVersion {
		err = fmt.Errorf("reading the files of %s: %w", revision.Name, porch.ErrConflict)
	}
	return resources, err
}

// filesOf returns the files of a published revision, which are known to parse. They are shared: do not change them.
func (p *pass) filesOf(ctx context.Context, revision *porchapi.PackageRevision) (krm.Files, error) {
	key := fmt.Sprintln(revision.Namespace, revision.Name, revision.ResourceVersion, plan.SelfLock(revision).Commit)
	return p.published.get(key, func() (krm.Files, error) {
		resources, err := p.readAsSeen(ctx, revision)
		if err != nil {
			return nil, err
		}
		if _, err := krm.Resources(resources.Spec.Resources); err != nil {
			return nil, invalidPackage(fmt.Errorf("%s: %w", revision.Name, err))
		}
		return resources.Spec.Resources, nil
	})
}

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
		c.recent = lru.NewWithEvictionFunc(0, func(_ lru.Key, files any) { c.bytes -= sizeOf(files.(krm.Files)) })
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
	c.recent.Add(key, files)
	for c.bytes += sizeOf(files); c.bytes > publishedBudget; {
		c.recent.RemoveOldest()
	}
}

func sizeOf(files krm.Files) (bytes int) {
	for path, text := range files {
		bytes += len(path) + len(text)
	}
	return bytes
}
