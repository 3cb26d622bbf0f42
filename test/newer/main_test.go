// Package newer tests the controller and the commands on a Porch after v1.5, on both of its APIs.
// That is the double, or the real one that docs/testing.md describes.
package newer

import (
	"os"
	"strings"
	"testing"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

type (
	Space      = testenv.Space
	Spec       = v1alpha1.PackageVariantSpec
	Files      = krm.Files
	lifecycles = []porch.Lifecycle
)

const (
	appFile    = testenv.AppFile
	firstDraft = "edge.app.packagevariant-1"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{V1Alpha2: true}))
}

// onV1Alpha2 is env.Together with the repositories on v1alpha2, and v1 of bp/app released.
func onV1Alpha2(t *testing.T, files Files) *Space {
	t.Helper()
	s := env.Together(t).OnV1Alpha2()
	s.Begin(files)
	return s
}

func needsTheDouble(t *testing.T) {
	t.Helper()
	if env.Double == nil {
		t.Skip("only the double has this fault on demand")
	}
}

func movingTo(namespace string) Spec {
	return Spec{Pipeline: testenv.Mutators(testenv.SetNamespace(namespace))}
}

func moveTo(namespace string) func(*Spec) {
	return func(spec *Spec) { spec.Pipeline = movingTo(namespace).Pipeline }
}

var failing = testenv.Mutators(testenv.Starlark("fail('no quota')"))

// suffixing is a pipeline whose every run shows in the App's size.
var suffixing = testenv.Mutators(testenv.Starlark(
	"def f(items):\n  for r in items:\n    if r['metadata']['name'] == 'app' and r['kind'] == 'ConfigMap': r['data']['size'] += '+'\nf(ctx.resource_list['items'])"))

func appData(s *Space) map[string]string { return s.Doc(appFile).GetDataMap() }

func appNamespace(s *Space) string { return s.Doc(appFile).GetNamespace() }

func withSize(size string) func(Files) {
	return func(files Files) {
		files[appFile] = strings.Replace(files[appFile], "size: s\n", "size: "+size+"\n", 1)
	}
}

// ownerKinds returns those of a v1alpha2 object.
func ownerKinds(s *Space, name string) (kinds []string) {
	for _, owner := range s.Object(name).OwnerReferences {
		kinds = append(kinds, owner.Kind)
	}
	return kinds
}
