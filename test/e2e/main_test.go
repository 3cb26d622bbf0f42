// Package e2e tests Porch's behaviour, and the controller's on top of it, as a user sees them.
// Every test runs on the double and on the real Porch; docs/testing.md says how.
package e2e

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{}))
}

// shared is the one controller, for all namespaces, that the parallel tests use.
var shared struct {
	sync.Mutex
	controller *testenv.Controller
}

// together starts a test that runs beside others, with the shared controller.
func together(t *testing.T) *Space {
	t.Helper()
	t.Parallel()
	shared.Lock()
	defer shared.Unlock()
	if shared.controller == nil {
		require.NoError(t, env.AllowPublishing())
		var err error
		shared.controller, err = env.StartController("--allow-publish")
		require.NoError(t, err)
	}
	controller, s := shared.controller, env.NewSpace(t)
	t.Cleanup(func() {
		assert.True(t, controller.Running(), "the controller exited:\n%s", controller.LogAbout(""))
		assert.Empty(t, controller.LogAbout("Observed a panic"))
		if t.Failed() {
			t.Log("the controller's log:\n" + controller.LogAbout(s.Namespace))
		}
	})
	return s
}

// alone starts a test that runs controllers of its own or disturbs the cluster.
// It is not parallel, so nothing runs beside it.
func alone(t *testing.T) *Space {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.controller != nil {
		shared.controller.Kill()
		shared.controller = nil
	}
	return env.NewSpace(t)
}

// porchOnly starts a test of Porch itself, with v1 of bp/app released.
func porchOnly(t *testing.T, files Files) *Space {
	t.Helper()
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(files)
	return s
}
