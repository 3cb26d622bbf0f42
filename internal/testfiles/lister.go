package testfiles

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Lister lists objects of any kinds. One with no namespace is in every namespace.
func Lister(namespace string, objects []metav1.PartialObjectMetadata) func(schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
	return func(kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
		var found []metav1.PartialObjectMetadata
		for _, object := range objects {
			if object.GroupVersionKind().GroupKind() == kind.GroupKind() && (object.Namespace == "" || object.Namespace == namespace) {
				found = append(found, object)
			}
		}
		return found, nil
	}
}
