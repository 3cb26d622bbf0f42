package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/manifests"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/localrepo"
	"github.com/pkgvar/pkgvar/pkg/plan"
	porchclient "github.com/pkgvar/pkgvar/pkg/porch"
)

// Preview reports what the controller would do to the packages in a cluster if the inputs were
// applied in namespace. It only reads.
func Preview(ctx context.Context, inputs *manifests.Inputs, config *rest.Config, namespace string, options Options) error {
	if err := checkInputs(inputs); err != nil {
		return err
	}
	inputs.SetNamespace(namespace)
	live, err := connect(ctx, config, inputs)
	if err != nil {
		return err
	}
	c := &cluster{live}
	r := &runner{Options: options, store: c}
	variants, mistakes := r.expand(ctx, inputs, manifests.Surroundings{List: live.lister(ctx)})
	for _, variant := range variants {
		c.matchChild(variant)
	}
	jobs := r.plan(ctx, variants, live.sources(ctx))
	r.run(ctx, jobs)
	if !hasMistakes(jobs, mistakes) && ctx.Err() == nil {
		c.reportRemovals(ctx, r, jobs)
	}
	return ctx.Err()
}

// cluster is the store of a live Porch.
type cluster struct{ *live }

// matchChild gives a set's child the name and the suspension that it has in the cluster.
func (c *cluster) matchChild(child *manifests.Variant) {
	if child.Set == nil {
		return
	}
	for _, existing := range c.namespaces[child.Namespace].writers[*child.Spec.Downstream] {
		if setOf(existing) == child.Set.Name {
			child.Name = existing.Name
			child.Spec.Suspend = child.Spec.Suspend || suspendedByPerson(existing)
		}
	}
}

func (c *cluster) repository(at packageRef) (*porch.Repository, error) {
	repo := c.namespaces[at.Namespace].repositories[at.Repo]
	if repo == nil {
		if repo = c.inputs.Repository(at.Namespace, at.Repo); repo == nil {
			return nil, fmt.Errorf("there is no Repository %q in the namespace %s", at.Repo, at.Namespace)
		}
		return repo, nil
	}
	// Porch lists no revisions of a repository that it cannot reach, and gives no error.
	if ready := meta.FindStatusCondition(repo.Status.Conditions, "Ready"); ready != nil && ready.Status == metav1.ConditionFalse && ready.Reason != "Reconciling" {
		return nil, fmt.Errorf("the Repository %q is not ready: %s", at.Repo, ready.Message)
	}
	return repo, nil
}

func (c *cluster) locate(_ context.Context, at packageRef) (string, error) {
	_, err := c.repository(at)
	return c.pathOf(at), err
}

func (c *cluster) pathOf(at packageRef) string {
	if len(c.namespaces) > 1 {
		return at.Namespace + ":" + at.String()
	}
	return at.String()
}

func (c *cluster) revisions(_ context.Context, at packageRef) ([]porch.PackageRevision, error) {
	return slices.Clone(c.namespaces[at.Namespace].revisions[at]), nil
}

func (c *cluster) read(ctx context.Context, at packageRef, revision *porch.PackageRevision) (*localrepo.Package, error) {
	resources, err := c.porch.Read(ctx, at.Namespace, revision.Name)
	if err != nil {
		return nil, err
	}
	return &localrepo.Package{Files: resources.Spec.Resources}, nil
}

func (c *cluster) readBase(ctx context.Context, j *job, lock kptfile.Lock) (*localrepo.Package, error) {
	for at, revisions := range c.namespaces[j.variant.Namespace].revisions {
		for i := range revisions {
			if self := revisions[i].Status.SelfLock; self != nil && self.Git != nil && lock.Same(kptfile.Lock(*self.Git)) {
				return c.read(ctx, at, &revisions[i])
			}
		}
	}
	return nil, fmt.Errorf("no revision in the cluster has the commit %.12s", lock.Commit)
}

func (c *cluster) open(ctx context.Context, j *job) (*target, error) {
	at := j.downstreamRef()
	repo, err := c.repository(at)
	if err != nil {
		return nil, err
	}
	t := &target{deployment: repo.Spec.Deployment}
	revisions := c.namespaces[at.Namespace].revisions[at]
	adopts := j.variant.Spec.AdoptionPolicy == v1alpha1.AdoptExisting
	start, owned := startingPoint(revisions, j.name())
	switch {
	case start == nil:
		return t, c.confirmAbsent(ctx, at)
	case !owned && ownerOf(start) != "":
		return nil, fmt.Errorf("the package belongs to the variant %s", ownerOf(start))
	case !owned && !adopts:
		return nil, fmt.Errorf("the package exists and the variant did not make it; %s", adoptAdvice)
	}
	t.current, err = c.read(ctx, at, start)
	return t, err
}

// confirmAbsent asks by name, because a list leaves out a repository that Porch cannot reach.
func (c *cluster) confirmAbsent(ctx context.Context, at packageRef) error {
	_, err := c.porch.Get(ctx, at.Namespace, plan.RevisionName(at.Repo, at.Package, firstWorkspace))
	switch {
	case err == nil:
		return errors.New("the package was created just now; try again")
	case errors.Is(err, porchclient.ErrNotFound), errors.Is(err, porchclient.ErrNoRepository):
		return nil
	}
	return err
}

// startingPoint returns the revision that a variant would change, and whether the package is its own:
// its open revision, else the highest published one, else somebody's draft.
func startingPoint(revisions []porch.PackageRevision, variant string) (start *porch.PackageRevision, owned bool) {
	rank := func(r *porch.PackageRevision) int64 {
		if !plan.IsPublished(r) && ownerOf(r) == variant {
			return math.MaxInt64
		}
		return r.Spec.Revision
	}
	for i := range revisions {
		revision := &revisions[i]
		owned = owned || ownerOf(revision) == variant
		if revision.Spec.Revision != porch.BranchHead && (start == nil || rank(revision) > rank(start)) {
			start = revision
		}
	}
	return start, owned
}

// finish hides differences of formatting, which Porch would not keep.
func (c *cluster) finish(_ *job, t *target, wanted *draft) (before, after *localrepo.Package, err error) {
	after = &localrepo.Package{Files: wanted.files.Clone()}
	if t.current == nil {
		return nil, after, nil
	}
	for _, path := range t.current.ChangedPaths(after) {
		if text, existed := t.current.Files[path]; existed && krm.Equal(only(t.current.Files, path), only(after.Files, path)) {
			after.Files[path] = text
		}
	}
	if len(t.current.ChangedPaths(after)) == 0 {
		wanted.action = Unchanged
	}
	return t.current, after, nil
}

// reportRemovals reports the packages that their variant or set would leave.
func (c *cluster) reportRemovals(ctx context.Context, r *runner, jobs []*job) {
	want := wantedBy(jobs, c.inputs.Sets)
	given := map[string]bool{}
	for _, j := range jobs {
		given[manifests.ID(j.variant)] = true
	}
	for _, namespace := range slices.Sorted(maps.Keys(c.namespaces)) {
		for _, variant := range c.namespaces[namespace].variants {
			at := packageRef{Namespace: namespace, Repo: variant.Spec.Downstream.Repo, Package: variant.Spec.Downstream.Package}
			id, path := manifests.ID(variant), c.pathOf(at)
			setHolds, setGiven := want.sets[namespace+"/"+setOf(variant)]
			spared := want.paths[placeKey(path)] || want.variants[id] || setHolds || variant.Spec.Suspend || variant.Spec.DeletionPolicy == v1alpha1.DeletionOrphan
			start, owned := startingPoint(c.namespaces[namespace].revisions[at], variant.Name)
			if spared || !owned || start == nil || (!given[id] && !setGiven) {
				continue
			}
			result := Result{Target: path, Variant: id, Action: Removed}
			current, err := c.read(ctx, at, start)
			if result.Diff = compare(current, nil); err != nil {
				result = result.failed(err)
			}
			r.total++
			r.Report(result, r.total)
		}
	}
}
