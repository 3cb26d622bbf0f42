package faults

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// onTheDatabaseCache runs a test on each API, with a package that has been published once.
func onTheDatabaseCache(t *testing.T, test func(w *world, target v1alpha1.Downstream)) {
	for name, on := range map[string]setting{
		"v1alpha1": {version: porchdouble.June2026, databaseCache: true},
		"v1alpha2": {version: porchdouble.August2026, onV1Alpha2: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorldOn(t, 0, on)
				w.faulty = false
				w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
					spec.ApprovalPolicy, spec.Annotations = v1alpha1.ApprovalPublish, nil
				})
				w.reconcile()
				test(w, *w.variant.Spec.Downstream)
			})
		})
	}
}

func (w *world) pushKey(target v1alpha1.Downstream, path, key string) {
	require.NoError(w, w.store.PushToBranch(namespace, target.Repo, target.Package, func(files krm.Files) { files[path] = withKey(files[path], key) }))
	require.NotContains(w, w.files(headOf(target))[path], key, "Porch shows the push")
}

func (w *world) changeSpec(policy v1alpha1.ApprovalPolicy) {
	w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.ApprovalPolicy = policy; w.setChanges(spec, false) })
	w.reconcile()
}

func TestAPushThatPorchHidesIsMergedBeforePublishing(t *testing.T) {
	onTheDatabaseCache(t, func(w *world, target v1alpha1.Downstream) {
		w.pushKey(target, "app.yaml", "hot:")
		w.pushKey(target, "package-context.yaml", "zone:")
		w.changeSpec(v1alpha1.ApprovalPublish)
		w.checkConverged()
		files := w.files(headOf(target))
		assert.Contains(w, files["app.yaml"], "hot: kept")
		assert.Contains(w, files["package-context.yaml"], "zone: kept")
		assert.NotContains(w, files["package-context.yaml"]+files[krm.KptfileName], "pkgvar-render")
		assert.Len(w, w.revisions(target), 2)
		w.checkNothingLost()
	})
}

func TestAPushToAnotherPackageIsNoHotfix(t *testing.T) {
	onTheDatabaseCache(t, func(w *world, target v1alpha1.Downstream) {
		require.NoError(w, w.store.PushToBranch(namespace, target.Repo, target.Package, nil))
		w.changeSpec(v1alpha1.ApprovalPublish)
		w.checkConverged()
		assert.NotContains(w, w.files(headOf(target))[krm.KptfileName], v1alpha1.MergedAnnotation)
	})
}

func TestADraftForReviewHasTheHiddenPushAndKeepsItOverARestart(t *testing.T) {
	onTheDatabaseCache(t, func(w *world, target v1alpha1.Downstream) {
		w.pushKey(target, "app.yaml", "before:")
		w.changeSpec(v1alpha1.ApprovalManual)
		draft, _ := w.newest(target)
		assert.Contains(w, w.files(draft.Name)["app.yaml"], "before: kept")

		w.restart()
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.Pipeline, spec.PackageContext = w.undone.Pipeline, w.undone.PackageContext
		})
		w.reconcile()
		assert.Contains(w, w.files(draft.Name)["app.yaml"], "before: kept", "taking the change back leaves the push")

		w.pushKey(target, "app.yaml", "after:")
		w.variant.Annotations = map[string]string{v1alpha1.RequestedAtAnnotation: "look"}
		w.reconcile()
		w.checkConverged()
		assert.Contains(w, w.files(draft.Name)["app.yaml"], "after: kept")
		assert.Contains(w, w.files(draft.Name)["app.yaml"], "before: kept")
	})
}
