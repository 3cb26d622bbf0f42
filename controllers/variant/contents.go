package variant

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// contents is the files of the current revision, as Porch stores them.
type contents struct {
	*porchapi.PackageRevisionResources
	// gated is true if the stored Kptfile has the pending gate.
	gated bool
	// version is the resourceVersion of the revision that has these files.
	version string

	// shown and kptfile are what the engine is given. They differ from what is stored only in a draft that needs a write.
	shown           krm.Files
	kptfile         *kptfile.Kptfile
	mayBeUnrendered bool
}

func contentsOf(resources *porchapi.PackageRevisionResources) (*contents, error) {
	parsed, err := kptfile.Of(resources.Spec.Resources)
	if err != nil {
		return nil, invalidPackage(fmt.Errorf("%s: %w", resources.Name, err))
	}
	return &contents{
		PackageRevisionResources: resources, gated: engine.IsPending(parsed), version: resources.ResourceVersion, shown: resources.Spec.Resources, kptfile: parsed,
	}, nil
}

func (c *contents) files() krm.Files {
	return c.shown
}

func (p *pass) readCurrent(ctx context.Context) (stored *contents, err error) {
	if p.pkg.Open == nil {
		stored, err = p.readPublished(ctx)
	} else if stored, err = p.readOpen(ctx); err == nil {
		err = p.showUnfinished(ctx, stored)
	}
	if err != nil {
		return nil, err
	}
	p.noteRead(stored)
	return stored, nil
}

// readPublished keeps the files, because the draft that may follow is derived from them again.
func (p *pass) readPublished(ctx context.Context) (*contents, error) {
	current := p.pkg.Current()
	// Only a numbered revision is sure never to change.
	if current != p.pkg.Latest || p.distrustCaches {
		p.published.forget(publishedKey(current))
	}
	files, err := p.filesOf(ctx, current)
	if err != nil {
		return nil, err
	}
	known := &porchapi.PackageRevisionResources{}
	known.Namespace, known.Name, known.ResourceVersion, known.Spec.Resources = current.Namespace, current.Name, current.ResourceVersion, files.Clone()
	return contentsOf(known)
}

func (p *pass) readOpen(ctx context.Context) (*contents, error) {
	resources, err := p.readAsSeen(ctx, p.pkg.Open)
	if errors.Is(err, porch.ErrNotFound) && p.openIsAsync() {
		return nil, p.discardIfLost(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	if len(resources.Spec.Resources) == 0 {
		if err := p.discardOpen(ctx); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s was half-made: %w", resources.Name, porch.ErrConflict)
	}
	return contentsOf(resources)
}

// noteRead ties stored to the current revision. On v1alpha2 the Kptfile says more of a draft than its object does.
func (p *pass) noteRead(stored *contents) {
	stored.version = p.pkg.Current().ResourceVersion
	if p.openIsAsync() {
		p.updateRevision(stored.Name, porch.Mirror(p.pkg.Open, stored.version, stored.kptfile))
	}
}

// readAsSeen returns a revision's files only if they are the version that decisions were made on.
// On v1alpha2 the two versions are unrelated, and each write has a precondition instead.
func (p *pass) readAsSeen(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevisionResources, error) {
	resources, err := p.Porch.Read(ctx, revision.Namespace, revision.Name)
	if err == nil && revision.Status.Async == nil && resources.ResourceVersion != revision.ResourceVersion {
		err = fmt.Errorf("reading the files of %s: %w", revision.Name, porch.ErrConflict)
	}
	return resources, err
}

// filesOf returns the files of a published revision. They are shared: do not change them.
func (p *pass) filesOf(ctx context.Context, revision *porchapi.PackageRevision) (krm.Files, error) {
	return p.published.get(publishedKey(revision), func() (krm.Files, error) {
		resources, err := p.readAsSeen(ctx, revision)
		if err != nil {
			return nil, err
		}
		return resources.Spec.Resources, nil
	})
}

// upstreamFiles is filesOf for the files at a revision's lock.
func (p *pass) upstreamFiles(ctx context.Context, revision *porchapi.PackageRevision) (krm.Files, error) {
	locked := *revision
	locked.Name = plan.ContentName(revision)
	return p.filesOf(ctx, &locked)
}

func publishedKey(revision *porchapi.PackageRevision) string {
	return fmt.Sprintln(revision.Namespace, revision.Name, revision.ResourceVersion, revision.Commit())
}
