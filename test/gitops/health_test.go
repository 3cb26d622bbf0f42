package gitops_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// health is what Argo CD and Flux make of an object.
type health struct {
	argo string
	flux kstatus.Status
}

var (
	healthy     = health{"Healthy", kstatus.CurrentStatus}
	progressing = health{"Progressing", kstatus.InProgressStatus}
	degraded    = health{"Degraded", kstatus.FailedStatus}
	deleting    = health{"Progressing", kstatus.TerminatingStatus}
)

func assertHealth(t require.TestingT, object *unstructured.Unstructured, want health) (message string) {
	result, err := kstatus.Compute(object)
	require.NoError(t, err)
	status, message := argoHealth(t, object)
	assert.Equal(t, want, health{status, result.Status}, "status: %v", object.Object["status"])
	return message
}

// awaitHealth waits for a verdict on the status that the controller writes for the current spec.
func awaitHealth(s *testenv.Space, kind schema.GroupVersionKind, name string, want health) (message string) {
	s.Eventually(func(s *testenv.Space) {
		object := live(s, kind, name)
		observed, _, err := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
		require.NoError(s, err)
		require.Equal(s, object.GetGeneration(), observed)
		message = assertHealth(s, object, want)
	})
	return message
}

// patch returns the server's answer, which the controller has not seen yet.
func patch(s *testenv.Space, kind schema.GroupVersionKind, name, mergePatch string) *unstructured.Unstructured {
	object := live(s, kind, name)
	require.NoError(s, s.Client.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, []byte(mergePatch))))
	return object
}

// A variant and a set, both from bp/app to edge/app, with merge patches of their specs.
var lives = []struct {
	kind                             schema.GroupVersionKind
	spec, invalid, failing, repaired string
	// A suspended variant is not Ready. A suspended set is as Ready as its children.
	suspended health
}{
	{
		kind:      variantKind,
		spec:      `"downstream": {"repo": "edge", "package": "app"}`,
		invalid:   `"deletionPolicy": "never"`,
		failing:   `"deletionPolicy": null, ` + failingPipeline,
		repaired:  `"pipeline": null`,
		suspended: health{"Suspended", kstatus.InProgressStatus},
	},
	{
		kind:      setKind,
		spec:      `"targets": [{"repositories": [{"name": "edge"}]}]`,
		invalid:   `"targets": [{}]`,
		failing:   `"targets": [{"repositories": [{"name": "edge"}], "template": {` + failingPipeline + `}}]`,
		repaired:  `"targets": [{"repositories": [{"name": "edge"}]}]`,
		suspended: health{"Suspended", kstatus.CurrentStatus},
	},
}

const failingPipeline = `"pipeline": {"mutators": [{"image": "starlark:v0.4.3", "configMap": {"source": "fail('no')"}}]}`

func TestHealthThroughALife(t *testing.T) {
	const name = "subject"
	for _, life := range lives {
		t.Run(life.kind.Kind, func(t *testing.T) {
			s := newSpace(t)
			change := func(spec string, want health) (message string) {
				unseen := patch(s, life.kind, name, `{"spec": {`+spec+`}}`)
				if want != life.suspended {
					assertHealth(t, unseen, progressing)
				}
				return awaitHealth(s, life.kind, name, want)
			}
			s.Begin(nil)

			created := &unstructured.Unstructured{}
			require.NoError(t, json.Unmarshal([]byte(`{"spec": {"upstream": {"repo": "bp", "package": "app", "workspaceName": "v2"}, `+life.spec+`}}`), &created.Object))
			created.SetGroupVersionKind(life.kind)
			created.SetName(name)
			created.SetFinalizers([]string{"example.com/hold"})
			s.Create(created)
			assertHealth(t, created, progressing)
			assert.Contains(t, awaitHealth(s, life.kind, name, progressing), "v2", "it waits for its upstream")

			s.Release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
			awaitHealth(s, life.kind, name, healthy)

			assert.Contains(t, change(life.invalid, degraded), "spec.")
			assert.Contains(t, change(life.failing, degraded), "render")
			change(life.repaired, healthy)
			change(`"suspend": true`, life.suspended)
			change(`"suspend": false`, healthy)

			s.Delete(created)
			assertHealth(t, live(s, life.kind, name), deleting)
		})
	}
}
