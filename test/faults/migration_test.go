package faults

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func TestAnEmptyFirstDraftIsFilledAfterAMigrationAndAGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorldOn(t, 0, setting{version: porchdouble.June2026})
		w.faulty = false
		target := *w.variant.Spec.Downstream
		// v1alpha1 cannot clone an upstream that is on v1alpha2, so the draft starts empty.
		w.toMigrate = []string{"bp", target.Repo}
		w.migrate()
		w.sync()
		w.restart()
		created := false
		w.store.Subscribe(func(porchdouble.Event) { w.crashed, created = w.crashed || !created, true })
		w.reconcile()
		draft, _ := w.newest(target)
		require.NotContains(t, w.files(draft.Name), "app.yaml")

		w.migrate()
		w.sync()
		w.store.Settle()
		draft = &w.revisions(target)[0]
		_, err := w.people.Update(t.Context(), draft, gatedForWrite(draft))
		require.NoError(t, err)
		w.calmDown()
		w.checkConverged()
	})
}
