package parity

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// These are the cases in which the controller, its preview and build could each give another answer.

// refused applies input, which the preview, the controller and build must all refuse with the same words.
func (w twin) refused(input, reason, words string) {
	code, out := diffCluster(w.Space, input)
	assert.Equal(w, cli.ExitError, code, out)
	assert.Contains(w, out, words)

	w.Kubectl(input, "apply", "-f", "-")
	assert.Contains(w, w.Stalled("v", reason), words)

	before := w.built()
	code, out = pkgvar(w.Space, input, "build", "--repos", w.dir)
	assert.Equal(w, cli.ExitError, code, out)
	assert.Contains(w, out, words)
	assert.Equal(w, before, w.built())
}

// publish gives both sides a revision that a person made.
func (w twin) publish(workspace string, files krm.Files) {
	w.Publish(workspace, files)
	testfiles.Write(w.t, filepath.Join(w.dir, "edge", w.pkg), files)
}

func (w twin) release(workspace string, files krm.Files) {
	w.Release(workspace, files)
	w.mirror(workspace)
}

func TestABaseIsLookedUpInTheLocksPackage(t *testing.T) {
	both := newTwin(t, "app", nil)
	both.At("bp", "other").Publish("v1", krm.Files{krm.KptfileName: testenv.Kptfile(), testenv.AppFile: testenv.App("other", "s"), "README.md": "", "package-context.yaml": ""})
	testfiles.Write(t, filepath.Join(both.dir, "bp", "other"), both.Files("bp.other.v1"))
	testfiles.Commit(t, filepath.Join(both.dir, "bp"), "Release", "other/v1")
	both.apply(variant("v1", "app", ""))
	both.edit("size: s", "size: local")
	loseBase := func(files krm.Files) {
		before, after, _ := strings.Cut(files[krm.KptfileName], "commit: ")
		_, after, _ = strings.Cut(after, "\n")
		files[krm.KptfileName] = before + "commit: " + strings.Repeat("ab", 20) + "\n" + after
	}
	both.Kubectl("", "patch", "packagevariant", "v", "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	both.NotReady("v", v1alpha1.ReasonSuspended)
	both.change(loseBase)
	both.Approve(both.Newest().Name)

	both.apply(strings.Replace(variant("v1", "app", "\n  suspend: false\n  upgrade: {base: v1}"), "repo: bp, package: app", "repo: bp, package: other", 1))
	assert.Equal(t, map[string]string{"version": "other", "size": "local"}, both.Doc(testenv.AppFile).GetDataMap())
}

func TestAPackageWithNoLockWaitsForItsUpstreamToChange(t *testing.T) {
	const adopting = "\n  adoptionPolicy: adoptExisting\n  packageContext: {data: {region: east}}"
	both := newTwin(t, "app", nil)
	both.Publish("by-hand", krm.Files{testenv.AppFile: testenv.App("0", "s")})
	testfiles.Write(t, filepath.Join(both.dir, "edge", "app"), both.Files("edge.app.by-hand"))
	both.apply(variant("v1", "app", adopting))
	both.Ship("v")
	assert.Equal(t, "0", both.Doc(testenv.AppFile).GetDataMap()["version"])

	both.release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
	both.refused(variant("v2", "app", adopting), v1alpha1.ReasonBaseNotFound, "no upstreamLock")
	both.apply(variant("v2", "app", adopting+"\n  upgrade: {strategy: force-delete-replace}"))
	assert.Equal(t, "2", both.Doc(testenv.AppFile).GetDataMap()["version"])
}

func TestARenamedVariantTakesOverItsFunctionsAndResources(t *testing.T) {
	const policies = "  deletionPolicy: orphan\n  adoptionPolicy: adoptExisting"
	both := newTwin(t, "app", richPackage)
	both.apply(variant("v1", "app", everything+policies) + siteSource)
	both.Ship("v")
	both.Kubectl("", "delete", "packagevariant", "v")

	both.apply(strings.Replace(variant("v1", "app", everything+policies), "{name: v}", "{name: renamed}", 1) + siteSource)
	require.Len(t, both.Pipeline().Mutators, 1)
	assert.Equal(t, "PackageVariant.renamed.ns.0", both.Pipeline().Mutators[0].Name)
}

func TestAChangeThatThePipelineUndoesIsNamed(t *testing.T) {
	const reset = "[r['data'].update(region='west') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'kptfile.kpt.dev']"
	input := variant("v1", "app", "\n  packageContext: {data: {region: east}}")
	both := newTwin(t, "app", krm.Files{krm.KptfileName: testenv.Kptfile(testenv.Starlark(reset))})
	both.apply(input)

	assert.Contains(t, both.Await("v", v1alpha1.ConditionOverridden, metav1.ConditionTrue, v1alpha1.ReasonUndoneByPipeline).Message, "region")
	code, out := pkgvar(both.Space, input, "build", "--repos", both.dir)
	assert.Equal(t, cli.ExitOK, code)
	assert.Regexp(t, "pipeline reverts this: .*region", out)
}

func TestAFirstRevisionInheritsNoConflict(t *testing.T) {
	conflicted := strings.Replace(testenv.Kptfile(), "info:\n", "info:\n  readinessGates:\n  - conditionType: "+v1alpha1.MergeConflictGate+"\n", 1) +
		"status:\n  conditions:\n  - {type: " + v1alpha1.MergeConflictGate + ", status: \"False\", message: of the variant further up}\n"
	both := newTwin(t, "app", krm.Files{krm.KptfileName: conflicted})
	both.apply(variant("v1", "app", ""))
	both.Ready("v")
	assert.NotContains(t, both.built()[krm.KptfileName], v1alpha1.MergeConflictGate)
}

func TestAHeadTakenAtATagsCommitIsThatTag(t *testing.T) {
	both := newTwin(t, "app", nil)
	both.apply(variant("main", "app", ""))
	both.Ship("v")
	input := variant("v1", "app", "")

	code, out := diffCluster(both.Space, input)
	assert.Equal(t, cli.ExitOK, code, out)
	both.Kubectl(input, "apply", "-f", "-")
	both.Await("v", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Len(t, both.Revisions(), 1)
	code, out = pkgvar(both.Space, input, "diff", "--repos", both.dir)
	assert.Equal(t, cli.ExitOK, code, out)
}

func TestThePreviewRefusesAFileThatPorchWouldCorrupt(t *testing.T) {
	const latin1 = "caf\xe9\n"
	input := variant("v1", "app", "\n  packageContext: {data: {region: east}}")
	both := newTwin(t, "app", krm.Files{"notes.txt": latin1})

	code, out := diffCluster(both.Space, input)
	assert.Equal(t, cli.ExitError, code)
	assert.Contains(t, out, "notes.txt")
	both.Kubectl(input, "apply", "-f", "-")
	assert.Contains(t, both.Stalled("v", v1alpha1.ReasonInvalidPackage), "notes.txt")

	// A folder holds any bytes.
	require.NoError(t, os.WriteFile(filepath.Join(both.dir, "bp", "app", "notes.txt"), []byte(latin1), 0o644))
	code, out = pkgvar(both.Space, strings.Replace(input, ", workspaceName: v1", "", 1), "build", "--repos", both.dir)
	require.Equal(t, cli.ExitOK, code, out)
	assert.Equal(t, latin1, both.built()["notes.txt"])
}

func TestASuspendedSetsChangeReachesNoChild(t *testing.T) {
	both := newTwin(t, "a", nil)
	both.apply(setOf("a", "one"))
	suspended := setOf("a", "two") + "  suspend: true\n"

	code, out := diffCluster(both.Space, suspended)
	assert.Equal(t, cli.ExitOK, code, out)
	code, out = pkgvar(both.Space, suspended, "diff", "--repos", both.dir)
	assert.Equal(t, cli.ExitOK, code, out)
	both.Kubectl(suspended, "apply", "-f", "-")
	both.Kubectl("", "wait", "packagevariantset/fleet", "--for=jsonpath={.status.observedGeneration}=2")
	both.Still("fleet-edge-a")
	assert.Equal(t, "one", both.Doc(testenv.AppFile).GetNamespace())
}

func TestEditsAreTheSameInAClusterAndInFolders(t *testing.T) {
	input := variant("v1", "app", everything) + siteSource
	both := newTwin(t, "app", richPackage)
	both.apply(input)
	both.Ship("v")
	both.publish("site", krm.Files{"extra.txt": "by hand\n"})
	both.Ready("v")

	code, inFolders := pkgvar(both.Space, input, "edits", "--repos", both.dir)
	assert.Equal(t, cli.ExitDifference, code, inFolders)
	assert.Contains(t, inFolders, "extra.txt: added in 1 package: edge/app")
	_, inCluster := pkgvar(both.Space, input, "edits", "--cluster", "--kubeconfig", env.Kubeconfig(), "-n", both.Namespace)
	assert.Equal(t, inFolders, inCluster)
}
