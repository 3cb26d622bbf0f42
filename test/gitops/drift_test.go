package gitops_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestAppliedVariantsAndSetsDoNotDrift(t *testing.T) {
	for side, mode := range applyModes {
		t.Run(side, func(t *testing.T) {
			s := newSpace(t)
			s.Repo("blueprints", testenv.Blueprints)
			s.Repo("edge")
			s.Repo("store", func(r *porch.Repository) { r.Labels = map[string]string{"fleet": "stores"} })
			blueprint := s.At("blueprints", "app")
			blueprint.Publish("v1", krm.Files{krm.KptfileName: testenv.Kptfile(), testenv.AppFile: testenv.App("1", "s")})

			s.Kubectl("", "apply", mode, "-k", sample("basic"))
			for repo, variant := range map[string]string{"edge": "edge-app", "store": "stores-store-app"} {
				s := s.At(repo, "app")
				s.Ship(variant)
				s.Await(variant, v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
				assert.Equal(t, repo, s.Doc(testenv.AppFile).GetNamespace())
			}
			// The set resolves its upstream anew, and must not write that to its own spec.
			blueprint.Publish("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
			testenv.Expect(s.At("store", "app"), "2", func(s *testenv.Space) string { return s.Doc(testenv.AppFile).GetDataMap()["version"] })
			awaitHealth(s, setKind, "stores", healthy)

			assert.Empty(t, s.Kubectl("", "diff", mode, "-k", sample("basic")))
			assertOnlyStatusAndFinalizer(t, live(s, variantKind, "edge-app"), v1alpha1.FieldManager)
			assertOnlyStatusAndFinalizer(t, live(s, setKind, "stores"), v1alpha2.FieldManager)
		})
	}
}

// assertOnlyStatusAndFinalizer catches what kubectl diff overlooks: a field that was added.
func assertOnlyStatusAndFinalizer(t *testing.T, object *unstructured.Unstructured, manager string) {
	t.Helper()
	assert.EqualValues(t, 1, object.GetGeneration())
	wroteStatus := false
	for _, entry := range object.GetManagedFields() {
		if strings.HasPrefix(entry.Manager, "kubectl") {
			continue
		}
		assert.Equal(t, manager, entry.Manager)
		if entry.Subresource == "status" {
			wroteStatus = true
			continue
		}
		var fields map[string]map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields))
		assert.Equal(t, []string{"f:metadata"}, slices.Collect(maps.Keys(fields)))
		assert.Equal(t, []string{"f:finalizers"}, slices.Collect(maps.Keys(fields["f:metadata"])))
	}
	assert.True(t, wroteStatus, "no manager has written the status")
}

func TestChildrenDoNotInheritTrackingMetadata(t *testing.T) {
	s := newSpace(t)
	s.Begin(nil)
	set := newSet()
	set.Labels = map[string]string{
		"app.kubernetes.io/instance": "fleet", "argocd.argoproj.io/instance": "fleet",
		"kustomize.toolkit.fluxcd.io/name": "fleet", "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
	}
	set.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "fleet:config.porch.kpt.dev/PackageVariantSet:default/set"}

	s.Create(set)
	s.Ready(childName)

	for _, object := range []metav1.Object{s.Variant(childName), s.Newest()} {
		for key := range set.Labels {
			assert.NotContains(t, object.GetLabels(), key)
		}
		for key := range set.Annotations {
			assert.NotContains(t, object.GetAnnotations(), key)
		}
	}
}

// childName is the one child of newSet.
const childName = "set-edge-app"

// newSet returns the set "set" from bp/app to edge/app.
func newSet() *v1alpha2.PackageVariantSet {
	return &v1alpha2.PackageVariantSet{
		ObjectMeta: metav1.ObjectMeta{Name: "set"},
		Spec: v1alpha2.PackageVariantSetSpec{
			Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"},
			Targets:  []v1alpha2.Target{{Repositories: []v1alpha2.RepositoryTarget{{Name: "edge"}}}},
		},
	}
}
