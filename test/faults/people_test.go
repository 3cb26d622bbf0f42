package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// edit is a key that a person added to app.yaml, the file that upgrades change too.
type edit struct {
	target   v1alpha1.Downstream
	revision string // empty for a push to the branch
	key      string
}

func (w *world) revisions(target v1alpha1.Downstream) []porchapi.PackageRevision {
	revisions, err := w.people.List(w.Context(), porch.PackageKey{Namespace: namespace, Repo: target.Repo, Package: target.Package})
	require.NoError(w, err)
	return slices.DeleteFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Spec.Revision == porchapi.BranchHead })
}

func (w *world) all() []porchapi.PackageRevision {
	revisions, err := w.people.List(w.Context(), porch.PackageKey{})
	require.NoError(w, err)
	return revisions
}

// delete reports whether the revision is gone. On v1alpha2 Porch may keep one that another was copied from.
func (w *world) delete(r *porchapi.PackageRevision) bool {
	err := w.people.Delete(w.Context(), r)
	w.store.Settle()
	if r.Status.Async == nil {
		require.NoError(w, err)
	}
	return err == nil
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
	// A person may edit a draft that Porch is still working on, and waits for Porch before anything else.
	if open, _ := w.newest(*w.variant.Spec.Downstream); open != nil && open.Status.Async != nil && open.Content() == porchapi.Rendering && !open.Status.Async.Behind && w.chance(30) {
		w.addKey(open)
		return
	}
	w.store.Settle()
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
	draft, err := w.people.Create(w.Context(), request)
	require.NoError(w, err)
	w.store.Settle()
	return draft
}

func (w *world) editFile(name, path string, change func(string) string) {
	resources, err := w.store.GetResources(w.Context(), namespace, name)
	require.NoError(w, err)
	resources.Spec.Resources[path] = change(resources.Spec.Resources[path])
	_, err = w.store.UpdateResources(w.Context(), resources)
	// A newer Porch may have stored a pipeline that fails.
	if !strings.Contains(resources.Spec.Resources[krm.KptfileName], "image: "+brokenImage) {
		require.NoError(w, err)
	}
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
	if w.files(draft.Name)["app.yaml"] == "" || draft.DeletionTimestamp != nil {
		return
	}
	w.editFile(draft.Name, "app.yaml", func(text string) string { return withKey(text, key) })
	if strings.Contains(w.files(draft.Name)["app.yaml"], key) {
		w.edits = append(w.edits, edit{targetOf(draft), draft.Name, key})
	}
}

func (w *world) setLifecycle(name string, to porchapi.Lifecycle) *porchapi.PackageRevision {
	w.note("a person makes %s %s", name, to)
	w.store.Settle()
	read, err := w.people.Get(w.Context(), namespace, name)
	require.NoError(w, err)
	wanted := read.DeepCopy()
	wanted.Spec.Lifecycle = to
	_, err = w.people.Update(w.Context(), read, wanted)
	require.NoError(w, err)
	w.store.Settle()
	moved, err := w.people.Get(w.Context(), namespace, name)
	require.NoError(w, err)
	return moved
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
