package porch_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func TestPorchClonesNoCredentialsAndNoEncryptedFile(t *testing.T) {
	const encrypted = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nsops:\n  mac: ENC[AES256_GCM,data:bQ==,type:str]\n"
	for _, c := range []struct {
		reason, address, file string
		cloned                bool
	}{
		{"an ordinary package", "https://git.example.com/cat.git", "", true},
		{"a token", "https://ci:TOKEN@git.example.com/cat.git", "", false},
		{"an encrypted file", "https://git.example.com/cat.git", encrypted, false},
	} {
		t.Run(c.reason, func(t *testing.T) {
			double, _ := newPorch(t)
			catalog := porchapi.Repository{Spec: porchapi.RepositorySpec{Git: &porchapi.GitRepository{Repo: c.address, Branch: "main"}}}
			catalog.Namespace, catalog.Name = "default", "cat"
			double.AddRepository(&catalog)
			files := krm.Files{krm.KptfileName: minimal[krm.KptfileName], "db.yaml": c.file}
			_, err := double.Push("default", "cat", "web", "v1", files)
			require.NoError(t, err)

			mux := http.NewServeMux()
			mux.Handle("/apis/"+porchapi.GroupVersion.String()+"/", porchdouble.NewServer(double))
			mux.HandleFunc("/apis/"+v1alpha1.GroupVersion.String()+"/namespaces/default/repositories", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				assert.NoError(t, json.NewEncoder(w).Encode(porchapi.RepositoryList{Items: []porchapi.Repository{catalog}}))
			})
			server := httptest.NewServer(mux)
			t.Cleanup(server.Close)
			store, err := porch.Connect(&rest.Config{Host: server.URL})
			require.NoError(t, err)
			upstream, err := store.Get(t.Context(), "default", "cat.web.v1")
			require.NoError(t, err)

			variant := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{
				Upstream: &v1alpha1.Upstream{Repo: "cat", Package: "web"}, Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "web"},
			}}
			variant.Namespace, variant.Name, variant.UID = "default", "web", "uid"
			step := &engine.Step{}
			step.Files, step.CloneSuffices = files, true
			draft, err := store.OpenDraft(t.Context(), porch.DraftRequest{
				Variant: variant, Step: step, Upstream: porch.Upstream{Revision: upstream}, Announce: func(string) {},
			})
			require.NoError(t, err)
			assert.Equal(t, c.cloned, draft.Revision.Spec.Tasks[0].Type == porchapi.TaskClone)
		})
	}
}
