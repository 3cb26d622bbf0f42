package engine_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// storedFleet is a namespace of a Porch, and serves one variant its upstream and its source.
type storedFleet struct {
	Variants []v1alpha1.PackageVariant
	All      []porchapi.PackageRevision `json:"revisions"`
	Files    map[string]krm.Files

	variant *v1alpha1.PackageVariant
}

func (f storedFleet) of(repo, pkg string) []porchapi.PackageRevision {
	return slices.DeleteFunc(slices.Clone(f.All), func(r porchapi.PackageRevision) bool { return r.Spec.Repository != repo || r.Spec.PackageName != pkg })
}

func (f storedFleet) Wanted(bool) (*porchapi.PackageRevision, error) {
	return plan.ResolveUpstream(*f.variant.Spec.Upstream, f.of("bp", "app"))
}

func (f storedFleet) Revisions(kptfile.Lock) ([]porchapi.PackageRevision, error) {
	return f.of("bp", "app"), nil
}

func (f storedFleet) Read(r *porchapi.PackageRevision) (krm.Files, error) {
	return f.Files[r.Name], nil
}

func (f storedFleet) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	return f.Read(origin.AtCommit(lock.Commit, f.All))
}

func (storedFleet) Get(v1alpha1.ObjectReference) (*yaml.RNode, error) {
	return yaml.Parse(configMap("east", "url: one"))
}

func (f storedFleet) build(t *testing.T) *engine.Result {
	request := engine.Request{Variant: f.variant, Sources: f, Upstreams: f, Renderer: &site{T: t}, Deployment: true}
	require.NoError(t, request.SetPackages(f.of("edge", f.variant.Name), f.Read))
	result, err := engine.Build(request)
	require.NoError(t, err)
	return result
}

func TestRevisionsOfEarlierControllersStayAndUpgrade(t *testing.T) {
	want := map[string][]string{
		"plain": {"app", "base", ""}, "renamed": {"site-app", "base", ""}, "edited": {"app", "edge", "kept"}, "draft": {"app", "edge", ""}, "conflict": {"app", "base", ""},
		// A function that has left the spec had moved this one to another namespace.
		"stale": {"app", "base", ""},
	}
	for writer, variants := range map[string]int{"format1": 5, "format2": 6, "stock": 4} {
		text, err := os.ReadFile("testdata/" + writer + ".yaml")
		require.NoError(t, err)
		var fleet storedFleet
		require.NoError(t, k8syaml.Unmarshal(text, &fleet))
		require.Len(t, fleet.Variants, variants)

		for _, variant := range fleet.Variants {
			t.Run(writer+"/"+variant.Name, func(t *testing.T) {
				fleet.variant = &variant
				assert.Equal(t, engine.Stay, fleet.build(t).Action)

				variant.Spec.Upstream.WorkspaceName = "v3"
				result := fleet.build(t)
				app := yaml.MustParse(result.Files["app.yaml"])
				got := []string{app.GetName(), app.GetNamespace(), app.GetDataMap()["mine"]}
				assert.Equal(t, want[variant.Name], got)
				assert.Equal(t, []string{"3", "m"}, []string{app.GetDataMap()["version"], app.GetDataMap()["size"]})
				assert.Equal(t, variant.Name == "conflict", len(result.Conflicts) > 0, result.Conflicts)
				assert.Equal(t, writer == "format1", strings.Contains(result.Files["package-context.yaml"], "namespace: upstream-ns"))
			})
		}
	}
}
