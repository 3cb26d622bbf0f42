package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// installStockCRD replaces our PackageVariant CRD until repair is called or the test ends.
func installStockCRD(t *testing.T, s *Space) (repair func()) {
	install := func(path string, ours bool) {
		require.NoError(t, env.InstallCRDs(path))
		// kube-apiserver takes a moment to apply the new schema.
		testenv.Expect(s, ours, func(s *Space) bool {
			probe := &v1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Spec: Spec{Suspend: true}}
			require.NoError(s, s.Client.Create(s.Context(), probe, client.DryRunAll))
			return probe.Spec.Suspend
		})
	}
	stock := filepath.Join(env.Root, "test", "e2e", "testdata", "stock-crd.yaml")
	if dir := os.Getenv("PORCH_CRDS"); dir != "" {
		stock = filepath.Join(dir, "config.porch.kpt.dev_packagevariants.yaml")
	}
	repair = func() { install(env.OurCRDs(), true) }
	t.Cleanup(repair)
	install(stock, false)
	return repair
}

func TestObjectsOfTheStockCRDStayUsable(t *testing.T) {
	s := env.Alone(t)
	s.Begin(nil)
	repair := installStockCRD(t, s)
	const upstream = "upstream: {repo: bp, package: app, workspaceName: v1}, downstream: {repo: edge, package: app}"
	specs := map[string]string{
		"sound":         upstream,
		"empty":         "",
		"huge-revision": "upstream: {repo: bp, package: app, revision: 99999999999}, downstream: {repo: edge, package: huge}",
		"odd-policies":  upstream + ", adoptionPolicy: maybe, deletionPolicy: never",
		"odd-function":  upstream + ", pipeline: {mutators: [{name: a.b}]}",
	}
	for name, spec := range specs {
		s.Kubectl(fmt.Sprintf("apiVersion: %s\nkind: PackageVariant\nmetadata: {name: %s}\nspec: {%s}", v1alpha1.GroupVersion, name, spec),
			"create", "--validate=false", "-f", "-")
	}
	repair()
	env.RunController(t)

	s.Ready("sound")
	s.NotReady("huge-revision", v1alpha1.ReasonUpstreamNotFound)
	for _, name := range []string{"empty", "odd-policies", "odd-function"} {
		s.Stalled(name, v1alpha1.ReasonValidationError)
	}
	for name := range specs {
		s.Change(name, func(spec *Spec) { spec.Labels = data{"updated": "yes"} })
		remove(s, name)
	}
}

func TestStopsWritingWhileTheStockCRDIsBack(t *testing.T) {
	s := env.Alone(t)
	controller := env.RunController(t)
	s.Begin(Files{siteFile: point("site", "required")})
	spec := injecting("east")
	spec.Resources = []v1alpha1.ResourceTemplate{{Name: "extra", Template: testenv.ConfigMap("extra", data{"a": "b"})}}
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	files, writes := newestFiles(s), s.Writes()

	repair := installStockCRD(t, s)
	require.Empty(t, s.Variant("pv").Spec.Resources, "the stock CRD hides our fields")
	awaitMetric(s, controller, `pkgvar_crds_outdated 1`)
	s.Source("east", data{"url": "east"})
	s.Eventually(func(s *Space) {
		events := s.Events("pv")
		i := slices.IndexFunc(events, func(event corev1.Event) bool { return event.Reason == crdguard.EventReason })
		require.GreaterOrEqual(s, i, 0, "no warning among %v", events)
		assert.Contains(s, events[i].Message, "kubectl apply")
	})
	require.NoError(t, controller.Stop())
	controller = env.RunController(t)
	awaitMetric(s, controller, `pkgvar_crds_outdated 1`)
	assert.Equal(t, writes, s.Writes())

	repair()
	testenv.Expect(s, data{"url": "east"}, site)
	assert.Equal(t, spec.Resources, s.Variant("pv").Spec.Resources)
	assert.Equal(t, files, newestFiles(s))
	awaitMetric(s, controller, `pkgvar_crds_outdated 0`)
}

func TestAVariantPrunedByTheStockCRDKeepsItsResources(t *testing.T) {
	s := env.Alone(t)
	env.RunController(t)
	s.Begin(nil)
	resources := []v1alpha1.ResourceTemplate{{Name: "extra", Template: testenv.ConfigMap("extra", data{"a": "b"})}}
	s.CreateVariant("pv", Spec{Resources: resources})
	s.Ready("pv")
	files, writes := newestFiles(s), s.Writes()

	repair := installStockCRD(t, s)
	s.Change("pv", moveTo("edge")) // This stores the variant without its resources.
	repair()
	testenv.Expect(s, true, func(s *Space) bool {
		return slices.ContainsFunc(s.Variant("pv").Status.Conditions, func(c metav1.Condition) bool { return c.Reason == v1alpha1.ReasonFieldsPruned })
	})
	assert.Equal(t, writes, s.Writes())

	s.Change("pv", func(spec *Spec) { spec.Resources = resources })
	s.Ready("pv")
	assert.Equal(t, "edge", appNamespace(s))
	assert.Equal(t, files, newestFiles(s))
}
