package porch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

var (
	edgeApp = porch.PackageKey{Namespace: "default", Repo: "edge", Package: "app"}
	minimal = krm.Files{krm.KptfileName: "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"}
)

func connect(t *testing.T, handler http.Handler) *porch.Store {
	withoutObjects := http.NewServeMux()
	withoutObjects.Handle("/apis/"+porchapi.GroupVersion.String()+"/", handler)
	server := httptest.NewServer(withoutObjects)
	t.Cleanup(server.Close)
	client, err := porch.Connect(&rest.Config{Host: server.URL})
	require.NoError(t, err)
	return client
}

// newPorch has edge.app.v1 and edge.team.app.v1.
func newPorch(t *testing.T) (*porchdouble.Store, *porch.Store) {
	store := porchdouble.New(porchdouble.Options{})
	repository := &porchapi.Repository{Spec: porchapi.RepositorySpec{Git: &porchapi.GitRepository{Repo: "https://git.example.com/edge.git", Branch: "main"}}}
	repository.Namespace, repository.Name = "default", "edge"
	store.AddRepository(repository)
	for _, name := range []string{"app", "team/app"} {
		_, err := store.Push("default", "edge", name, "v1", minimal)
		require.NoError(t, err)
	}
	return store, connect(t, porchdouble.NewServer(store))
}

func newDraft(workspace string) *porchapi.PackageRevision {
	draft := &porchapi.PackageRevision{Spec: porchapi.RevisionSpec{Repository: "edge", PackageName: "app", WorkspaceName: workspace,
		Tasks: []porchapi.Task{{Type: porchapi.TaskEdit, Edit: &porchapi.EditTask{Source: &porchapi.RevisionRef{Name: "edge.app.v1"}}}}}}
	draft.Namespace = "default"
	return draft
}

func names(revisions []porchapi.PackageRevision) (all []string) {
	for _, r := range revisions {
		all = append(all, r.Name)
	}
	return all
}

func TestFailuresAreToldApart(t *testing.T) {
	_, client := newPorch(t)
	ctx := t.Context()
	_, err := client.Get(ctx, "default", "edge.app.absent")
	require.ErrorIs(t, err, porch.ErrNotFound)
	_, err = client.Get(ctx, "default", "absent.app.v1")
	require.ErrorIs(t, err, porch.ErrNoRepository)
	_, err = client.Create(ctx, newDraft("v1"))
	require.ErrorIs(t, err, porch.ErrWorkspaceTaken)

	draft, err := client.Create(ctx, newDraft("next"))
	require.NoError(t, err)
	read, err := client.Live().Current(ctx, plan.Package{Open: draft})
	require.NoError(t, err)
	stale := *read
	err = client.Write(ctx, read, krm.Files{krm.KptfileName: minimal[krm.KptfileName], "logo.png": "\x89PNG"})
	require.ErrorIs(t, err, porch.ErrNotText)
	require.NoError(t, client.Write(ctx, read, minimal))
	err = client.Write(ctx, &stale, minimal)
	require.ErrorIs(t, err, porch.ErrConflict)
}

func TestA404FromKubernetesIsNotAMissingRevision(t *testing.T) {
	_, err := connect(t, http.NotFoundHandler()).Get(t.Context(), "default", "edge.app.v1")
	require.Error(t, err)
	require.NotErrorIs(t, err, porch.ErrNotFound)
}

func TestListMatchesTheWholePackageName(t *testing.T) {
	_, client := newPorch(t)
	revisions, err := client.List(t.Context(), edgeApp)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"edge.app.main", "edge.app.v1"}, names(revisions))
}

func TestAnUpdateSendsOnlyItsDifference(t *testing.T) {
	sent := make(chan string, 1)
	client := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}))
	read := newDraft("next")
	read.Name, read.ResourceVersion = "edge.app.next", "abc"
	_, err := client.SetLifecycle(t.Context(), read, porchapi.Proposed)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"op": "test", "path": "/metadata/deletionTimestamp", "value": null},
		{"op": "add", "path": "/metadata/resourceVersion", "value": "abc"}, {"op": "add", "path": "/spec/lifecycle", "value": "Proposed"}]`, <-sent)
}

func TestAnUpdateAddsChangesAndRemovesKeysWithSlashes(t *testing.T) {
	_, client := newPorch(t)
	read, err := client.Get(t.Context(), "default", "edge.app.v1")
	require.NoError(t, err)
	for _, annotations := range []map[string]string{{"a.io/x": "1", "b~c": ""}, {"a.io/x": "2", "d": "null"}, {"d": "{}"}, nil} {
		wanted := read.DeepCopy()
		wanted.Annotations = annotations
		read, err = client.Update(t.Context(), read, wanted)
		require.NoError(t, err)
		assert.Equal(t, annotations, read.Annotations)
	}
}

func TestNoWriteReachesATerminatingRevision(t *testing.T) {
	store, client := newPorch(t)
	earlier, err := client.Get(t.Context(), "default", "edge.app.v1")
	require.NoError(t, err)
	store.Terminate("default")

	_, err = client.SetLifecycle(t.Context(), earlier, porchapi.DeletionProposed)
	require.ErrorIs(t, err, porch.ErrConflict, "it began to terminate after the read")
	terminating, err := client.Get(t.Context(), "default", "edge.app.v1")
	require.NoError(t, err)
	_, err = client.SetLifecycle(t.Context(), terminating, porchapi.DeletionProposed)
	require.ErrorIs(t, err, porch.ErrTerminating)
	require.ErrorIs(t, client.Delete(t.Context(), terminating), porch.ErrTerminating)
}
