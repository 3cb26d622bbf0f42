package porchdouble

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const (
	revisionsResource = "packagerevisions"
	filesResource     = "packagerevisionresources"
	revisionKind      = "PackageRevision"
	filesKind         = "PackageRevisionResources"
)

// errFunctionFailure is all that Porch says of a failed function.
var errFunctionFailure = errors.New("fn.render: pkg /:\n\tpkg.render:\n\tpipeline.run: error: function failure")

func groupResource(resource string) schema.GroupResource {
	return porch.GroupVersion.WithResource(resource).GroupResource()
}

func internalError(format string, args ...any) error {
	return apierrors.NewInternalError(fmt.Errorf(format, args...))
}

func errDown() error {
	return apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
}

func errNoRepository(name string) error {
	return apierrors.NewNotFound(v1alpha1.GroupVersion.WithResource("repositories").GroupResource(), name)
}

func errNoRevision(name string) error {
	return apierrors.NewNotFound(groupResource(revisionsResource), name)
}

func errBusy(name string) error {
	return apierrors.NewConflict(groupResource(revisionsResource), name,
		errors.New("another request is already in progress on the package revision"))
}

func errInvalid(name string, mistakes ...*field.Error) error {
	return apierrors.NewInvalid(porch.GroupVersion.WithKind(revisionKind).GroupKind(), name, mistakes)
}

// errRender is the answer to an update whose render failed. A create gives the bare cause.
func errRender(cause error) error {
	return internalError("Error rendering package in kpt function pipeline. Package NOT pushed to remote. "+
		"Fix locally (until 'kpt fn render' succeeds) and retry. Details: %w", cause)
}

// checkVersion reports a stale resourceVersion as Porch does: a conflict wrapped in a 500.
func checkVersion(resource string, rev *revision, sent string) error {
	switch sent {
	case rev.version():
		return nil
	case "":
		return internalError("resourceVersion must be specified for an update")
	}
	return apierrors.NewInternalError(apierrors.NewConflict(groupResource(resource), rev.name,
		errors.New("the object has been modified; please apply your changes to the latest version and try again")))
}
