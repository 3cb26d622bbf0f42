package faults

import (
	"slices"

	"github.com/stretchr/testify/require"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// deleteNamespace empties the namespace kind by kind, in any order, while the controller runs.
// It must finish, and git must then still have every published revision.
func (f *fleet) deleteNamespace() {
	f.note("the namespace is deleted")
	f.terminating, f.peopleLeft = true, true
	f.sync()
	f.store.Settle()
	for _, r := range f.all() {
		if r.Spec.Lifecycle != porchapi.Published {
			f.giveUp(r.Name)
		}
		if r.Spec.Lifecycle != porchapi.Published && r.Spec.Revision == porchapi.BranchHead {
			// A push is in no revision, so it goes with the head.
			f.edits = slices.DeleteFunc(f.edits, func(e edit) bool { return e.revision == "" && e.target == targetOf(&r) })
		}
	}
	kinds := []func(){f.deleteEveryVariant, f.deleteEveryRevision, f.unregisterRepositories, func() { f.store.Terminate(namespace) }}
	f.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	for _, deleteKind := range kinds {
		deleteKind()
		for range f.random.IntN(3) {
			f.reconcileAll()
		}
	}
	f.faulty = false
	f.reconcileAll()
	f.reconcileAll()
	require.Empty(f, f.living(), "the namespace cannot finish")

	for _, name := range repositories {
		f.store.AddRepository(f.repository(name))
	}
}

// giveUp stops expecting a revision to last: Porch's webhook protects only those that are Published.
func (f *fleet) giveUp(name string) {
	delete(f.published, name)
	f.forgetEditsOf(name)
}

func (f *fleet) deleteEveryVariant() {
	for _, name := range f.living() {
		f.focus(name)
		f.deleteVariant()
	}
}

func (f *fleet) deleteEveryRevision() {
	for _, r := range f.all() {
		if r.Spec.Lifecycle != porchapi.Published {
			r.DeletionTimestamp = nil // Kubernetes deletes a terminating revision all the same.
			f.delete(&r)
		}
	}
}

func (f *fleet) unregisterRepositories() {
	f.note("the repositories are deleted")
	f.unregistered = true
	for _, name := range repositories {
		f.store.RemoveRepository(namespace, name)
	}
}
