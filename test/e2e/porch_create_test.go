package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	cloning "github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestPorchCloneContent(t *testing.T) {
	s := porchOnly(t, Files{
		kptfileName: "# a comment\n" + testenv.Kptfile(),
		contextFile: packageContext(data{"region": "eu"}),
		"notes.txt": "left   alone\r\n",
	})
	draft := cloneByHand(s.At("edge", "team/x"), "w")
	lock := s.Revision(release1).Status.SelfLock
	files := s.Files(draft.Name)

	assert.Equal(t, "edge.team.x.w", draft.Name)
	assert.Equal(t, porch.Draft, draft.Spec.Lifecycle)
	assert.Zero(t, draft.Spec.Revision)
	assert.Equal(t, "app/v1", lock.Git.Ref)
	assert.Equal(t, lock, draft.Status.UpstreamLock)
	assert.NotContains(t, files[kptfileName], "a comment")
	assert.Contains(t, files[appFile], "metadata: # kpt-merge: base/app")
	assert.Contains(t, files[appFile], "internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'")
	assert.Equal(t, "left   alone\r\n", files["notes.txt"])
	assert.Equal(t, data{"name": "team/x", "package-path": "team/x"}, s.At("edge", "team/x").Doc(contextFile).GetDataMap())

	predicted, err := cloning.AsPorch(s.Files(release1), cloning.Options{Package: "team/x", Lock: kptfile.Lock(*lock.Git), Deployment: true})
	require.NoError(t, err)
	assert.True(t, krm.Equal(predicted, files), "the engine predicts\n%v\nbut Porch made\n%v", predicted, files)
}

func TestPorchCloneKeepsTheContextOfABlueprint(t *testing.T) {
	s := porchOnly(t, Files{contextFile: packageContext(data{"region": "eu"})}).At("bp", "derived")
	cloneByHand(s, "w")
	assert.Equal(t, "eu", s.Doc(contextFile).GetDataMap()["region"])
}

func TestPorchCreateRenders(t *testing.T) {
	s := porchOnly(t, Files{kptfileName: testenv.Kptfile(testenv.Starlark(
		"for r in ctx.resource_list['items']:\n  if r['metadata']['name'] == 'app' and 'data' in r:\n    r['data']['size'] += '+'\n"))})
	upstream := s.At("bp", "app").Doc(appFile).GetDataMap()["size"]
	cloneByHand(s, "w")
	assert.Equal(t, upstream+"+", s.Doc(appFile).GetDataMap()["size"])
}

func TestPorchCreateReplacesGatesAndMergesAnnotations(t *testing.T) {
	s := porchOnly(t, Files{kptfileName: testenv.Kptfile() + "  readinessGates:\n  - conditionType: inherited\n"})
	gates := func(name string) []porch.ReadinessGate { return []porch.ReadinessGate{{ConditionType: name}} }
	assert.Equal(t, gates("inherited"), cloneByHand(s.At("edge", "plain"), "w").Spec.ReadinessGates)

	source := release1
	for workspace, task := range []func(string) porch.Task{testenv.CloneTask, testenv.EditTask} {
		name := []string{"cloned", "edited"}[workspace]
		draft := s.NewRevision(name, task(source))
		draft.Spec.ReadinessGates = gates(name)
		draft.Spec.PackageMetadata = &porch.PackageMetadata{Annotations: data{name: "yes"}}
		s.Create(draft)
		assert.Equal(t, gates(name), draft.Spec.ReadinessGates)
		assert.Subset(t, s.Doc(kptfileName).GetAnnotations(), data{"cloned": "yes", name: "yes", "config.kubernetes.io/local-config": "true"})
		s.Approve(draft.Name) // The server does not enforce gates.
		source = draft.Name
	}
}

func TestPorchRefusesCreates(t *testing.T) {
	s := porchOnly(t, nil)
	cloneByHand(s, "w")
	cloneByHand(s.At("edge", "team/x"), "w")
	clone := testenv.CloneTask(release1)
	for _, c := range []struct {
		reason, pkg, workspace string
		task                   porch.Task
		message                string
	}{
		{"a workspace is used once", "app", "w", clone, "package revision workspaceNames must be unique"},
		{"only a first revision is a clone", "app", "other", clone, "`clone` cannot create a new revision"},
		{"no package lies inside another", "app/sub", "w", clone, "packages cannot be nested"},
		{"only last segments are compared", "x", "w", clone, "package revision workspaceNames must be unique"},
		{"so x counts as cloned already", "x", "other", clone, "`clone` cannot create a new revision"},
		{"an edit starts from a published revision", "app", "next", testenv.EditTask("edge.app.w"), "source revision must be published"},
		{"an edit stays in its package", "app", "next", testenv.EditTask(release1), "must be from same package"},
		{"the source must exist", "new", "w", testenv.CloneTask("bp.none.v1"), "cannot find package revision"},
	} {
		t.Log(c.reason)
		refused(s, tryCreate(s.At("edge", c.pkg), c.workspace, c.task), http.StatusInternalServerError, c.message)
	}
}

func TestPorchRefusesADotInAWorkspace(t *testing.T) {
	s := porchOnly(t, nil)
	refused(s, tryCreate(s, "v1.2.0", testenv.CloneTask(release1)), http.StatusUnprocessableEntity, "must not contain dots")
}

func TestPorchClonesANestedPathTwice(t *testing.T) {
	s := porchOnly(t, nil).At("edge", "team/x")
	first := cloneByHand(s, "one")
	cloneByHand(s, "two")
	assert.Len(t, s.Revisions(), 2)

	s.Write(first.Name, Files{"mine.txt": "work"})
	refused(s, tryCreate(s, "one", testenv.CloneTask(release1)), http.StatusInternalServerError, "non-fast-forward update")
	assert.Contains(t, s.Files(first.Name), "mine.txt")
}

func TestPorchAnnouncesAFailedCreate(t *testing.T) {
	s := porchOnly(t, nil)
	events := announced(s, func() {
		refused(s, tryCreate(s, "w", testenv.CloneTask("bp.none.v1")), http.StatusInternalServerError, "")
	})
	assert.Subset(t, []string{"ADDED edge.app.w", "DELETED edge.app.w"}, events)
	assert.Empty(t, s.Revisions())
}

func TestPorchIgnoresDryRunAndPreconditions(t *testing.T) {
	s := porchOnly(t, nil)
	draft := s.NewRevision("w", testenv.CloneTask(release1))
	require.NoError(t, s.Client.Create(s.Context(), draft, client.DryRunAll))
	assert.Len(t, s.Revisions(), 1)
	require.NoError(t, s.Client.Delete(s.Context(), draft, client.Preconditions{ResourceVersion: new("other")}))
	refused(s, tryGet(s, draft.Name), http.StatusNotFound, draft.Name)
}
