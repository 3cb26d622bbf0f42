package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/deploy"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/cycle"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// job is the work for one variant.
type job struct {
	variant *manifests.Variant
	sources mutate.Sources
	// path identifies the downstream package.
	path string
	// formerPath is that of the package whose edits a first build carries over, or "".
	formerPath string
	// err is a failure that shows before any package is read.
	err error
	// leftOut is true for a variant outside the choice. It still claims its package, and others may derive from that.
	leftOut bool
	// joinsWave is true if it is built all the same when a chosen variant derives from it. A wave would otherwise have nothing to do.
	joinsWave bool
	// holder is the job in whose package the variant or its set was found, or nil.
	holder *job
	// holders are the paths of that package and of the one in which the set found its target.
	holders []string

	upstream *upstream
	// follows is the upstream's path, if the upstream is files as they stand and not a commit.
	follows string
	// after is the job whose output is the upstream, or nil.
	after *job
	// output is set when other jobs derive from this one's package.
	output *upstream
	depth  int

	action Action
	// deployed is set once a package that is to be deployed has been derived.
	deployed *deploy.Package
	// lacksPackage is true if the job was held before its package was ever built.
	lacksPackage bool
	// awaitsCommit is true if the package's lock should have a real commit, and its upstream's files are in none yet.
	awaitsCommit bool
	// dropsArchives is true if the package may no longer name a base or an archive that it did.
	dropsArchives bool
}

func (j *job) name() string { return j.variant.Name }

// folder is the folder that holds the package. A clone that serves several repositories has a name of its own.
func (j *job) folder() string { return folderOf(j.path) }

func folderOf(packagePath string) string {
	name, _, _ := strings.Cut(packagePath, "/")
	return name
}

func (j *job) suspended() bool {
	return j.variant.Spec.Suspend || (j.variant.Set != nil && j.variant.Set.Spec.Suspend)
}

// keepsWhatItHad reports whether a job that has run did not get to bring its package up to date.
func (j *job) keepsWhatItHad() bool {
	return j.leftOut || j.action == Failed || j.action == Suspended || j.action == Held
}

func (j *job) upstreamRef() packageRef {
	return packageRef{Namespace: j.variant.Namespace, Repo: j.variant.Spec.Upstream.Repo, Package: j.variant.Spec.Upstream.Package}
}

func (j *job) downstreamRef() packageRef {
	return packageRef{Namespace: j.variant.Namespace, Repo: j.variant.Spec.Downstream.Repo, Package: j.variant.Spec.Downstream.Package}
}

// sourcesIn returns what the variants of a namespace may read.
type sourcesIn func(namespace string) mutate.Sources

// newJobs returns a job for each variant, with the path of its package.
func newJobs(ctx context.Context, from catalog, variants []*manifests.Variant, sources sourcesIn) []*job {
	jobs := make([]*job, len(variants))
	for i, variant := range variants {
		j := &job{variant: variant, sources: sources(variant.Namespace), path: variant.Position.String(), err: variant.Mistakes.Err()}
		if downstream := variant.Spec.Downstream; downstream != nil && downstream.Repo != "" && downstream.Package != "" {
			located, err := from.locate(ctx, j.downstreamRef())
			j.path, j.err = cmp.Or(located, downstream.Repo+"/"+downstream.Package), cmp.Or(j.err, err)
		}
		jobs[i] = j
	}
	return jobs
}

// orderJobs gives the jobs their upstreams, and an order in which they can run.
func orderJobs(ctx context.Context, from catalog, jobs []*job) []*job {
	upstreams := newResolver(from, claimTargets(jobs))
	chosen := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.leftOut })
	for ; len(chosen) > 0; chosen = chosen[1:] {
		j := chosen[0]
		if j.err == nil && !j.suspended() {
			j.err = upstreams.resolve(ctx, j)
		}
		if j.after != nil && j.after.leftOut && j.after.joinsWave {
			j.after.leftOut, chosen = false, append(chosen, j.after)
		}
	}
	measureDepths(jobs)
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.path, b.path)) })
	return jobs
}

// placeKey ignores case, because the file systems of macOS and Windows do.
func placeKey(packagePath string) string { return strings.ToLower(packagePath) }

// claimTargets returns the jobs by placeKey, and fails all those whose targets overlap.
func claimTargets(jobs []*job) map[string]*job {
	owners := map[string]*job{}
	fail := func(a, b *job, problem string) {
		err := fmt.Errorf("variant %s (%s) writes %s and variant %s (%s) writes %s: %s",
			a.name(), a.variant.Position, a.path, b.name(), b.variant.Position, b.path, problem)
		a.err, b.err = cmp.Or(a.err, err), cmp.Or(b.err, err)
	}
	for _, j := range jobs {
		if other := owners[placeKey(j.path)]; other != nil {
			fail(other, j, "a package has one variant")
		}
		owners[placeKey(j.path)] = j
	}
	for _, j := range jobs {
		if outer := enclosing(owners, j.path); outer != nil {
			fail(outer, j, "packages cannot be nested")
		}
	}
	return owners
}

func enclosing(owners map[string]*job, packagePath string) *job {
	for dir := path.Dir(placeKey(packagePath)); dir != path.Dir(dir); dir = path.Dir(dir) {
		if owner := owners[dir]; owner != nil {
			return owner
		}
	}
	return nil
}

// measureDepths numbers each job by the length of the chain before it, and fails those in a cycle.
func measureDepths(jobs []*job) {
	for _, j := range jobs {
		// Only a job that others derive from can be in a cycle.
		if j.depth == 0 && j.output != nil {
			if ring, _ := cycle.Through(j, (*job).derivesFrom); ring != nil {
				failCycle(ring)
			}
		}
	}
	for _, j := range jobs {
		j.measureDepth()
	}
}

func (j *job) derivesFrom() ([]*job, error) {
	if j.after == nil {
		return nil, nil
	}
	return []*job{j.after}, nil
}

func (j *job) measureDepth() int {
	if j.depth == 0 {
		j.depth = 1
		if j.after != nil {
			j.depth = j.after.measureDepth() + 1
		}
	}
	return j.depth
}

// failCycle also puts the jobs first, since a job that has failed waits for no other.
func failCycle(ring []*job) {
	names := make([]string, len(ring))
	for i, j := range ring {
		names[i] = j.name()
	}
	err := errors.New("the upstreams form a cycle: " + strings.Join(append(names, names[0]), " derives from "))
	for _, j := range ring {
		j.err, j.depth = err, 1
	}
}
