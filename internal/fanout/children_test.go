package fanout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestNames(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct{ reason, pkg, want string }{
		{"63 characters are kept", x(54), "set-edge-" + x(54)},
		{"a longer name ends in its SHA-1, as with Porch's own controller", x(55), "set-edge-" + x(45) + "-bb7ba9de"},
		{"a nested package gets a valid name", "team/app", "set-edge-team-app"},
	} {
		f := newFleet(t, "targets: [{repositories: [{name: edge, packageNames: ["+c.pkg+"]}]}]", "edge")
		assert.Equal(t, []string{c.want}, f.step(), c.reason)
	}
}

func TestEveryNameIsValidAndDistinct(t *testing.T) {
	var packages []string
	for n := 40; n < 60; n++ {
		packages = append(packages, strings.Repeat("x", n)+"/app", strings.Repeat("x", n)+"-app")
	}
	f := newFleet(t, "targets: [{repositories: [{name: edge, packageNames: ["+strings.Join(packages, ",")+"]}]}]", "edge").settle()
	require.Len(t, f.children, len(packages))
	for name := range f.children {
		assert.Empty(t, validation.IsDNS1123Label(name), name)
	}
}

func TestNewcomerGetsTheSuffix(t *testing.T) {
	const old, newcomer = "{name: edge-a, packageNames: [b]}", "{name: edge, packageNames: [a-b]}"
	f := newFleet(t, "targets: [{repositories: ["+old+"]}]", "edge", "edge-a").settle()
	f.edit("targets: [{repositories: [" + newcomer + "," + old + "]}]")
	written := f.step()
	require.Len(t, written, 1)
	assert.Regexp(t, `^set-edge-a-b-[0-9a-f]{8}$`, written[0])
	assert.Equal(t, "edge-a", f.children["set-edge-a-b"].Spec.Downstream.Repo)

	delete(f.children, written[0])
	assert.Equal(t, written, f.step(), "the suffix is stable")
	f.edit("targets: [{repositories: [" + newcomer + "]}]")
	assert.Equal(t, written, f.settle().names(), "a child keeps its name when the plain one becomes free")
}

func TestVariantOfSomebodyElse(t *testing.T) {
	f := newFleet(t, "targets: [{repositories: [{name: edge}]}]", "edge")
	other := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "app"}}}
	f.others = map[string]*v1alpha1.PackageVariant{"set-edge-app": other}
	assert.Empty(t, f.step())
	require.ErrorContains(t, f.plan().Errors[0], "PackageVariant set-edge-app already writes this package")

	other.Spec.Downstream.Package = "another"
	assert.Regexp(t, `^set-edge-app-[0-9a-f]{8}$`, f.step()[0])
}

func TestWritesOnlyOnADifference(t *testing.T) {
	for _, c := range []struct {
		reason       string
		edit         func(*v1alpha1.PackageVariant)
		writes       int
		metadataOnly bool
	}{
		{"an empty map is no difference", func(v *v1alpha1.PackageVariant) { v.Spec.Labels = map[string]string{} }, 0, false},
		{"a person may suspend a child", func(v *v1alpha1.PackageVariant) { v.Spec.Suspend = true }, 0, false},
		{"a person may label a child", func(v *v1alpha1.PackageVariant) { v.Labels["mine"] = "yes" }, 0, false},
		{"a child that is being deleted is left to finish", func(v *v1alpha1.PackageVariant) {
			v.DeletionTimestamp, v.Spec.DeletionPolicy = new(metav1.Now()), v1alpha1.DeletionOrphan
		}, 0, false},
		{"any other edit of the spec is undone", func(v *v1alpha1.PackageVariant) { v.Spec.DeletionPolicy = v1alpha1.DeletionOrphan }, 1, false},
		{"the template's own suspension ends with it", func(v *v1alpha1.PackageVariant) {
			v.Spec.Suspend, v.Annotations[v1alpha2.SuspendedAnnotation] = true, "true"
		}, 1, false},
		{"a lost owner is put back", func(v *v1alpha1.PackageVariant) { v.OwnerReferences = nil }, 1, true},
	} {
		f := newFleet(t, "targets: [{repositories: [{name: edge}]}]", "edge").settle()
		c.edit(f.children["set-edge-app"])
		plan := f.plan()
		require.Equal(t, c.writes, len(plan.Writes)+len(plan.Upkeep), c.reason)
		assert.Equal(t, c.metadataOnly, len(plan.Upkeep) > 0, c.reason)
	}
}

func TestParent(t *testing.T) {
	labelled := map[string]string{v1alpha2.SetLabel: "by-label"}
	owner := func(kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{Kind: kind, UID: "by-owner", Controller: new(true)}}
	}
	assert.EqualValues(t, "by-owner", fanout.Parent(&metav1.ObjectMeta{Labels: labelled, OwnerReferences: owner(v1alpha2.Kind)}))
	assert.EqualValues(t, "by-label", fanout.Parent(&metav1.ObjectMeta{Labels: labelled}))
	assert.Empty(t, fanout.Parent(&metav1.ObjectMeta{Labels: labelled, OwnerReferences: owner("Tenant")}))
}
