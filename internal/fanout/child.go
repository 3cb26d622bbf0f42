package fanout

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// child is a variant that a set wants.
type child struct {
	target string
	// labels are the target's.
	labels labels.Set
	entry  *entry
	wave   int
	spec   v1alpha1.PackageVariantSpec
	// branch names the upstream, in a set that has a rollout and names a branch without tracking it.
	branch string
	// variables are those of the target's expressions, in a set that has checks.
	variables map[string]any
}

func (c *child) failed(err error) *TargetError {
	failed := &TargetError{Target: c.target, Err: err, wave: c.wave}
	if c.spec.Downstream != nil {
		failed.downstream = *c.spec.Downstream
	}
	return failed
}

// variant returns the object to apply. It inherits no label or annotation from the set:
// one that Argo CD or Flux tracks by would get it pruned.
func (c *child) variant(set *v1alpha2.PackageVariantSet, name string) *v1alpha1.PackageVariant {
	variant := &v1alpha1.PackageVariant{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Namespace:   set.Namespace,
			Annotations: map[string]string{v1alpha2.TargetAnnotation: c.target},
		},
		Spec: *c.spec.DeepCopy(),
	}
	if c.spec.Suspend {
		variant.Annotations[v1alpha2.SuspendedAnnotation] = "true"
	}
	if set.UID != "" { // a set that is read from a file has none
		variant.Labels = map[string]string{v1alpha2.SetLabel: string(set.UID)}
		variant.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: v1alpha2.GroupVersion.String(), Kind: v1alpha2.Kind, Name: set.Name, UID: set.UID, Controller: new(true),
		}}
	}
	return variant
}

// Parent returns the UID of the set that a variant belongs to, or "".
// The owner reference decides; a variant that has no controller belongs to the set in its label.
func Parent(variant metav1.Object) types.UID {
	owner := metav1.GetControllerOfNoCopy(variant)
	switch {
	case owner == nil:
		return types.UID(variant.GetLabels()[v1alpha2.SetLabel])
	case owner.Kind == v1alpha2.Kind:
		return owner.UID
	}
	return ""
}

// SuspendedByPerson tells a child that a person suspended from one that its set did.
func SuspendedByPerson(variant *v1alpha1.PackageVariant) bool {
	return variant.Spec.Suspend && variant.Annotations[v1alpha2.SuspendedAnnotation] == ""
}

// upstreamFor returns the upstream that an existing child should have. One that was pinned to a commit of the set's branch stays so.
func (c *child) upstreamFor(variant *v1alpha1.PackageVariant, arrivals Arrivals) *v1alpha1.Upstream {
	if has := variant.Spec.Upstream; c.branch != "" && arrivals.Last().Branch == c.branch && has != nil && has.Commit != "" {
		return &v1alpha1.Upstream{Repo: c.spec.Upstream.Repo, Package: c.spec.Upstream.Package, Commit: has.Commit}
	}
	return c.spec.Upstream
}

func (c *child) hasMetadata(set *v1alpha2.PackageVariantSet, variant *v1alpha1.PackageVariant) bool {
	return variant.Annotations[v1alpha2.TargetAnnotation] == c.target &&
		(variant.Annotations[v1alpha2.SuspendedAnnotation] != "") == c.spec.Suspend &&
		variant.Labels[v1alpha2.SetLabel] == string(set.UID) && metav1.IsControlledBy(variant, set)
}
