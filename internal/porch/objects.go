package porch

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

var errNotServed = fmt.Errorf("%w: it has the annotation %s, but the cluster does not serve %s", ErrMigrating, porchapi.MigrationAnnotation, porchapi.ObjectGroupVersion)

// isNotServed tells the 404 of a cluster without the CRD from that of an object.
func isNotServed(err error) bool { return apierrors.IsNotFound(err) && classOf(err) == nil }

func (s *Store) getObject(ctx context.Context, repository *porchapi.Repository, name string) (*porchapi.PackageRevision, error) {
	object, err := s.objects.GetObject(ctx, repository.Namespace, name)
	switch {
	case err == nil:
		return revisionOf(object, repository), nil
	case isNotServed(err):
		return nil, errNotServed
	case apierrors.IsNotFound(err):
		if err := s.checkNoFiles(ctx, repository.Namespace, name); err != nil {
			return nil, err
		}
	}
	return nil, err
}

// checkNoFiles fails if a revision that has no object has files. They stay readable while its repository migrates.
func (s *Store) checkNoFiles(ctx context.Context, namespace, name string) error {
	_, err := s.api.GetResources(ctx, namespace, name)
	switch class := classOf(err); {
	case err == nil:
		return fmt.Errorf("%w: Porch has the files of %s, and shows it on v1alpha2 only after the Repository's next sync; spec.sync.runOnceAt starts one", ErrMigrating, name)
	case errors.Is(class, ErrNotFound), errors.Is(class, ErrNoRepository):
		return nil
	}
	return err
}

// listObjects leaves out the objects that remain of a repository which is no longer on v1alpha2.
func (s *Store) listObjects(ctx context.Context, key PackageKey, repositories map[PackageKey]*porchapi.Repository) ([]porchapi.PackageRevision, error) {
	objects, err := s.objects.ListObjects(ctx, key)
	switch {
	case isNotServed(err) && key.Repo == "":
		return nil, nil
	case isNotServed(err):
		return nil, errNotServed
	}
	var revisions []porchapi.PackageRevision
	for i := range objects {
		if repository := repositories[PackageKey{Namespace: objects[i].Namespace, Repo: objects[i].Spec.Repository}]; repository != nil {
			revisions = append(revisions, *revisionOf(&objects[i], repository))
		}
	}
	return revisions, err
}

// Abandoned returns the v1alpha2 objects that remain of a package whose Repository is gone.
func (s *Store) Abandoned(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error) {
	if s.objects == nil {
		return nil, nil
	}
	objects, err := s.objects.ListObjects(ctx, key)
	if isNotServed(err) {
		return nil, nil
	}
	revisions := make([]porchapi.PackageRevision, len(objects))
	for i := range objects {
		revisions[i] = *revisionOf(&objects[i], nil)
	}
	return revisions, errorWhile("listing", "package revisions", err)
}

// createObject looks for the files first. Porch would put the new ones over those of a revision that it has no object for yet.
func (s *Store) createObject(ctx context.Context, repository *porchapi.Repository, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	object := newObject(draft, repository)
	if err := s.checkNoFiles(ctx, object.Namespace, object.Name); errors.Is(err, ErrMigrating) {
		if _, err := s.getObject(ctx, repository, object.Name); err != nil {
			return nil, err
		}
		return nil, ErrConflict
	} else if err != nil {
		return nil, err
	}
	created, err := s.objects.CreateObject(ctx, object)
	if isNotServed(err) {
		return nil, errNotServed
	}
	if err != nil {
		return nil, err
	}
	return revisionOf(created, repository), nil
}

func (s *Store) updateObject(ctx context.Context, repository *porchapi.Repository, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	// Porch skips a stage that it has not acted on, and a Draft that so becomes Published never reaches git.
	if read.Spec.Lifecycle == porchapi.Proposed && wanted.Spec.Lifecycle == porchapi.Published && read.Busy() {
		return nil, ErrConflict
	}
	var object *porchapi.RevisionObject
	var err error
	if hasObject(read) {
		var patch []byte
		if patch, err = objectPatch(read, wanted); err == nil {
			object, err = s.objects.PatchObject(ctx, read.Namespace, read.Name, patch)
		}
	} else {
		// With no source, it is the object that Porch's next sync would make for the branch head.
		head := newObject(wanted, repository)
		head.ResourceVersion, head.Spec.Source, head.Spec.PackageMetadata, head.Spec.Lifecycle = "", nil, nil, wanted.Spec.Lifecycle
		object, err = s.objects.CreateObject(ctx, head)
	}
	if err != nil {
		return nil, failedTestAsConflict(err)
	}
	return revisionOf(object, repository), nil
}

// checkSameAPI fails if a revision's repository has migrated since the revision was read.
func checkSameAPI(read *porchapi.PackageRevision, repository *porchapi.Repository) error {
	if repository != nil && repository.OnV1Alpha2() != (read.Status.Async != nil) {
		return fmt.Errorf("its repository has moved to another API: %w", ErrConflict)
	}
	return nil
}
