package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// firstWorkspace is what the controller calls the first revision of a variant's package.
var firstWorkspace = plan.Package{}.NextWorkspace(0)

// upstream is a revision that variants derive from. All of them share one reading of it.
type upstream struct {
	name     string
	revision *porch.PackageRevision
	load     func() (version, error)
	// behind names a newer version that is not followed.
	behind string
	// provide hands over a job's output, or nil if it has none.
	provide func(*folder.Package)
	bases   once.Map[kptfile.Lock, *folder.Package]
	clones  engine.Clones
	// commits says whether a repository has the commit of a lock.
	commits once.Map[lockIn, bool]
}

// version is an upstream's content and the lock that a package gets from it.
type version struct {
	*folder.Package
	lock kptfile.Lock
	// imported is the release that it was imported from, if it was.
	imported string
}

func newUpstream(revision *porch.PackageRevision, read func() (*folder.Package, error)) *upstream {
	u := &upstream{name: revision.Spec.Repository + "/" + revision.Spec.PackageName + "@" + revision.Spec.WorkspaceName}
	u.revision = revision
	u.load = sync.OnceValues(func() (version, error) {
		pkg, err := read()
		if err == nil {
			pkg, err = withoutRecord(pkg)
		}
		if err != nil {
			return version{}, fmt.Errorf("upstream %s: %w", u.name, err)
		}
		lock := plan.SelfLock(revision)
		if lock.Commit == "" {
			lock.Commit = pkg.Digest()
		}
		loaded := version{Package: pkg, lock: lock}
		// The derivation reports a broken Kptfile.
		if parsed, err := kptfile.Of(pkg.Files); err == nil {
			loaded.imported = parsed.ImportedVersion()
		}
		return loaded, nil
	})
	return u
}

// outputOf returns the upstream that is a job's package once the job is done.
func outputOf(producer *job, revision *porch.PackageRevision) *upstream {
	built, name := make(chan *folder.Package, 1), producer.name()
	u := newUpstream(revision, func() (*folder.Package, error) {
		if pkg := <-built; pkg != nil {
			return pkg, nil
		}
		return nil, fmt.Errorf("variant %s %w", name, errNotBuilt)
	})
	u.provide = func(pkg *folder.Package) { built <- pkg }
	return u
}

type listing struct {
	revisions []porch.PackageRevision
	err       error
}

// resolver gives each job its upstream, and lists each upstream package once.
type resolver struct {
	catalog   catalog
	producers map[string]*job
	listings  map[packageRef]listing
	upstreams map[upstreamKey]*upstream
	// picks spares each variant of a set a search through every tag of its upstream.
	picks once.Map[pickKey, pick]
}

// pickKey is a spec.upstream, with its revision by value.
type pickKey struct {
	at          packageRef
	spec        v1alpha1.Upstream
	revision    v1alpha1.Revision
	hasRevision bool
}

// pick is the revision that a spec.upstream names, and a newer version that it does not follow.
type pick struct {
	revision *porch.PackageRevision
	behind   string
}

func (r *resolver) pick(at packageRef, spec v1alpha1.Upstream, revisions []porch.PackageRevision) (pick, error) {
	key := pickKey{at, spec, *cmp.Or(spec.Revision, &v1alpha1.Revision{}), spec.Revision != nil}
	key.spec.Revision = nil
	return r.picks.Get(key, func() (pick, error) {
		revision, err := plan.ResolveUpstream(spec, revisions)
		return pick{revision, origin.NewerTag(spec, revisions)}, err
	})
}

type upstreamKey struct {
	at       packageRef
	revision int64
	name     string
	behind   string
}

func newResolver(from catalog, producers map[string]*job) *resolver {
	return &resolver{catalog: from, producers: producers, listings: map[packageRef]listing{}, upstreams: map[upstreamKey]*upstream{}}
}

func (r *resolver) resolve(ctx context.Context, j *job) error {
	at := j.upstreamRef()
	path, err := r.catalog.locate(ctx, at)
	if err != nil {
		return fmt.Errorf("upstream: %w", err)
	}
	if outer := enclosing(r.producers, path); outer != nil {
		return fmt.Errorf("the upstream %s is inside %s, which variant %s writes, and packages cannot be nested", path, outer.path, outer.name())
	}
	producer := r.producers[placeKey(path)]
	listed := r.list(ctx, at, producer)
	picked, err := r.pick(at, *j.variant.Spec.Upstream, listed.revisions)
	revision, behind := picked.revision, picked.behind
	if listed.err != nil && (err != nil || !isSure(j, revision)) {
		return listed.err
	}
	if _, inPorch := r.catalog.(*porchStore); !inPorch && errors.Is(err, plan.ErrUpstreamNotFound) {
		return missingInFolder(*j.variant.Spec.Upstream, listed.revisions)
	}
	if err != nil {
		return err
	}
	if revision.Status.SelfLock == nil || revision.Status.SelfLock.Git == nil {
		return fmt.Errorf("the upstream %s is not in a git repository", revision.Name)
	}
	if isFiles(*revision) {
		j.follows = path
	}
	if producer != nil && j.follows != "" {
		if producer.output == nil {
			producer.output = outputOf(producer, revision)
		}
		j.upstream, j.after = producer.output, producer
		return nil
	}
	key := upstreamKey{at, revision.Spec.Revision, revision.Name, behind}
	if r.upstreams[key] == nil {
		from := r.catalog
		r.upstreams[key] = newUpstream(revision, func() (*folder.Package, error) { return from.read(ctx, at, revision) })
		r.upstreams[key].behind = behind
	}
	j.upstream = r.upstreams[key]
	return nil
}

// isSure reports whether a revision is the one that the job wants, even if others could not be listed.
func isSure(j *job, revision *porch.PackageRevision) bool {
	track := j.variant.Spec.Upstream.Track
	return revision.Spec.Revision == porch.BranchHead && (track == "" || track == v1alpha1.TrackHead)
}

func (r *resolver) list(ctx context.Context, at packageRef, producer *job) listing {
	listed, known := r.listings[at]
	if !known {
		listed.revisions, listed.err = r.catalog.revisions(ctx, at)
		if producer != nil && producer.variant.Spec.Downstream.Repo == at.Repo {
			listed.revisions = r.catalog.withHeadAsWritten(at, listed.revisions)
		}
		if producer != nil && !slices.ContainsFunc(listed.revisions, isNumbered) {
			listed.revisions = withFirstRevision(at, listed.revisions)
		}
		r.listings[at] = listed
	}
	return listed
}

func isNumbered(revision porch.PackageRevision) bool { return revision.Spec.Revision > 0 }

func isBranchHead(revision porch.PackageRevision) bool { return plan.IsBranchHead(&revision) }

// withFirstRevision lets a variant's output stand for the first revision of a package that has
// none yet, so that a chain which was written for the controller builds too.
func withFirstRevision(at packageRef, revisions []porch.PackageRevision) []porch.PackageRevision {
	first := unpublishedHead(at)
	if i := slices.IndexFunc(revisions, isFiles); i >= 0 {
		first = revisions[i]
	} else if !slices.ContainsFunc(revisions, isBranchHead) {
		revisions = append(revisions, first)
	}
	first.Spec.Revision, first.Spec.WorkspaceName = 1, firstWorkspace
	return append(revisions, first)
}

// isFiles reports whether a revision is files as they stand, and not a commit.
func isFiles(revision porch.PackageRevision) bool {
	lock := plan.SelfLock(&revision)
	return lock.Ref != "" && lock.Commit == ""
}

func unpublishedHead(at packageRef) porch.PackageRevision {
	const branch = porch.DefaultBranch
	return porch.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{Name: plan.RevisionName(at.Repo, at.Package, branch)},
		Spec:       porch.RevisionSpec{Repository: at.Repo, PackageName: at.Package, WorkspaceName: branch, Revision: porch.BranchHead, Lifecycle: porch.Published},
		Status:     porch.RevisionStatus{SelfLock: &porch.Lock{Git: &porch.GitLock{Repo: at.Repo, Directory: at.Package, Ref: branch}}},
	}
}

// upstreamOf returns the revision that a set's expressions see as upstream, or nil.
// Each of the set's variants reports for itself why there is none.
func upstreamOf(ctx context.Context, from catalog, set *manifests.Set) *porch.PackageRevision {
	spec := set.Spec.Upstream
	revisions, _ := from.revisions(ctx, packageRef{Namespace: set.Namespace, Repo: spec.Repo, Package: spec.Package})
	revision, err := plan.ResolveUpstream(*spec, revisions)
	if err != nil {
		return nil
	}
	revision.Namespace = cmp.Or(set.Namespace, metav1.NamespaceDefault)
	return revision
}
