package porch_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func TestAScratchCloneAndItsErrorHaveNoToken(t *testing.T) {
	const address = "https://ci:TOKEN@git.example.com/cat.git"
	catalog := porchapi.Repository{Spec: porchapi.RepositorySpec{Git: &porchapi.GitRepository{Repo: address, Branch: "main"}}}
	catalog.Namespace, catalog.Name = "default", "cat"
	double, _ := newPorch(t)
	sent := make(chan string, 10)
	mux := http.NewServeMux()
	mux.Handle("/apis/"+porchapi.GroupVersion.String()+"/", porchdouble.NewServer(double))
	mux.HandleFunc("/apis/"+v1alpha1.GroupVersion.String()+"/namespaces/default/repositories", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(porchapi.RepositoryList{Items: []porchapi.Repository{catalog}}))
	})
	mux.HandleFunc("POST /apis/"+porchapi.GroupVersion.String()+"/namespaces/default/packagerevisions", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
		status := apierrors.NewInternalError(errors.New("cannot fetch " + address + ": authentication required")).ErrStatus
		status.Kind, status.APIVersion = "Status", "v1"
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusInternalServerError)
		assert.NoError(t, json.NewEncoder(w).Encode(status))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	store, err := porch.Connect(&rest.Config{Host: server.URL})
	require.NoError(t, err)
	variant := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{
		Upstream: &v1alpha1.Upstream{Repo: "cat", Package: "web"}, Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "web"},
	}}
	variant.Namespace, variant.Name, variant.UID = "default", "web", "uid"

	_, err = store.Scratch(t.Context(), variant, "edge").Clone(kptfile.Lock{Repo: "https://git.example.com/cat.git", Directory: "web", Ref: "main"})
	require.ErrorContains(t, err, "cannot fetch https://git.example.com/cat.git: authentication required")
	require.ErrorContains(t, err, "spec.git.secretRef")
	assert.NotContains(t, err.Error(), "TOKEN")
	request := <-sent
	assert.Contains(t, request, "https://git.example.com/cat.git")
	assert.NotContains(t, request, "TOKEN")
}
