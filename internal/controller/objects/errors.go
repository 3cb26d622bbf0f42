package objects

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AggregationLabel adds the rules of a ClusterRole that has it, as "true", to the controller's.
const AggregationLabel = "config.porch.kpt.dev/aggregate-to-pkgvar"

var (
	// ErrNotAllowed is wrapped by the error for a kind or namespace that the controller refuses to read.
	ErrNotAllowed = errors.New("not allowed")
	// ErrNotServed is wrapped by the error for a list of a kind that the cluster does not have.
	ErrNotServed = errors.New("not served by the cluster")

	errNamespaced = errors.New("the kind is namespaced")
)

// ForbiddenError says that RBAC does not let the controller read a kind.
type ForbiddenError struct {
	// Resource is what the missing rule must name.
	Resource schema.GroupResource
}

// Error gives the rule to add.
func (e *ForbiddenError) Error() string {
	return fmt.Sprintf(`the controller may not read %s: create a ClusterRole with the label %s: "true" `+
		`and the rule {apiGroups: [%q], resources: [%q], verbs: ["get", "list", "watch"]}`,
		e.Resource, AggregationLabel, e.Resource.Group, e.Resource.Resource)
}

func checkKind(kind schema.GroupKind) error {
	if kind == (schema.GroupKind{Kind: "Secret"}) {
		return fmt.Errorf("reading Secrets is %w, by any flag, because packages are stored in git: "+
			"put a reference to the Secret in the package instead", ErrNotAllowed)
	}
	return nil
}

func readError(resource schema.GroupVersionResource, err error) error {
	if apierrors.IsForbidden(err) {
		return &ForbiddenError{Resource: resource.GroupResource()}
	}
	return fmt.Errorf("reading %s: %w", resource.GroupResource(), err)
}
