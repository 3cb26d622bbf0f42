package variantset

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/health"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// healthSource gives the checks of one plan what they read.
type healthSource struct {
	namespace    string
	revisions    *porch.Cache
	kinds        map[fanout.CheckedKind]checkedObjects
	publications func() (map[string][]porch.Publication, error)
	trails       *trails
	planAgain    func(after time.Duration)
	// unread says why kinds could not be read.
	unread []error
	// gitAddresses are those whose commits were asked for. "" stands for one that the cache does not know yet.
	gitAddresses sets.Set[string]
}

// lastChecks is what a plan's checks found, and which git repositories that rests on.
type lastChecks struct {
	*fanout.Readings
	gitAddresses sets.Set[string]
}

type checkedObjects struct {
	objects.Whole
	err error
}

// readHealth opens every checked kind, so that a missing right shows before anything waits for it.
func (p *pass) readHealth(ctx context.Context, from freshness) healthSource {
	source := healthSource{
		namespace: p.set.Namespace,
		revisions: p.Revisions,
		trails:    &p.memory.trails,
		planAgain: func(after time.Duration) {
			p.tracker.queue.AddAfter(reconcile.Request{NamespacedName: p.memory.key}, after)
		},
		gitAddresses: sets.New[string](),
		kinds:        map[fanout.CheckedKind]checkedObjects{},
		publications: sync.OnceValues(func() (map[string][]porch.Publication, error) {
			publications, err := p.Revisions.Publications(p.set.Namespace)
			p.recheck = p.recheck || err != nil // No event says that the cache has synced.
			return publications, err
		}),
	}
	p.memory.trails.forgetUnused()
	for i, kinds := range p.memory.compiled.KindsByCheck() {
		for _, kind := range kinds {
			if _, read := source.kinds[kind]; read {
				continue
			}
			whole, err := p.readWhole(ctx, kind.Namespace, kind.GroupVersionKind, from)
			if source.kinds[kind] = (checkedObjects{whole, err}); err != nil {
				source.unread = append(source.unread, fmt.Errorf("spec.rollout.checks[%d]: %w", i, listError{err}))
			}
		}
	}
	return source
}

// Object implements fanout.HealthSource.
func (s healthSource) Object(kind fanout.CheckedKind, name string) (*unstructured.Unstructured, error) {
	if err := s.kinds[kind].err; err != nil {
		return nil, err
	}
	return s.kinds[kind].Get(name)
}

// Trail implements fanout.HealthSource.
func (s healthSource) Trail(kind fanout.CheckedKind, name string, published *v1alpha1.PublishedRevision) *health.Trail {
	return s.trails.get(trailKey{kind, name, published.Name, published.Commit})
}

// Now implements fanout.HealthSource.
func (healthSource) Now() time.Time { return time.Now() }

// PlanAgainAt implements fanout.HealthSource.
func (s healthSource) PlanAgainAt(at time.Time) { s.planAgain(time.Until(at)) }

// OtherCommits implements fanout.HealthSource.
func (s healthSource) OtherCommits(downstream v1alpha1.Downstream, published *v1alpha1.PublishedRevision) (commits fanout.OtherCommits, err error) {
	key := porch.PackageKey{Namespace: s.namespace, Repo: downstream.Repo, Package: downstream.Package}
	address := s.revisions.GitAddress(key)
	s.gitAddresses.Insert(address)
	byAddress, err := s.publications()
	all := byAddress[address]
	var own porch.Publication
	if i := slices.IndexFunc(all, func(p porch.Publication) bool { return p.Name == published.Name }); i >= 0 {
		own = all[i]
	}
	for _, other := range all {
		switch {
		case other.Name == published.Name:
		case other.Package != key && other.Follows(own, published.Time.Time):
			commits.Later = append(commits.Later, other.Commit)
		case other.Package == key || own.Witnessed():
			commits.Earlier = append(commits.Earlier, other.Commit)
		case other.Highest:
			commits.Unordered = append(commits.Unordered, other.Commit)
		}
	}
	return commits, err
}
