package porchdouble

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
)

// Filter selects revisions as Porch's field selectors do. An empty field selects everything.
type Filter struct {
	Namespace  string
	Repository string
	// Package "app" also selects "team/app".
	Package   string
	Workspace string
	Lifecycle porch.Lifecycle
	Revision  int64
}

func (f Filter) matches(rev *revision) bool {
	return (f.Package == "" || f.Package == rev.pkg || f.Package == path.Base(rev.pkg)) &&
		(f.Workspace == "" || f.Workspace == rev.workspace) &&
		(f.Lifecycle == "" || f.Lifecycle == rev.lifecycle) &&
		(f.Revision == 0 || f.Revision == rev.number)
}

// Get returns a revision.
func (s *Store) Get(ctx context.Context, namespace, name string) (*porch.PackageRevision, error) {
	return read(ctx, s, namespace, name, s.find, (*revision).object)
}

// GetResources returns a revision's files.
func (s *Store) GetResources(ctx context.Context, namespace, name string) (*porch.PackageRevisionResources, error) {
	return read(ctx, s, namespace, name, s.findFiles, (*revision).resources)
}

func read[T any](ctx context.Context, s *Store, namespace, name string, find finder, view func(*revision) *T) (*T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wait(ctx, s.namespaces[namespace][repositoryOf(name)])
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rev, err := find(namespace, name)
	if err != nil {
		return nil, err
	}
	return view(rev), nil
}

// List returns the selected revisions, sorted by namespace and name.
// It leaves out those of an unreachable repository, with no error.
func (s *Store) List(ctx context.Context, filter Filter) ([]porch.PackageRevision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wait(ctx, s.namespaces[filter.Namespace][filter.Repository])
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.down {
		return nil, errDown()
	}
	return s.list(filter), nil
}

// list is List for a caller that holds s.mu.
func (s *Store) list(filter Filter) []porch.PackageRevision {
	var found []*revision
	for _, repositories := range oneOrAll(s.namespaces, filter.Namespace) {
		for _, repo := range oneOrAll(repositories, filter.Repository) {
			found = append(found, repo.selected(filter)...)
		}
	}
	slices.SortFunc(found, byName)
	objects := make([]porch.PackageRevision, len(found))
	for i, rev := range found {
		objects[i] = *rev.object()
	}
	return objects
}

func (r *repository) selected(filter Filter) []*revision {
	if !r.registered || r.unreachable || r.migrated {
		return nil
	}
	var candidates []*revision
	if filter.Package == "" {
		candidates = slices.Collect(maps.Values(r.revisions))
	} else {
		candidates = slices.Clone(r.bySegment[path.Base(filter.Package)])
	}
	return slices.DeleteFunc(candidates, func(rev *revision) bool { return !filter.matches(rev) })
}

// oneOrAll returns the value under key, or every value for the empty key.
func oneOrAll[V any](values map[string]V, key string) []V {
	if key == "" {
		return slices.Collect(maps.Values(values))
	}
	if value, ok := values[key]; ok {
		return []V{value}
	}
	return nil
}
