package faults

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// countRuns is a pipeline that is not idempotent: the variant's function adds a mark to app.yaml each time it runs.
func countRuns(files krm.Files) krm.Files {
	if strings.Contains(files[krm.KptfileName], "example.com/fn") {
		files = files.Clone()
		files["app.yaml"] = strings.Replace(files["app.yaml"], "version: r1", "version: r1+", 1)
	}
	return files
}

func TestAnAnswerThatIsRenderedLaterIsNotTakenForARender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorldOn(t, 0, setting{version: porchdouble.August2026, rendersLater: true, pipeline: countRuns})
		w.faulty = false
		target := *w.variant.Spec.Downstream
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy, spec.Annotations = v1alpha1.ApprovalManual, nil
		})
		w.reconcile()
		w.checkConverged()
		draft, _ := w.newest(target)
		assert.Contains(t, w.files(draft.Name)["app.yaml"], "version: r1+\n")
		w.checkAtRest()

		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy = v1alpha1.ApprovalPublish
			w.setChanges(spec, true)
		})
		w.reconcile()
		assert.Equal(t, v1alpha1.ReasonRenderFailed, meta.FindStatusCondition(w.variant.Status.Conditions, v1alpha1.ConditionReady).Reason)
		draft, _ = w.newest(target)
		require.NotNil(t, draft)
		assert.Equal(t, porchapi.Draft, draft.Spec.Lifecycle)
		assert.False(t, publishable(draft))
	})
}

func TestARelabelledDraftHasRunItsPipelineOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorldOn(t, 0, setting{pipeline: countRuns})
		w.faulty = false
		for _, review := range []string{"by-hand", "by-machine"} {
			w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
				spec.ApprovalPolicy, spec.Annotations = v1alpha1.ApprovalManual, map[string]string{"review": review}
			})
			w.reconcile()
			w.checkConverged()
			draft, _ := w.newest(*w.variant.Spec.Downstream)
			assert.Contains(t, w.files(draft.Name)["app.yaml"], "version: r1+\n", review)
		}
	})
}
