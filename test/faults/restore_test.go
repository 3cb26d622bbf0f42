package faults

import (
	"slices"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// registerAnew deletes a Repository and creates it again. Porch forgets its revisions' owners, labels and annotations.
func (w *world) registerAnew() {
	name := pick(w, repositories...)
	// On v1alpha2 Porch tries to remove the revisions of a Repository that is deleted from git.
	if w.migrated[name] || slices.Contains(w.toMigrate, name) || w.migratedAtStart {
		return
	}
	w.note("%s is registered anew", name)
	w.store.RemoveRepository(namespace, name)
	w.registrations[name]++
	w.oldHead = nil
	w.store.AddRepository(w.repository(name))
}

// loseCluster leaves only git. The subjects' manifests are applied again, with new UIDs and no status.
func (w *world) loseCluster(subjects ...*subject) {
	w.note("the cluster is lost")
	w.store.Settle()
	for _, name := range w.store.LoseCluster(namespace) {
		w.forgetEditsOf(name)
	}
	for _, name := range repositories {
		w.registrations[name]++
	}
	w.sync()
	w.store.Settle()
	w.oldHead = nil
	for _, r := range w.all() {
		if plan.IsScratch(r.Spec.PackageName) {
			w.lostScratch = append(w.lostScratch, r.Name)
		}
	}
	for _, w.subject = range subjects {
		lost := w.variant
		if w.variant, w.lagging = nil, nil; lost != nil && lost.DeletionTimestamp == nil {
			w.addVariant(&v1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: w.name, Generation: 1}, Spec: lost.Spec})
		}
	}
	w.restart()
}

// loseCluster has the set make its children again.
func (f *fleet) loseCluster() {
	f.set.UID += "-restored"
	f.history, f.set.Status = nil, v1alpha2.PackageVariantSetStatus{}
	for name, s := range f.subjects {
		if name != rivalName {
			s.variant, s.lagging = nil, nil
		}
	}
	f.focus(rivalName)
	f.world.loseCluster(f.subject)
}

// needsAdoption reports whether the variant asks for adoptExisting, which it may only for a package with no record of it.
func (w *world) needsAdoption() bool {
	if w.variant == nil {
		return false
	}
	if ready := meta.FindStatusCondition(w.variant.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != v1alpha1.ReasonDownstreamExists {
		return false
	}
	target := *w.variant.Spec.Downstream
	revisions := slices.DeleteFunc(w.all(), func(r porchapi.PackageRevision) bool { return targetOf(&r) != target })
	require.NotEqual(w, namespace+"/"+w.name, plan.Survey(w.variant, revisions).BuiltBy(), "the variant did not take its package back")
	require.NotEmpty(w, w.registrations, "the variant lost its package, though the cluster knows it")
	return true
}
