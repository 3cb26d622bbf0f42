package testenv

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sharedController is the one controller, for all namespaces, that the parallel tests use.
type sharedController struct {
	sync.Mutex
	running *Controller
}

// Together starts a test that runs beside others, with the shared controller.
func (e *Env) Together(t *testing.T) *Space {
	t.Helper()
	t.Parallel()
	e.shared.Lock()
	defer e.shared.Unlock()
	if e.shared.running == nil {
		require.NoError(t, e.AllowPublishing())
		var err error
		e.shared.running, err = e.StartController("--allow-publish")
		require.NoError(t, err)
	}
	controller, s := e.shared.running, e.NewSpace(t)
	t.Cleanup(func() {
		assert.True(t, controller.Running(), "the controller exited:\n%s", controller.LogAbout(""))
		assert.Empty(t, controller.LogAbout("Observed a panic"))
		if t.Failed() {
			t.Log("the controller's log:\n" + controller.LogAbout(s.Namespace))
		}
	})
	return s
}

// Alone starts a test that runs controllers of its own or disturbs the cluster.
// It is not parallel, so nothing runs beside it.
func (e *Env) Alone(t *testing.T) *Space {
	t.Helper()
	e.shared.Lock()
	defer e.shared.Unlock()
	if e.shared.running != nil {
		e.shared.running.Kill()
		e.shared.running = nil
	}
	return e.NewSpace(t)
}
