package objects

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// resolve asks the cluster for the resource of a kind, and checks its scope against the key's.
func (r *Reader) resolve(ctx context.Context, key watchKey) (schema.GroupVersionResource, error) {
	var none schema.GroupVersionResource
	found, err := r.discover(ctx, key.kind)
	switch kind := key.kind.GroupKind(); {
	case err != nil:
		return none, fmt.Errorf("looking up %s: %w", kind, err)
	case found == nil:
		return none, fmt.Errorf("kind %s of %s is %w", kind.Kind, key.kind.GroupVersion(), ErrNotServed)
	case found.Namespaced && key.namespace == "":
		return none, errNamespaced
	case !found.Namespaced && key.namespace != "":
		return none, fmt.Errorf("reading the cluster-scoped kind %s is %w: add it to the controller's --cluster-scoped-kinds", kind, ErrNotAllowed)
	case !slices.Contains(found.Verbs, "watch"):
		return none, fmt.Errorf("reading %s is %w, because the cluster cannot watch that kind", kind, ErrNotAllowed)
	}
	return key.kind.GroupVersion().WithResource(found.Name), nil
}

func (r *Reader) discover(ctx context.Context, kind schema.GroupVersionKind) (*metav1.APIResource, error) {
	// The group and version come from users' files and become part of a URL.
	if len(validation.IsDNS1035Label(kind.Version)) > 0 || kind.Group != "" && len(validation.IsDNS1123Subdomain(kind.Group)) > 0 {
		return nil, nil
	}
	path := []string{"/apis", kind.Group, kind.Version}
	if kind.Group == "" {
		path = []string{"/api", kind.Version}
	}
	var list metav1.APIResourceList
	if err := r.discovery.RESTClient().Get().AbsPath(path...).Do(ctx).Into(&list); err != nil {
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		return nil, err
	}
	for i, resource := range list.APIResources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			return &list.APIResources[i], nil
		}
	}
	return nil, nil
}
