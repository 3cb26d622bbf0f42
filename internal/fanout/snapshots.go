package fanout

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Snapshot is a part of a release that never changes: its templates, or the data of one source.
type Snapshot struct {
	// Digest identifies Data. Both are empty for a source that is absent.
	Digest string
	Data   []byte
}

func snapshotOf(value any) Snapshot {
	data, _ := json.Marshal(value) // the API's types cannot fail to encode
	sum := sha256.Sum256(data)
	return Snapshot{hex.EncodeToString(sum[:10]), data}
}

// SnapshotOfSource keeps only what a variant takes from an object, which is nil if it is absent. No Secret is ever a source.
func SnapshotOfSource(ref v1alpha1.ObjectReference, object *unstructured.Unstructured) Snapshot {
	if object == nil {
		return Snapshot{}
	}
	kept := &unstructured.Unstructured{}
	kept.SetAPIVersion(ref.APIVersion)
	kept.SetKind(ref.Kind)
	kept.SetName(ref.Name)
	field := contentField(kept.GroupVersionKind().GroupKind())
	if content, found := object.Object[field]; found {
		kept.Object[field] = content
	}
	return snapshotOf(kept.Object)
}

// SourceOfSnapshot returns the object that a snapshot holds, and fails if that is another than ref.
func SourceOfSnapshot(ref v1alpha1.ObjectReference, data []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil || object.GetAPIVersion() != ref.APIVersion || object.GetKind() != ref.Kind || object.GetName() != ref.Name {
		return nil, fmt.Errorf("its snapshot does not hold %s %s", ref.Kind, ref.Name)
	}
	return object, nil
}

// Templates are what a set's children are made from, apart from its targets and its sources.
type Templates struct {
	// Spec has the upstream, the targets and the overrides.
	Spec v1alpha2.PackageVariantSetSpec `json:"spec"`
	// Upstream is the revision that Spec resolved to.
	Upstream *porch.PackageRevision `json:"upstream"`
}

func templatesOf(spec v1alpha2.PackageVariantSetSpec, upstream *porch.PackageRevision) Templates {
	kept := &porch.PackageRevision{ObjectMeta: metav1.ObjectMeta{Name: upstream.Name, Namespace: upstream.Namespace, Labels: upstream.Labels, Annotations: upstream.Annotations}}
	kept.Spec.WorkspaceName, kept.Spec.Revision, kept.Status.SelfLock = upstream.Spec.WorkspaceName, upstream.Spec.Revision, upstream.Status.SelfLock
	return Templates{v1alpha2.PackageVariantSetSpec{Upstream: spec.Upstream, Targets: spec.Targets, Overrides: spec.Overrides}, kept}
}

// TemplatesOfSnapshot reads the snapshot of a release's templates.
func TemplatesOfSnapshot(data []byte) (templates Templates, _ error) {
	if err := json.Unmarshal(data, &templates); err != nil || templates.Upstream == nil || templates.Spec.Upstream == nil {
		return templates, errors.New("the snapshot of a release's templates is damaged")
	}
	return templates, nil
}
