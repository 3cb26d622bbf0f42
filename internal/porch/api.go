// Package porch is the store of package revisions, for the controller and the CLI alike.
// It is the only code that knows Porch's two APIs and their quirks.
package porch

import (
	"context"

	"k8s.io/apimachinery/pkg/watch"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// API is Porch's API as it is, quirks included. Store is what callers use.
// Updates carry the object as it was read, so that only the difference is sent.
type API interface {
	GetRevision(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error)
	// ListRevisions takes an empty field of the key to match everything.
	ListRevisions(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error)
	WatchRevisions(ctx context.Context, namespace string) (watch.Interface, error)
	CreateRevision(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error)
	UpdateRevision(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error)
	ApproveRevision(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error)
	DeleteRevision(ctx context.Context, namespace, name string) error
	GetResources(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error)
	UpdateResources(ctx context.Context, read, wanted *porchapi.PackageRevisionResources) (*porchapi.PackageRevisionResources, error)
}
