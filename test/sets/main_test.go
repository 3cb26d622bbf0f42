// Package sets tests PackageVariantSets end to end, with the controller's own binary.
package sets

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

// onV1Alpha2 puts every repository on Porch's newer API.
var onV1Alpha2 = os.Getenv("PORCH_API") == "v1alpha2"

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{V1Alpha2: onV1Alpha2}))
}

// space is a namespace with a controller of its own and a set named "set".
type space struct {
	*testenv.Space
	t          *testing.T
	flags      []string
	controller *testenv.Controller
}

func begin(t *testing.T, flags ...string) *space {
	s := &space{Space: env.NewSpace(t), t: t}
	if onV1Alpha2 {
		s.Space = s.OnV1Alpha2()
	}
	s.flags = append(flags, "--namespaces="+s.Namespace)
	s.Begin(nil)
	s.start()
	return s
}

func (s *space) start() { s.controller = env.RunController(s.t, s.flags...) }

func (s *space) repo(name, key, value string) {
	s.Repo(name, func(r *porch.Repository) { r.Labels = map[string]string{key: value} })
}

// manifest takes the inside of a spec in YAML's flow style. The default upstream is v1 of bp/app.
func manifest(spec string) string {
	if !strings.Contains(spec, "upstream:") {
		spec = "upstream: {repo: bp, package: app, workspaceName: v1}, " + spec
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: set}, spec: {%s}}", v1alpha2.GroupVersion, v1alpha2.Kind, strings.ReplaceAll(spec, "\t", ""))
}

func (s *space) apply(spec string) {
	body, err := yaml.YAMLToJSON([]byte(manifest(spec)))
	require.NoError(s, err)
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "set"}}
	require.NoError(s, s.Client.Patch(s.Context(), set, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner("user"), client.FieldValidation("Strict")))
}

func readSet(s *testenv.Space) *v1alpha2.PackageVariantSet {
	set := &v1alpha2.PackageVariantSet{}
	s.Get("set", set)
	return set
}

func (s *space) status() v1alpha2.PackageVariantSetStatus { return readSet(s.Space).Status }

// await waits until Ready, for the current spec, has a reason and a message with every part.
func (s *space) await(reason string, parts ...string) (status v1alpha2.PackageVariantSetStatus) {
	s.t.Helper()
	s.Eventually(func(s *testenv.Space) {
		set := readSet(s)
		require.Equal(s, set.Generation, set.Status.ObservedGeneration)
		ready := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionReady)
		require.Equal(s, reason, ready.Reason, ready.Message)
		assert.Equal(s, reason == v1alpha2.ReasonReconciled, ready.Status == metav1.ConditionTrue)
		for _, part := range parts {
			assert.Contains(s, ready.Message, part)
		}
		status = set.Status
	})
	return status
}

// recheck returns after a whole pass on live state, so what has not happened by then is not due.
func (s *space) recheck() {
	token := s.status().LastHandledReconcileAt + "x"
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.RequestedAtAnnotation, token)
	require.NoError(s, s.Client.Patch(s.Context(), readSet(s.Space), client.RawPatch(types.MergePatchType, patch)))
	testenv.Expect(s.Space, token, func(s *testenv.Space) string { return readSet(s).Status.LastHandledReconcileAt })
}

func (s *space) expectChildren(names ...string) {
	s.t.Helper()
	testenv.Expect(s.Space, names, (*testenv.Space).Variants)
}
