package variantset

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/pkg/fanout"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// healthSource gives the checks of one plan what they read.
type healthSource struct {
	kinds        map[fanout.CheckedKind]checkedObjects
	publications func() (map[string][]porch.Publication, error)
}

type checkedObjects struct {
	objects.Whole
	err error
}

// readHealth opens every checked kind, so that a missing right shows before anything waits for it.
func (p *pass) readHealth(ctx context.Context, from freshness) healthSource {
	source := healthSource{
		kinds:        map[fanout.CheckedKind]checkedObjects{},
		publications: sync.OnceValues(func() (map[string][]porch.Publication, error) { return p.Revisions.Publications(p.set.Namespace) }),
	}
	p.unreadChecks = nil
	for i, kind := range p.memory.compiled.CheckedKinds() {
		if _, read := source.kinds[kind]; read {
			continue
		}
		whole, err := p.readWhole(ctx, kind.Namespace, kind.GroupVersionKind, from)
		if source.kinds[kind] = (checkedObjects{whole, err}); err != nil {
			p.unreadChecks = append(p.unreadChecks, fmt.Errorf("spec.rollout.checks[%d]: %w", i, listError{err}))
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

// CommitsAfter implements fanout.HealthSource.
func (s healthSource) CommitsAfter(downstream v1alpha1.Downstream, published *v1alpha1.PublishedRevision) (later, unordered []string, err error) {
	byRepository, err := s.publications()
	all := byRepository[downstream.Repo]
	var own porch.Publication
	if i := slices.IndexFunc(all, func(p porch.Publication) bool { return p.Name == published.Name }); i >= 0 {
		own = all[i]
	}
	for _, other := range all {
		switch {
		case other.Package == downstream.Package:
		case other.Follows(own, published.Time.Time):
			later = append(later, other.Commit)
		case !own.Witnessed():
			unordered = append(unordered, other.Commit)
		}
	}
	return later, unordered, err
}
