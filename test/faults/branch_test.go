package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

func headOf(target v1alpha1.Downstream) string {
	return plan.RevisionName(target.Repo, target.Package, "main")
}

// pushToBranch adds a key with git alone. A push onto what a deleted revision left cannot be told from it, so nobody makes one.
func (w *world) pushToBranch(target v1alpha1.Downstream) {
	if w.leftOnBranch[target] {
		return
	}
	var change func(krm.Files)
	if w.random.IntN(3) > 0 {
		w.counter++
		key := fmt.Sprintf("pushed%d:", w.counter)
		w.note("a person pushes %s to %s", key, headOf(target))
		change = func(files krm.Files) { files["app.yaml"] = withKey(files["app.yaml"], key) }
		w.edits = append(w.edits, edit{target: target, key: key})
	}
	require.NoError(w, w.store.PushToBranch(namespace, target.Repo, target.Package, change))
}

// deleteLatest has a person delete a bad revision, which gives up what only that one had. The branch keeps its files.
func (w *world) deleteLatest(latest *porchapi.PackageRevision) {
	target := targetOf(latest)
	if latest.Spec.Revision < 2 || w.leftOnBranch[target] || w.keepsRevisions {
		return
	}
	w.note("a person deletes %s", latest.Name)
	w.setLifecycle(latest.Name, porchapi.DeletionProposed)
	_, err := w.store.Delete(w.Context(), namespace, latest.Name)
	require.NoError(w, err)
	delete(w.published, latest.Name)
	w.leftOnBranch[target] = true
	_, remaining := w.newest(target)
	text := w.files(remaining.Name)["app.yaml"]
	w.edits = slices.DeleteFunc(w.edits, func(e edit) bool {
		return e.revision == latest.Name || e.target == target && w.isPublished(e) && !strings.Contains(text, e.key)
	})
}

// publishHotfix publishes a person's revision. If that undoes a push, it is their own doing.
func (w *world) publishHotfix(draft *porchapi.PackageRevision) {
	w.approve(draft.Name)
	text := w.files(draft.Name)["app.yaml"]
	w.edits = slices.DeleteFunc(w.edits, func(e edit) bool {
		return e.target == targetOf(draft) && e.revision == "" && !strings.Contains(text, e.key)
	})
}
