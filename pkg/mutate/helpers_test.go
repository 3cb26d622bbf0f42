package mutate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const emptyKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

// objects is a mutate.Sources over YAML texts.
type objects []string

func (o objects) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	for _, text := range o {
		if n := yaml.MustParse(text); n.GetApiVersion() == ref.APIVersion && n.GetKind() == ref.Kind && n.GetName() == ref.Name {
			return n, nil
		}
	}
	return nil, nil
}

type failingSources struct{ err error }

func (f failingSources) Get(v1alpha1.ObjectReference) (*yaml.RNode, error) { return nil, f.err }

// variant returns the variant "pv" from bp/app to edge/team/app, with spec laid over it.
func variant(t testing.TB, spec string) *v1alpha1.PackageVariant {
	t.Helper()
	pv := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{
		Upstream:   &v1alpha1.Upstream{Repo: "bp", Package: "app"},
		Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "team/app"},
	}}
	pv.Name, pv.Namespace = "pv", "fleet"
	if spec != "" {
		require.NoError(t, k8syaml.UnmarshalStrict([]byte(spec), &pv.Spec))
	}
	return pv
}

// pkg returns a package with an empty Kptfile and the given paths and texts.
func pkg(pathsAndTexts ...string) krm.Files {
	files := krm.Files{krm.KptfileName: emptyKptfile}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		files[pathsAndTexts[i]] = pathsAndTexts[i+1]
	}
	return files
}

// configMap returns a ConfigMap as JSON, the form in which a cluster serves it.
func configMap(name string, keysAndValues ...string) string {
	node := yaml.MustParse("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}")
	data := map[string]string{}
	for i := 0; i < len(keysAndValues); i += 2 {
		data[keysAndValues[i]] = keysAndValues[i+1]
	}
	text, err := k8syaml.Marshal(map[string]map[string]string{"data": data})
	if err == nil {
		text, err = k8syaml.YAMLToJSON(append([]byte(node.MustString()), text...))
	}
	if err != nil {
		panic(err)
	}
	return string(text)
}

// apply runs Apply and checks what holds for every call: the input is untouched,
// Changes tells whether the files differ, and a second run changes nothing.
func apply(t testing.TB, files krm.Files, pv *v1alpha1.PackageVariant, sources ...string) mutate.Result {
	t.Helper()
	filesBefore, pvBefore := files.Clone(), pv.DeepCopy()
	result, err := mutate.Apply(files, pv, objects(sources))
	require.NoError(t, err)
	require.Equal(t, filesBefore, files, "Apply modified its input")
	require.Equal(t, pvBefore, pv, "Apply modified the variant")
	if len(result.Changes) == 0 {
		require.Equal(t, files, result.Files)
	} else {
		require.False(t, krm.Equal(files, result.Files), "changes without a difference: %v", result.Changes)
	}
	again, err := mutate.Apply(result.WithBookkeeping, pv, objects(sources))
	require.NoError(t, err)
	require.Empty(t, again.Changes, "a second run")
	require.Equal(t, result.WithBookkeeping, again.WithBookkeeping, "a second run")
	return result
}

// object is a resource as Kubernetes' own YAML 1.1 parser reads it.
type object struct {
	Kind     string
	Metadata struct {
		Name                string
		Labels, Annotations map[string]any
	}
	Data, Spec map[string]any
}

func decode(t testing.TB, files krm.Files, path string) object {
	t.Helper()
	require.Contains(t, files.Paths(), path)
	var o object
	require.NoError(t, k8syaml.Unmarshal([]byte(files[path]), &o))
	return o
}

// edited returns files with one text replaced, as a function or a person would.
func edited(t testing.TB, files krm.Files, path, from, to string) krm.Files {
	t.Helper()
	require.Contains(t, files[path], from)
	files = files.Clone()
	files[path] = strings.Replace(files[path], from, to, 1)
	return files
}
