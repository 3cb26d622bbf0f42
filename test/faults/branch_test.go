package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func headOf(target v1alpha1.Downstream) string {
	return plan.RevisionName(target.Repo, target.Package, "main")
}

// oldHead is a branch head from before the last publish.
type oldHead struct {
	revision  *porchapi.PackageRevision
	resources *porchapi.PackageRevisionResources
}

// mayLagBehind can have Porch go on showing the present head once a proposal is published. A head that the
// variant has never seen could not be told from a push that reverts the proposal, so that one is not kept.
func (w *world) mayLagBehind(proposal *porchapi.PackageRevision) {
	w.oldHead = nil
	head, err := w.store.Get(w.Context(), namespace, headOf(targetOf(proposal)))
	_, latest := w.newest(targetOf(proposal))
	seen := w.variant.Status.Branch
	if err != nil || seen == nil || latest == nil || seen.Commit != head.Commit() || seen.Highest != latest.Spec.Revision || !w.chance(40) {
		return
	}
	w.note("%s lags", head.Name)
	resources, err := w.store.GetResources(w.Context(), namespace, head.Name)
	require.NoError(w, err)
	w.oldHead = &oldHead{head, resources}
}

// among returns a list with the old head in place of the present one.
func (old *oldHead) among(revisions []porchapi.PackageRevision) []porchapi.PackageRevision {
	for i := range revisions {
		if r := &revisions[i]; old != nil && r.Name == old.revision.Name {
			r.ResourceVersion, r.Spec.PackageMetadata, r.Status = old.revision.ResourceVersion, old.revision.Spec.PackageMetadata, old.revision.Status
		}
	}
	return revisions
}

// pushToBranch adds a key with git alone. A push onto what a deleted revision left cannot be told from it, so nobody makes one.
func (w *world) pushToBranch(target v1alpha1.Downstream) {
	// v1alpha2 runs on the database cache, which shows a push only to a variant that is about to publish.
	if w.leftOnBranch[target] || w.inDatabase || w.migrated[target.Repo] || slices.Contains(w.toMigrate, target.Repo) {
		return
	}
	w.oldHead = nil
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
	if !w.delete(w.setLifecycle(latest.Name, porchapi.DeletionProposed)) {
		w.setLifecycle(latest.Name, latest.Spec.Lifecycle)
		return
	}
	delete(w.published, latest.Name)
	w.leftOnBranch[target], w.oldHead = true, nil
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
