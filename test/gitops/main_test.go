// Package gitops_test checks what GitOps tools see: the samples, kubectl diff and health.
package gitops_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/test/testenv"
)

var (
	env *testenv.Env

	variantKind = schema.GroupVersionKind{Group: "config.porch.kpt.dev", Version: "v1alpha1", Kind: "PackageVariant"}
	setKind     = schema.GroupVersionKind{Group: "config.porch.kpt.dev", Version: "v1alpha2", Kind: "PackageVariantSet"}

	// applyModes are the two ways in which kubectl applies and diffs.
	applyModes = map[string]string{"client": "--server-side=false", "server": "--server-side=true"}
)

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{}))
}

// sharedController serves every test. The sample's role is its only right to read Profiles, and
// goes in first because the test cluster aggregates roles when it installs the controller's.
var sharedController = sync.OnceValues(func() (*testenv.Controller, error) {
	if err := env.InstallCRDs(sample("tenants/base/profile-crd.yaml")); err != nil {
		return nil, err
	}
	if out, err := env.Kubectl("", "apply", "-f", sample("tenants/base/profile-reader.yaml")); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return env.StartController()
})

// newSpace makes the test parallel and gives it a namespace that the controller serves.
func newSpace(t *testing.T) *testenv.Space {
	t.Helper()
	t.Parallel()
	controller, err := sharedController()
	require.NoError(t, err)
	s := env.NewSpace(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(controller.LogAbout(s.Namespace))
		}
	})
	return s
}

func sample(path string) string {
	return filepath.Join(env.Root, "config", "samples", path)
}

// live returns an object as GitOps tools read it: with no type of ours.
func live(s *testenv.Space, kind schema.GroupVersionKind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	s.Get(name, object)
	return object
}
