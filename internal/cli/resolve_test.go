package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// withConflicts gives lima five conflicts: a field, two keys of a Secret, and two parts of a text. Osaka shares the first.
func withConflicts(t *testing.T) exampleFleet {
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{
		"repos/catalog/web/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  a: base-first\n  b: base-second\n",
		"repos/catalog/web/notes.txt":   "base-first\n1\n2\n3\n4\nbase-second\n",
	})
	require.Equal(t, ExitOK, e.run("build").code)
	for repo, side := range map[string]string{"lima": "site-", "catalog": "new-"} {
		for _, file := range []string{"secret.yaml", "secret.yaml", "notes.txt", "notes.txt"} {
			e.edit("repos/"+repo+"/web/"+file, "base-", side)
		}
	}
	e.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	e.edit("repos/osaka/web/deployment.yaml", "replicas: 2", "replicas: 5")
	e.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	return e
}

func (e exampleFleet) inLima(name string) string {
	return testfiles.Read(e, e.dir)["repos/lima/web/"+name]
}

func (e exampleFleet) take(side string, args ...string) {
	e.Helper()
	got := e.run(append([]string{"resolve", "--yes", "--take", side}, args...)...)
	require.Equal(e, ExitOK, got.code, got.out+got.err)
}

func TestResolveListsASharedConflictOnceAndWritesNothing(t *testing.T) {
	e := withConflicts(t)
	before := testfiles.Read(t, e.dir)
	got := e.run("resolve")
	assert.Equal(t, ExitDifference, got.code, got.err)
	assert.Contains(t, got.out, "spec.replicas: upstream has 3, local had 5\n  base had 2\n  in 2 packages: lima/web, osaka/web\n")
	assert.NotContains(t, e.run("resolve", "--resource", "secret/key").out, "-first")
	for _, args := range [][]string{{"--take", "local"}, {"--take", "mine", "-y"}, {"--take", "local", "-y", "--field", "spec.rep"}} {
		assert.Equal(t, ExitError, e.run(append([]string{"resolve"}, args...)...).code, args)
	}
	assert.Equal(t, before, testfiles.Read(t, e.dir))
}

func TestResolveSettlesEachConflictItsOwnWay(t *testing.T) {
	for name, build := range map[string][]string{"written": {"build"}, "held": {"build", "--strict"}} {
		t.Run(name, func(t *testing.T) {
			e := withConflicts(t)
			require.Contains(t, e.run(build...).out, "pkgvar resolve")
			e.take("upstream", "--field", "stringData.a")
			e.take("local", "--field", "spec.replicas")
			// What is settled stays so when the package is derived again.
			testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/more.txt": "more\n"})
			assert.Equal(t, 3, strings.Count(e.run("build").out, "conflict: "))
			e.take("local", "--resource", "key")
			e.edit("repos/lima/web/notes.txt", "3\n", "three\n")
			e.take("local", "--file", "notes.txt")

			got := e.run("build", "--strict")
			assert.Equal(t, ExitOK, got.code, got.out+got.err)
			assert.Contains(t, e.inLima("deployment.yaml"), "replicas: 5")
			assert.Contains(t, e.inLima("secret.yaml"), "a: new-first\n  b: site-second\n")
			assert.Equal(t, "site-first\n1\n2\nthree\n4\nsite-second\n", e.inLima("notes.txt"))
			assert.NotContains(t, e.inLima("Kptfile"), "conflict")
			assert.Equal(t, result{ExitOK, "No open conflicts found.\n", ""}, e.run("resolve"))
		})
	}
}

func TestResolveKeepsOrReplacesACorrection(t *testing.T) {
	for side, want := range map[string]string{"current": "replicas: 7", "upstream": "replicas: 3", "local": "replicas: 5"} {
		t.Run(side, func(t *testing.T) {
			e := withConflicts(t)
			require.Equal(t, ExitDifference, e.run("build").code)
			e.edit("repos/lima/web/deployment.yaml", "replicas: 3", "replicas: 7")
			e.take(side)
			assert.Equal(t, ExitOK, e.run("build", "--strict").code)
			assert.Contains(t, e.inLima("deployment.yaml"), want)
		})
	}
}

func TestResolveTakesTheFilesOfAHeldPackageAsCurrent(t *testing.T) {
	e := withConflicts(t)
	e.take("current")
	assert.Contains(t, e.inLima("deployment.yaml"), "replicas: 5")
}

func TestResolveAsksForEachConflict(t *testing.T) {
	var shared sharedConflicts
	for _, site := range []string{"a", "b"} {
		shared.add(fleet.Result{Target: site, Open: []record.Conflict{{Text: "f: Pod " + site + "/p: x: differs"}, {Text: "g: differs"}}}, conflictFilter{})
	}
	var out strings.Builder
	decisions, err := askForEach(Streams{In: strings.NewReader("what\nl\n\n"), Out: &out, Err: &out}, shared)
	require.NoError(t, err)
	assert.Equal(t, fleet.Decisions{"a": {"f: Pod a/p: x: differs": "local"}, "b": {"f: Pod b/p: x: differs": "local"}}, decisions)
	_, err = askForEach(Streams{In: strings.NewReader("l\n"), Out: &out, Err: &out}, shared)
	require.ErrorContains(t, err, "nothing was settled")
}

func TestStatusPrintsAConflictOnce(t *testing.T) {
	const conflict = "upstream has 3, local had 5"
	stalled := cluster.Blocker{Reason: v1alpha1.ReasonMergeConflict, Message: "merge conflicts wait for a person in draft: " + conflict}
	gated := cluster.Blocker{Reason: v1alpha1.ReasonGated, Message: v1alpha1.MergeConflictGate + " is False: Settle these:\n" + conflict}
	variant := cluster.Variant{Blockers: []cluster.Blocker{stalled}, Revisions: []cluster.Revision{{Blockers: []cluster.Blocker{gated}}}}
	for _, blockers := range [][]cluster.Blocker{variant.Blockers, nil} {
		variant.Blockers = blockers
		var out strings.Builder
		writeTree(&out, cluster.Status{Sets: []cluster.Set{{Blockers: []cluster.Blocker{stalled, stalled}, Variants: []cluster.Variant{variant}}}})
		assert.Equal(t, 1, strings.Count(out.String(), conflict), out.String())
	}
}

func TestResolveSettlesItemsAndDeletions(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: job\nspec:\n  containers:\n  - name: job\n    args:\n    - --a=base\n    - --same\n    - --b=base\n"
	const gone = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: gone\ndata:\n  key: base\n"
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/pod.yaml": pod, "repos/catalog/web/gone.yaml": gone, "repos/catalog/web/gone.txt": "base\n"})
	testfiles.Write(t, e.dir, krm.Files{
		"repos/catalog/web/sub/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: sub\n", "repos/catalog/web/sub/a.txt": "base\n",
	})
	require.Equal(t, ExitOK, e.run("build").code)
	for _, file := range []string{"pod.yaml", "pod.yaml", "gone.yaml", "gone.txt", "sub/a.txt"} {
		e.edit("repos/lima/web/"+file, "base\n", "site\n")
	}
	testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/pod.yaml": strings.ReplaceAll(pod, "base", "new")})
	for _, file := range []string{"gone.yaml", "gone.txt", "sub"} {
		require.NoError(t, os.RemoveAll(filepath.Join(e.dir, "repos/catalog/web", file)))
	}
	require.Equal(t, ExitDifference, e.run("build").code)

	e.take("local", "--resource", "ConfigMap/gone")
	e.take("local", "--file", "gone.txt")
	e.take("local", "--file", "sub/")
	e.take("local", "--field", "spec.containers")

	assert.Equal(t, ExitOK, e.run("build", "--strict").code)
	assert.Regexp(t, `--a=site\n +- --same\n +- --b=site\n`, e.inLima("pod.yaml"))
	assert.Contains(t, e.inLima("gone.yaml"), "key: site")
	assert.Equal(t, "site\n", e.inLima("gone.txt"))
	assert.Equal(t, "site\n", e.inLima("sub/a.txt"))
}

func TestResolveCallsNoPackageFreeOfConflictsThatItCannotRead(t *testing.T) {
	e := buildExample(t)
	e.edit("repos/lima/web/Kptfile", "kind: Kptfile", "kind: [")
	got := e.run("resolve")
	assert.Equal(t, ExitError, got.code)
	assert.Contains(t, got.out+got.err, "lima/web")
	assert.NotContains(t, got.out, "No open conflicts")
}
