package fleet

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Inspect returns the variants as Build sees them, and every mistake that shows without deriving a
// package: overlapping targets and cycles too. With a dir, that includes missing repositories and upstreams.
func Inspect(ctx context.Context, inputs *manifests.Inputs, dir string) ([]*manifests.Variant, manifests.Mistakes, error) {
	if err := checkInputs(inputs); errors.Is(err, errNoVariants) {
		return nil, nil, err
	}
	var known catalog = noFolders{}
	var names []string
	if dir != "" {
		folders, err := openDisk(inputs, dir, folder.ReadOnly)
		if err != nil {
			return nil, nil, err
		}
		defer folders.repos.Close()
		known, names = folders, folders.names
	}
	variants, mistakes := expand(ctx, known, inputs, manifests.Folders(names))
	mistakes = slices.Concat(mistakes, inputs.Unreadable)
	for _, j := range orderJobs(ctx, known, newJobs(ctx, known, variants, inputs.Sources)) {
		// A head or a pinned commit is a revision whether or not it has the package.
		if dir != "" && j.err == nil && j.upstream != nil && j.after == nil && j.upstream.revision.Spec.Revision == porch.BranchHead {
			_, j.err = j.upstream.load()
		}
		switch {
		case len(j.variant.Mistakes) > 0:
			mistakes = append(mistakes, j.variant.Mistakes...)
		case j.err != nil && (dir != "" || !errors.Is(j.err, plan.ErrUpstreamNotFound)):
			mistakes = append(mistakes, manifests.Mistake{Position: j.variant.Position, Message: j.err.Error()})
		}
	}
	return variants, mistakes.Sorted(), ctx.Err()
}

// noFolders is the catalog when only the input is known. It has the head of any package.
type noFolders struct{}

func (noFolders) locate(_ context.Context, at packageRef) (string, error) { return at.String(), nil }

func (noFolders) revisions(_ context.Context, at packageRef) ([]porch.PackageRevision, error) {
	// A package may have releases, so its variant's output must not stand for the first one.
	unknownRelease := porch.PackageRevision{Spec: porch.RevisionSpec{Revision: math.MaxInt64}}
	return []porch.PackageRevision{unpublishedHead(at), unknownRelease}, nil
}

func (noFolders) withHeadAsWritten(_ packageRef, revisions []porch.PackageRevision) []porch.PackageRevision {
	return revisions
}

func (noFolders) read(context.Context, packageRef, *porch.PackageRevision) (*folder.Package, error) {
	return nil, errors.New("no folder of repositories is given")
}
