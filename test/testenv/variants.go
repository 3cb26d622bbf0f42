package testenv

import (
	"cmp"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// CreateVariant creates a variant. Unless spec says otherwise, it derives the Space's package from v1 of bp/app.
func (s *Space) CreateVariant(name string, spec v1alpha1.PackageVariantSpec) *v1alpha1.PackageVariant {
	spec.Upstream = cmp.Or(spec.Upstream, &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"})
	spec.Downstream = cmp.Or(spec.Downstream, &v1alpha1.Downstream{Repo: s.repo, Package: s.pkg})
	variant := &v1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: *spec.DeepCopy()}
	s.Create(variant)
	return variant
}

// Variant returns the named variant.
func (s *Space) Variant(name string) *v1alpha1.PackageVariant {
	variant := &v1alpha1.PackageVariant{}
	s.Get(name, variant)
	return variant
}

// Variants returns the sorted names of the namespace's variants, or nil for none.
func (s *Space) Variants() []string {
	var list v1alpha1.PackageVariantList
	require.NoError(s, s.Client.List(s.Context(), &list))
	var names []string
	for _, variant := range list.Items {
		names = append(names, variant.Name)
	}
	slices.Sort(names)
	return names
}

// Change edits a variant's spec.
func (s *Space) Change(name string, edit func(*v1alpha1.PackageVariantSpec)) {
	s.patchVariant(name, func(variant *v1alpha1.PackageVariant) { edit(&variant.Spec) })
}

func (s *Space) patchVariant(name string, edit func(*v1alpha1.PackageVariant)) {
	variant := s.Variant(name)
	patch := client.MergeFrom(variant.DeepCopy())
	edit(variant)
	require.NoError(s, s.Client.Patch(s.Context(), variant, patch))
}

// Await waits until a variant's condition, for its current spec, has a status and a reason.
// The empty reason stands for any.
func (s *Space) Await(name, conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	var found metav1.Condition
	s.Eventually(func(s *Space) {
		variant := s.Variant(name)
		c := meta.FindStatusCondition(variant.Status.Conditions, conditionType)
		require.True(s, c != nil && c.ObservedGeneration == variant.Generation && c.Status == status && (reason == "" || c.Reason == reason),
			"want %s=%s %s on generation %d of %s, which has %+v", conditionType, status, reason, variant.Generation, name, variant.Status.Conditions)
		found = *c
	})
	return found
}

// Ready waits until a variant is Ready for its current spec.
func (s *Space) Ready(name string) {
	s.Await(name, v1alpha1.ConditionReady, metav1.ConditionTrue, "")
}

// NotReady waits until a variant is not Ready for a reason, and returns the message.
func (s *Space) NotReady(name, reason string) string {
	return s.Await(name, v1alpha1.ConditionReady, metav1.ConditionFalse, reason).Message
}

// Stalled waits until a variant is Stalled for a reason, and returns the message.
func (s *Space) Stalled(name, reason string) string {
	return s.Await(name, v1alpha1.ConditionStalled, metav1.ConditionTrue, reason).Message
}

// Ship waits until a variant is Ready, and approves the Newest revision.
func (s *Space) Ship(name string) {
	s.Ready(name)
	s.Approve(s.Newest().Name)
}

// Recheck asks for a full check of a variant, and waits until it is done.
func (s *Space) Recheck(name string) {
	now := time.Now().Format(time.RFC3339Nano)
	s.patchVariant(name, func(variant *v1alpha1.PackageVariant) {
		metav1.SetMetaDataAnnotation(&variant.ObjectMeta, v1alpha1.RequestedAtAnnotation, now)
	})
	Expect(s, now, func(s *Space) string { return s.Variant(name).Status.LastHandledReconcileAt })
}

// Still asserts that further checks of a variant leave every revision of the package as it is.
func (s *Space) Still(name string) {
	revisions := func() []porch.PackageRevision {
		all := s.Revisions()
		for i := range all {
			// Porch's controller goes on writing an object for a while after it has done its work.
			all[i].Status.Async = nil
			delete(all[i].Labels, porch.ObjectLatestLabel)
		}
		return all
	}
	before := revisions()
	s.Recheck(name)
	s.Recheck(name)
	assert.Equal(s, before, revisions(), "the package is rewritten though nothing changed")
}
