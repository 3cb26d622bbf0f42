// Package e2e tests Porch's behaviour, and the controller's on top of it, as a user sees them.
// Every test runs on the double and on the real Porch; docs/testing.md says how.
package e2e

import (
	"os"
	"testing"

	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{}))
}

// porchOnly starts a test of Porch itself, with v1 of bp/app released.
func porchOnly(t *testing.T, files Files) *Space {
	t.Helper()
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(files)
	return s
}
