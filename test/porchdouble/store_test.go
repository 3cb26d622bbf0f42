package porchdouble_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// What the real Porch can be made to show is tested on both in test/e2e. These tests cover the rest.

const (
	namespace = "test"
	draftName = "edge.app.w"
	owner     = "owner-uid"
	kptfile   = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"
)

func repository(name string) *porch.Repository {
	return &porch.Repository{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// newStore returns a Store with the repositories bp and edge, and the revision bp.app.v1.
func newStore(t testing.TB, options porchdouble.Options) *porchdouble.Store {
	t.Helper()
	store := porchdouble.New(options)
	store.AddRepository(repository("bp"))
	store.AddRepository(repository("edge"))
	_, err := store.Push(namespace, "bp", "app", "v1", krm.Files{krm.KptfileName: kptfile, "latin1.txt": "caf\xe9"})
	require.NoError(t, err)
	return store
}

// cloneRequest asks for an owned, labelled and marked clone of bp.app.v1 in edge.
func cloneRequest(pkg string) *porch.PackageRevision {
	return &porch.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: map[string]string{"a": "b"}, OwnerReferences: []metav1.OwnerReference{{UID: owner}}},
		Spec: porch.RevisionSpec{
			Repository: "edge", PackageName: pkg, WorkspaceName: "w",
			PackageMetadata: &porch.PackageMetadata{Annotations: map[string]string{"marker": "yes"}},
			Tasks: []porch.Task{{
				Type:  porch.TaskClone,
				Clone: &porch.CloneTask{Upstream: porch.CloneSource{Ref: &porch.RevisionRef{Name: "bp.app.v1"}}},
			}},
		},
	}
}

func create(t testing.TB, store *porchdouble.Store, pkg string) *porch.PackageRevision {
	t.Helper()
	created, err := store.Create(t.Context(), cloneRequest(pkg))
	require.NoError(t, err)
	return created
}

func get(t testing.TB, store *porchdouble.Store, name string) *porch.PackageRevision {
	t.Helper()
	revision, err := store.Get(t.Context(), namespace, name)
	require.NoError(t, err)
	return revision
}

// record returns the events from now on, as "TYPE name".
func record(t *testing.T, store *porchdouble.Store) *[]string {
	events := &[]string{}
	t.Cleanup(store.Subscribe(func(event porchdouble.Event) {
		*events = append(*events, string(event.Type)+" "+event.Revision.Name)
	}))
	return events
}
