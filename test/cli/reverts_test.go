package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestApproveRevertsNoHotfix(t *testing.T) {
	env.RunController(t)
	t.Run("names one that came just before its own publish", namesAHotfixThatItPublishedOver)
	t.Run("holds a draft that lacks a push to the branch", holdsDraftsThatLackAPush)
}

// secondDraft leaves the variant "single" with a published revision and a draft.
func secondDraft(t *testing.T) *testenv.Space {
	t.Helper()
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ship("single")
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) {
		spec.Pipeline = testenv.Mutators(testenv.SetNamespace("moved"))
	})
	s.Ready("single")
	return s
}

// setSuspended keeps the controller from merging what happens next, or lets it.
func setSuspended(s *testenv.Space, suspend bool) {
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Suspend = suspend })
	s.Eventually(func(s *testenv.Space) {
		variant := s.Variant("single")
		assert.Equal(s, variant.Generation, variant.Status.ObservedGeneration)
	})
}

// beforeApproval returns a kubeconfig for the test's cluster with which something happens just before each approval.
func beforeApproval(t *testing.T, happen func()) string {
	t.Helper()
	cluster, err := url.Parse(env.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(cluster)
	proxy.Transport, err = rest.TransportFor(env.Config)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/approval") {
			happen()
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"test": {Server: server.URL}}, Contexts: map[string]*clientcmdapi.Context{"test": {Cluster: "test"}}, CurrentContext: "test",
	}, path))
	return path
}

func namesAHotfixThatItPublishedOver(t *testing.T) {
	s := secondDraft(t)
	kubeconfig := beforeApproval(t, func() {
		setSuspended(s, true)
		s.Publish("hotfix", krm.Files{"fix.yaml": testenv.ConfigMap("fix", nil)})
	})

	var out, errs bytes.Buffer
	args := []string{"approve", "--variant", "single", "--yes", "--kubeconfig", kubeconfig, "-n", s.Namespace}
	assert.Equal(t, cli.ExitError, cli.Run(s.Context(), args, cli.Streams{Out: &out, Err: &errs}))
	assert.Contains(t, out.String(), "Published 1 of 1 draft.")
	assert.Contains(t, errs.String(), "it is published, but lacks edge.app.hotfix")

	setSuspended(s, false)
	s.Ready("single")
	assert.Equal(t, cli.ExitOK, pkgvar(s, nil, "approve", "--variant", "single", "--yes").code)
	assert.Contains(t, s.Files("edge.app.main"), "fix.yaml")
}

func holdsDraftsThatLackAPush(t *testing.T) {
	if env.Double == nil {
		t.Skip("only the double can be pushed to")
	}
	s := secondDraft(t)

	got := pkgvar(s, yesAfter(func() {
		setSuspended(s, true)
		require.NoError(t, env.Double.PushToBranch(s.Namespace, "edge", "app", func(files krm.Files) { files["fix.yaml"] = testenv.ConfigMap("fix", nil) }))
	}), "approve", "--variant", "single")

	assert.Contains(t, got.err, "it lacks work in edge.app.main")
	assert.Contains(t, pkgvar(s, nil, "approve", "--variant", "single", "--yes").out, "Overtaken: it lacks work in edge.app.main")
	assert.Equal(t, porch.Draft, lifecycle(s, "app"))
}
