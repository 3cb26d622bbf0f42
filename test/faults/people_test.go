package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// edit is a key that a person added to app.yaml, the file that upgrades change too.
type edit struct {
	target   v1alpha1.Downstream
	revision string // empty for a push to the branch
	key      string
}

func (w *world) revisions(target v1alpha1.Downstream) []porchapi.PackageRevision {
	revisions, err := w.store.List(w.Context(), porchdouble.Filter{Repository: target.Repo, Package: target.Package})
	require.NoError(w, err)
	return slices.DeleteFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Spec.Revision == porchapi.BranchHead })
}

func targetOf(r *porchapi.PackageRevision) v1alpha1.Downstream {
	return v1alpha1.Downstream{Repo: r.Spec.Repository, Package: r.Spec.PackageName}
}

// newest returns the package's open revision with an owner, and its highest published one.
func (w *world) newest(target v1alpha1.Downstream) (open, latest *porchapi.PackageRevision) {
	for _, r := range w.revisions(target) {
		switch {
		case r.Spec.Revision == 0 && len(r.OwnerReferences) > 0:
			open = &r
		case r.Spec.Revision > 0 && (latest == nil || r.Spec.Revision > latest.Spec.Revision):
			latest = &r
		}
	}
	return open, latest
}

func (w *world) files(name string) krm.Files {
	resources, err := w.store.GetResources(w.Context(), namespace, name)
	require.NoError(w, err)
	return resources.Spec.Resources
}

func (w *world) actAsPerson() {
	if w.variant == nil || w.peopleLeft {
		return
	}
	open, latest := w.newest(*w.variant.Spec.Downstream)
	switch roll := w.random.IntN(100); {
	case roll < 4 && latest != nil:
		w.deleteLatest(latest)
	case roll < 12 && latest != nil:
		w.pushToBranch(targetOf(latest))
	case roll < 30 && latest != nil:
		draft := w.openDraft(latest)
		w.addKey(draft)
		if roll < 26 {
			w.publishHotfix(draft)
		}
	case open == nil:
	case open.Spec.Lifecycle == porchapi.Proposed && roll < 50:
		w.setLifecycle(open.Name, porchapi.Draft)
	case open.Spec.Lifecycle == porchapi.Draft && roll < 50:
		w.addKey(open)
	case !publishable(open):
	case roll < 70:
		w.setLifecycle(open.Name, porchapi.Proposed)
	case len(w.reverts(open)) == 0:
		w.approve(open.Name)
	}
}

func (w *world) openDraft(from *porchapi.PackageRevision) *porchapi.PackageRevision {
	w.counter++
	request := &porchapi.PackageRevision{Spec: porchapi.RevisionSpec{
		Repository: from.Spec.Repository, PackageName: from.Spec.PackageName, WorkspaceName: fmt.Sprint("person-", w.counter),
		Tasks: []porchapi.Task{{Type: porchapi.TaskEdit, Edit: &porchapi.EditTask{Source: &porchapi.RevisionRef{Name: from.Name}}}},
	}}
	request.Namespace = namespace
	draft, err := w.store.Create(w.Context(), request)
	require.NoError(w, err)
	return draft
}

func (w *world) editFile(name, path string, change func(string) string) {
	resources, err := w.store.GetResources(w.Context(), namespace, name)
	require.NoError(w, err)
	resources.Spec.Resources[path] = change(resources.Spec.Resources[path])
	_, err = w.store.UpdateResources(w.Context(), resources)
	require.NoError(w, err)
}

func withKey(text, key string) string {
	return strings.Replace(text, "\ndata:\n", "\ndata:\n  "+key+" kept\n", 1)
}

func (w *world) forgetEditsOf(revision string) {
	w.edits = slices.DeleteFunc(w.edits, func(e edit) bool { return e.revision == revision })
}

func (w *world) addKey(draft *porchapi.PackageRevision) {
	w.counter++
	key := fmt.Sprintf("person%d:", w.counter)
	w.note("a person adds %s to %s", key, draft.Name)
	w.editFile(draft.Name, "app.yaml", func(text string) string { return withKey(text, key) })
	w.edits = append(w.edits, edit{targetOf(draft), draft.Name, key})
}

func (w *world) setLifecycle(name string, to porchapi.Lifecycle) *porchapi.PackageRevision {
	w.note("a person makes %s %s", name, to)
	revision, err := w.store.Get(w.Context(), namespace, name)
	require.NoError(w, err)
	revision.Spec.Lifecycle = to
	update := w.store.Update
	if to == porchapi.Published {
		update = w.store.Approve
	}
	revision, err = update(w.Context(), revision)
	require.NoError(w, err)
	return revision
}

func (w *world) approve(name string) {
	w.mayLagBehind(w.setLifecycle(name, porchapi.Proposed))
	w.notePublished(w.setLifecycle(name, porchapi.Published))
}

// unblock does what the status asks for. It never has to adopt a package that this variant made.
func (w *world) unblock() {
	if w.variant == nil {
		return
	}
	ready := meta.FindStatusCondition(w.variant.Status.Conditions, v1alpha1.ConditionReady)
	open, _ := w.newest(*w.variant.Spec.Downstream)
	switch {
	case ready == nil || open == nil:
	case ready.Reason == v1alpha1.ReasonAwaitingReview:
		w.approve(open.Name)
	case ready.Reason == v1alpha1.ReasonMergeConflict:
		w.setLifecycle(open.Name, porchapi.Draft)
		w.editFile(open.Name, krm.KptfileName, func(text string) string {
			text, err := kptfile.SetCondition(text, kptfile.Condition{Type: v1alpha1.MergeConflictGate, Status: "True"})
			require.NoError(w, err)
			return text
		})
	}
}
