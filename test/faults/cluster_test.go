package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// cluster is Kubernetes as the controller sees it.
type cluster struct{ *world }

func (c cluster) Variant(context.Context, types.NamespacedName) (*v1alpha1.PackageVariant, error) {
	c.served = c.variant.DeepCopy()
	if c.lagging != nil && c.chance(30) {
		c.served = c.lagging
	} else {
		c.lagging = nil
	}
	return c.served.DeepCopy(), nil
}

func (c cluster) SetFinalizer(_ context.Context, read *v1alpha1.PackageVariant, present bool) error {
	return c.perform("finalizer", func() error {
		if c.variant == nil || c.variant.UID != read.UID || c.variant.Generation != read.Generation {
			return errors.New("the variant has changed")
		}
		c.variant.Finalizers, c.lagging = []string{v1alpha1.Finalizer}, nil
		if !present {
			c.removeVariant()
		}
		return nil
	})
}

func (c cluster) SetStatus(_ context.Context, read *v1alpha1.PackageVariant, status *v1alpha1.PackageVariantStatus) error {
	return c.perform("status "+status.Conditions[0].Reason+" "+status.Conditions[0].Message, func() error {
		if c.variant != nil && c.variant.UID == read.UID {
			c.variant.Status, c.lagging = *status.DeepCopy(), nil
		}
		return nil
	})
}

func (c cluster) Event(_ *v1alpha1.PackageVariant, _, reason, message string) {
	c.note("event %s: %s", reason, message)
}

// surroundings has no variant that tracks its upstream.
type surroundings struct{ *world }

func (s surroundings) Terminating(context.Context, string) (bool, error) {
	return answer(s.world, "get namespace", func() (bool, error) { return s.terminating, nil })
}

func (surroundings) Writers(context.Context, string, v1alpha1.Downstream) ([]v1alpha1.PackageVariant, error) {
	return nil, nil
}

func (surroundings) Claimants(context.Context, *porchapi.Repository, string) ([]plan.Claimant, error) {
	return nil, nil
}

func (surroundings) Tracks(context.Context, *v1alpha1.PackageVariant) (bool, error) {
	return false, nil
}

// objects serves the one injected ConfigMap.
type objects struct{ *world }

func (o objects) Version(context.Context, string, v1alpha1.ObjectReference) (string, error) {
	return fmt.Sprint(o.source), nil
}

func (o objects) Get(_ context.Context, _ string, ref v1alpha1.ObjectReference) (*unstructured.Unstructured, error) {
	return answer(o.world, "get source", func() (*unstructured.Unstructured, error) { return o.sourceObject(ref), nil })
}

func (w *world) sourceObject(ref v1alpha1.ObjectReference) *unstructured.Unstructured {
	source := &unstructured.Unstructured{}
	require.NoError(w, source.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q},"data":{"url":"s%d"}}`, ref.Name, w.source)))
	return source
}

// Load serves the set's snapshots.
func (o objects) Load(_ context.Context, _ string, _ types.UID, digest string) ([]byte, error) {
	return answer(o.world, "get snapshot", func() ([]byte, error) { return o.snapshots[digest], nil })
}

func (w *world) addVariant(variant *v1alpha1.PackageVariant) {
	w.lives++
	w.variant = variant
	variant.UID, variant.Status.ObservedGeneration = types.UID(fmt.Sprint("uid-", w.lives)), -1
}

func (w *world) createVariant(targets ...v1alpha1.Downstream) {
	w.addVariant(&v1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: w.name}})
	w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
		spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1)}
		spec.Downstream = new(pick(w, targets...))
		spec.DeletionPolicy = pick(w, v1alpha1.DeletionDelete, v1alpha1.DeletionOrphan)
		spec.ApprovalPolicy = pick(w, v1alpha1.ApprovalManual, v1alpha1.ApprovalPropose, v1alpha1.ApprovalPublish)
		spec.Labels = map[string]string{"team": "red"}
		spec.Injectors = []v1alpha1.Injector{{Name: "site"}}
		if w.version > porchdouble.V157 && w.random.IntN(3) == 0 {
			spec.Annotations = map[string]string{porchapi.PushOnRenderFailureAnnotation: "true"}
		}
		if w.lives > 1 {
			spec.AdoptionPolicy = v1alpha1.AdoptExisting
		}
		w.setChanges(spec, false)
	})
	w.lagging = nil
}

// setChanges puts one new value in both the pipeline and the context, so that half a write would show.
func (w *world) setChanges(spec *v1alpha1.PackageVariantSpec, broken bool) {
	w.counter++
	w.undone = *spec
	values := map[string]string{"change": fmt.Sprint("c", w.counter)}
	function := v1alpha1.Function{Image: "example.com/fn:v1", ConfigMap: values}
	if broken {
		function.Image = brokenImage
	}
	spec.Pipeline = &v1alpha1.Pipeline{Mutators: []v1alpha1.Function{function}}
	spec.PackageContext = &v1alpha1.PackageContext{Data: values}
	if w.undone.Pipeline == nil {
		w.undone = *spec
	}
}

func (w *world) editSpec(edit func(*v1alpha1.PackageVariantSpec)) {
	w.lagging = w.variant.DeepCopy()
	edit(&w.variant.Spec)
	w.variant.Generation++
	spec := w.variant.Spec
	w.note("spec %s: %v from %s, %v, %s, %s, suspend %t", w.variant.UID, *spec.Downstream, spec.Upstream.Revision.Text,
		spec.Pipeline.Mutators[0], spec.ApprovalPolicy, spec.DeletionPolicy, spec.Suspend)
}

func (w *world) changeVariant() {
	if w.variant == nil {
		w.createVariant(targets...)
		return
	}
	switch roll := w.random.IntN(100); {
	case roll < 10:
		w.source++
	case roll < 18:
		w.deleteVariant()
	default:
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			switch spec.Suspend = false; {
			case roll < 22:
				stores := spec.Annotations[porchapi.PushOnRenderFailureAnnotation]
				spec.Annotations = pick(w, nil, map[string]string{"review": "by-machine"}, map[string]string{"review": "by-hand"})
				// Without it, v1alpha1 refuses every update of a draft whose stored files fail.
				if stores != "" {
					spec.Annotations = labels.Merge(spec.Annotations, labels.Set{porchapi.PushOnRenderFailureAnnotation: stores})
				}
			case roll < 32:
				spec.Pipeline, spec.PackageContext = w.undone.Pipeline, w.undone.PackageContext
			case roll < 55:
				w.setChanges(spec, w.chance(30))
			case roll < 72:
				spec.Upstream.Revision = v1alpha1.RevisionNumber(1 + w.random.Int64N(upstreamRevisions))
			case roll < 87:
				spec.Downstream = new(pick(w, targets...))
			case roll < 96:
				spec.ApprovalPolicy = pick(w, v1alpha1.ApprovalManual, v1alpha1.ApprovalPropose, v1alpha1.ApprovalPublish)
			default:
				spec.Suspend = true
			}
		})
	}
}

func (w *world) deleteVariant() {
	w.note("delete the variant")
	if len(w.variant.Finalizers) == 0 {
		w.removeVariant()
		return
	}
	w.editSpec(func(*v1alpha1.PackageVariantSpec) {})
	w.variant.DeletionTimestamp = new(metav1.Now())
	if w.random.IntN(2) == 0 {
		w.note("it is deleted in the foreground")
		w.variant.Finalizers = append(w.variant.Finalizers, metav1.FinalizerDeleteDependents)
		w.collectGarbage()
	}
}

// collectGarbage does not wait for the controller, as in a foreground deletion. Porch's webhook
// is all that protects a published revision that a variant with the policy delete has adopted.
func (w *world) collectGarbage() {
	if w.variant.Spec.DeletionPolicy == v1alpha1.DeletionOrphan && meta.IsStatusConditionTrue(w.variant.Status.Conditions, v1alpha1.ConditionReady) {
		for _, r := range w.revisions(*w.variant.Spec.Downstream) {
			require.True(w, !plan.OwnedBy(&r, w.variant.UID) || plan.Anchored(&r), "%s depends on the webhook", r.Name)
		}
	}
	destroyed := slices.DeleteFunc(w.store.CollectGarbage(w.variant.UID), func(name string) bool { return strings.Contains(name, ".pkgvar-render-") })
	require.Empty(w, destroyed, "the garbage collector destroyed revisions")
}

func (w *world) removeVariant() {
	for _, r := range w.all() {
		require.False(w, plan.OwnedBy(&r, w.variant.UID) && !plan.IsScratch(r.Spec.PackageName), "the variant went while %s still named it as owner", r.Name)
	}
	w.collectGarbage()
	w.variant, w.lagging = nil, nil
}
