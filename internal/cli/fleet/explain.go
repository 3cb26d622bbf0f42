package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Inquiry asks why a package has its values.
type Inquiry struct {
	// Target is REPO/PACKAGE. In a Porch, @WORKSPACE may follow.
	Target string
	engine.Question
	Renderer *render.Renderer
}

func (q Inquiry) answer(ctx context.Context, link *engine.Link) (*engine.Explanation, error) {
	return engine.Explain(link, func(files krm.Files, show func(string, v1alpha1.Function, krm.Files)) error {
		err := q.Renderer.Trace(ctx, files, show)
		if err != nil && ctx.Err() == nil {
			err = engine.PipelineError(err)
		}
		return err
	}, q.Question)
}

func (q Inquiry) missing(what string, there []string) error {
	if len(there) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", what, q.Target)
	}
	for i, name := range there {
		there[i] = escape.Line(name)
	}
	return fmt.Errorf("there is no %s %q; there are:\n  %s", what, q.Target, strings.Join(slices.Compact(slices.Sorted(slices.Values(there))), "\n  "))
}

// jobAt returns a job that can look up the bases of a package whose variant may not be known.
func jobAt(namespace, path string, known *v1alpha1.PackageVariant) *job {
	variant := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{Upstream: &v1alpha1.Upstream{}}}
	variant.Namespace = namespace
	return &job{path: path, upstream: &upstream{}, variant: &manifests.Variant{PackageVariant: cmp.Or(known, variant)}}
}

// ExplainInFolder answers for a package in a folder of repositories. The inputs may be empty.
func ExplainInFolder(ctx context.Context, inputs *manifests.Inputs, dir string, q Inquiry) (*engine.Explanation, error) {
	if err := inputs.Unreadable.Err(); err != nil {
		return nil, err
	}
	d, err := openDisk(inputs, dir, folder.ReadOnly)
	if err != nil {
		return nil, err
	}
	defer d.repos.Close()
	// A mistake in a spec cannot change what has been built.
	variants, _ := expand(ctx, d, inputs, manifests.Folders(d.names))
	links := folderLinks{disk: d, jobs: slices.DeleteFunc(newJobs(ctx, d, variants, inputs.Sources), func(j *job) bool { return j.err != nil })}
	path := q.Target
	if at := slices.IndexFunc(links.jobs, func(j *job) bool { return j.downstreamRef().String() == q.Target }); at >= 0 {
		path = links.jobs[at].path
	}
	var there []string
	for _, name := range d.names {
		if err := d.repos.Kptfiles(name, func(path, _ string) { there = append(there, path) }); err != nil && name == folderOf(path) {
			return nil, err
		}
	}
	if !slices.Contains(there, path) {
		return nil, q.missing("package", there)
	}
	pkg, err := d.repos.Read(path)
	if err != nil {
		return nil, err
	}
	return q.answer(ctx, links.link(ctx, "", path, pkg.Files))
}

// folderLinks finds the layers of a package in a folder of repositories.
type folderLinks struct {
	*disk
	jobs []*job
}

func (f folderLinks) link(ctx context.Context, namespace, path string, files krm.Files) *engine.Link {
	link := &engine.Link{Path: path, Files: files, InFolder: true}
	if at := slices.IndexFunc(f.jobs, func(j *job) bool { return j.path == path }); at >= 0 {
		j := f.jobs[at]
		link.Variant, link.Sources, namespace = j.variant.PackageVariant, j.sources, j.variant.Namespace
		if repo, err := f.repository(namespace, j.variant.Spec.Downstream.Repo); err == nil {
			link.Deployment = repo.Deployment
		}
	}
	link.Base = func(lock kptfile.Lock, _ string) (*engine.Link, error) {
		j := jobAt(namespace, path, link.Variant)
		base, err := f.readBase(ctx, j, lock)
		basePath, standing := f.standingAt(ctx, j, lock)
		if err != nil && isLockedBy(standing, lock) {
			base, err = standing, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", engine.ErrBaseNotFound, err)
		}
		next := f.link(ctx, namespace, basePath, base.Files)
		if standing != nil {
			next.Standing = standing.Files
		}
		return next, nil
	}
	return link
}

// standingAt returns the path of the package that a lock points into, and that package as it is now, or nil.
func (f folderLinks) standingAt(ctx context.Context, j *job, lock kptfile.Lock) (string, *folder.Package) {
	// Errors are ignored: they only leave a layer without its record, and the engine reports that.
	if revisions, _ := f.revisionsAt(ctx, j, lock); len(revisions) > 0 {
		if path, err := f.locate(ctx, packageRef{Namespace: j.variant.Namespace, Repo: revisions[0].Spec.Repository, Package: revisions[0].Spec.PackageName}); err == nil {
			pkg, _ := f.repos.ReadUpstream(path)
			return path, pkg
		}
	}
	// With no Repository object, only the files tell which folder has the lock's address.
	directory := strings.Trim(lock.Directory, "/")
	for _, name := range f.names {
		if path := name + "/" + directory; path != j.path && folder.IsDigest(lock.Commit) {
			if pkg, _ := f.repos.ReadUpstream(path); isLockedBy(pkg, lock) {
				return path, pkg
			}
		}
	}
	address, _ := kptfile.CutCredentials(lock.Repo)
	return address + "/" + directory, nil
}
