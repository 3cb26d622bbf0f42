package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestPorchCommitsEveryWrite(t *testing.T) {
	s := porchOnly(t, nil)
	draft := cloneByHand(s, "w")
	events := announced(s, func() { s.Write(draft.Name, nil) })
	assert.Equal(t, []string{"ADDED " + draft.Name}, events)
	assert.NotEqual(t, draft.ResourceVersion, s.Revision(draft.Name).ResourceVersion)
}

func TestPorchPatchesFiles(t *testing.T) {
	s := porchOnly(t, Files{"old.txt": "old"})
	name := cloneByHand(s, "w").Name
	resources := resourcesOf(s, name)
	patch := mergePatch(fmt.Sprintf(`{"metadata":{"resourceVersion":%q},"spec":{"resources":{"old.txt":null,"new.txt":"new"}}}`, resources.ResourceVersion))

	require.NoError(t, s.Client.Patch(s.Context(), resources, patch))
	assert.Equal(t, []string{kptfileName, "README.md", appFile, "new.txt", contextFile}, s.Files(name).Paths())
	assert.Equal(t, resources.ResourceVersion, s.Revision(name).ResourceVersion)
	refused(s, s.Client.Patch(s.Context(), resources, patch), http.StatusInternalServerError, "the object has been modified")
}

func TestPorchRendersAndReserialises(t *testing.T) {
	s := porchOnly(t, nil)
	resources := resourcesOf(s, cloneByHand(s, "w").Name)
	move := testenv.SetNamespace("moved")
	resources.Spec.Resources[kptfileName] = testenv.Kptfile(move)
	resources.Spec.Resources["odd.yaml"] = "apiVersion:   v1\nkind: Thing\nmetadata:\n      name: odd\n"
	require.NoError(t, s.Client.Update(s.Context(), resources))

	assert.Equal(t, "moved", s.Doc(appFile).GetNamespace())
	assert.Contains(t, resources.Spec.Resources["odd.yaml"], "apiVersion: v1\nkind: Thing\nmetadata:\n  name: odd\n")
	require.Len(t, resources.Status.RenderStatus.Result.Items, 1)
	assert.Equal(t, move.Image, resources.Status.RenderStatus.Result.Items[0].Image)
}

func TestPorchRefusesWrites(t *testing.T) {
	s := porchOnly(t, nil)
	draft := cloneByHand(s, "w")
	tagged := testenv.Noop("a")
	tagged.Tag = "v1"
	for _, c := range []struct{ reason, path, text, message string }{
		{"a function fails", kptfileName, testenv.Kptfile(testenv.Starlark("fail('no quota')")), "function failure"},
		{"a function is not built in", kptfileName, testenv.Kptfile(v1alpha1.Function{Image: "apply-setters:v0.2.2"}), "Error rendering package"},
		{"a Kptfile field is unknown", kptfileName, testenv.Kptfile(tagged), "field tag not found"},
		{"YAML is broken", "chart.yaml", "{{- if .on }}\na: b\n{{- end }}\n", "failed to heal resources"},
	} {
		t.Log(c.reason)
		resources := resourcesOf(s, draft.Name)
		resources.Spec.Resources[c.path] = c.text
		answer := refused(s, s.Client.Update(s.Context(), resources), http.StatusInternalServerError, c.message)
		assert.NotContains(t, answer.Message, "no quota")
		assert.Equal(t, draft.ResourceVersion, s.Revision(draft.Name).ResourceVersion, "nothing is stored")
	}

	s.SetLifecycle(draft.Name, porch.Proposed)
	refused(s, s.Client.Update(s.Context(), resourcesOf(s, draft.Name)), http.StatusInternalServerError, "cannot update a package revision with lifecycle value")
}

func TestPorchMirrorsTheKptfile(t *testing.T) {
	s := porchOnly(t, nil)
	draft := cloneByHand(s, "w")
	other := strings.Repeat("a", 40)
	s.Edit(draft.Name, func(files Files) {
		files[kptfileName] = strings.Replace(files[kptfileName], draft.Status.UpstreamLock.Git.Commit, other, 1) +
			"  readinessGates:\n  - conditionType: tested\nstatus:\n  conditions:\n  - {type: tested, status: \"True\", reason: Passed}\n"
	})
	draft = s.Revision(draft.Name)
	assert.Equal(t, other, draft.Status.UpstreamLock.Git.Commit)
	assert.Equal(t, []porch.ReadinessGate{{ConditionType: "tested"}}, draft.Spec.ReadinessGates)
	assert.Equal(t, []porch.Condition{{Type: "tested", Status: "True", Reason: "Passed"}}, draft.Status.Conditions)

	draft.Spec.ReadinessGates = []porch.ReadinessGate{{ConditionType: "signed"}}
	draft.Spec.PackageMetadata.Annotations = data{"only": "this"}
	draft.Status.Conditions = []porch.Condition{{Type: "signed", Status: "False"}}
	require.NoError(t, s.Client.Update(s.Context(), draft))
	text := s.Files(draft.Name)[kptfileName]
	assert.Equal(t, data{"only": "this"}, s.Doc(kptfileName).GetAnnotations())
	assert.Equal(t, 2, strings.Count(text, "signed"))
	assert.NotContains(t, text, "tested")
}
