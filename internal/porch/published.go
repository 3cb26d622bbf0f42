package porch

import (
	"context"
	"fmt"

	"github.com/maypok86/otter/v2"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// publishedBudget bounds the files kept, so that a fleet reads its upstream once and memory stays flat.
const publishedBudget = 32 << 20

func newPublishedFiles() *otter.Cache[string, krm.Files] {
	return otter.Must(&otter.Options[string, krm.Files]{
		MaximumWeight: publishedBudget,
		Weigher: func(key string, files krm.Files) uint32 {
			bytes := len(key)
			for path, text := range files {
				bytes += len(path) + len(text)
			}
			return uint32(min(bytes, publishedBudget+1))
		},
		// Evictions run in the caller, so that the Store needs no goroutine and no Close.
		Executor: func(evict func()) { evict() },
	})
}

func (s *Store) remembered(ctx context.Context, key string, load func() (krm.Files, error)) (krm.Files, error) {
	return s.published.Get(ctx, key, otter.LoaderFunc[string, krm.Files](func(context.Context, string) (krm.Files, error) { return load() }))
}

// Files returns the files of a published revision. They are shared: do not change them.
func (s *Store) Files(ctx context.Context, revision *porchapi.PackageRevision) (krm.Files, error) {
	if look := s.lastLook(KeyOf(revision)); look.files != nil && look.commit == revision.Commit() && revision.Spec.Revision == porchapi.BranchHead {
		return look.files, nil
	}
	return s.remembered(ctx, publishedKey(revision), func() (krm.Files, error) {
		resources, err := s.readAsSeen(ctx, revision)
		if err != nil {
			return nil, err
		}
		return withoutRenderFinished(resources.Spec.Resources)
	})
}

// ReaderOfFiles returns Files for revisions that may be drafts. Those are read as they are now.
func (s *Store) ReaderOfFiles(ctx context.Context) func(*porchapi.PackageRevision) (krm.Files, error) {
	return func(revision *porchapi.PackageRevision) (krm.Files, error) {
		if plan.IsPublished(revision) {
			return s.Files(ctx, revision)
		}
		resources, err := s.Read(ctx, revision.Namespace, revision.Name)
		if err != nil {
			return nil, err
		}
		return resources.Spec.Resources, nil
	}
}

// LockedFiles is Files for the files at a revision's lock, which a branch head may show before it has them.
func (s *Store) LockedFiles(ctx context.Context, revision *porchapi.PackageRevision) (krm.Files, error) {
	locked := *revision
	locked.Name = plan.ContentName(revision)
	return s.Files(ctx, &locked)
}

func publishedKey(revision *porchapi.PackageRevision) string {
	return fmt.Sprintln(revision.Namespace, revision.Name, revision.ResourceVersion, revision.Commit())
}
