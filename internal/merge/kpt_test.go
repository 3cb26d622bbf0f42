package merge_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kptdev/kpt/pkg/lib/update"
	"github.com/kptdev/kpt/pkg/lib/update/updatetypes"
	"github.com/kptdev/kpt/pkg/lib/util/addmergecomment"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const kptSeeds = 25

// stampedByKpt writes files to a folder and gives them their identities with kpt's own code.
func stampedByKpt(t *testing.T, files krm.Files) string {
	t.Helper()
	dir := testfiles.Dir(t, files)
	require.NoError(t, addmergecomment.Process(dir))
	return dir
}

func updatedByKpt(t *testing.T, strategy string, base, upstream, local krm.Files) krm.Files {
	t.Helper()
	dir := testfiles.Dir(t, local)
	require.NoError(t, update.GetUpdater(strategy).Update(updatetypes.Options{
		RelPackagePath: ".", IsRoot: true, LocalPath: dir, OriginPath: stampedByKpt(t, base), UpdatedPath: stampedByKpt(t, upstream),
	}))
	return testfiles.Read(t, dir)
}

// agreeWithKpt upgrades a package with seeded local edits both ways, and compares by meaning
// wherever kpt loses no edit.
func agreeWithKpt(t *testing.T, dir string) {
	t.Helper()
	base, upstream := testfiles.Read(t, filepath.Join(dir, "v1")), testfiles.Read(t, filepath.Join(dir, "v2"))
	compared := 0
	for seed := range kptSeeds {
		local, tokens := newEditor(t, "local", seed).edit(clone(t, base), seed%7)
		ours := run(t, request(t, base, upstream, local, "upgrade: {onConflict: upstream}"))
		for _, token := range tokens {
			require.True(t, reported(ours, token), "seed %d: %s is lost", seed, token)
		}
		kpts := updatedByKpt(t, "resource-merge", base, upstream, local)
		// kpt brings a map that was deleted locally back as an empty one.
		undeleted := holds(kpts, ": {}") && !holds(ours.Files, ": {}")
		// kpt keeps an edited resource that upstream deleted, which for us is a conflict.
		deletedUpstream := slices.ContainsFunc(ours.Conflicts, func(c merge.Conflict) bool { return c.Upstream == nil && len(c.Path) == 0 })
		if undeleted || deletedUpstream || slices.ContainsFunc(tokens, func(token string) bool { return !holds(kpts, token) }) {
			continue
		}
		// kpt leaves a text file that was edited locally without upstream's changes.
		requireSameMeaning(t, without(kpts, "README.md"), without(ours.Files, "README.md"), seed)
		compared++
	}
	t.Logf("kpt lost no edit for %d of %d seeds", compared, kptSeeds)
	assert.Greater(t, compared, kptSeeds/2)

	for _, strategy := range []string{"copy-merge", "force-delete-replace"} {
		for seed := range 4 {
			local, _ := newEditor(t, "local", seed).edit(clone(t, base), 8)
			ours := run(t, request(t, base, upstream, local, "upgrade: {strategy: "+strategy+"}"))
			requireSameMeaning(t, updatedByKpt(t, strategy, base, upstream, local), ours.Files, seed)
		}
	}
}

func corpusPackages(t *testing.T, pattern string) []string {
	t.Helper()
	if os.Getenv("CORPUS_DIR") == "" {
		t.Skip("set CORPUS_DIR to test on public packages")
	}
	found, err := filepath.Glob(filepath.Join(os.Getenv("CORPUS_DIR"), "packages", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, found)
	return found
}

func TestAgreesWithKpt(t *testing.T) { agreeWithKpt(t, "testdata/shop") }

func TestAgreesWithKptOnTheCorpus(t *testing.T) {
	for _, dir := range corpusPackages(t, "upgrade-*") {
		t.Run(filepath.Base(dir), func(t *testing.T) { agreeWithKpt(t, dir) })
	}
}

func TestACloneByKptIsNoEditOnTheCorpus(t *testing.T) {
	for _, kptfile := range corpusPackages(t, "*/Kptfile") {
		t.Run(filepath.Base(filepath.Dir(kptfile)), func(t *testing.T) {
			upstream := testfiles.Read(t, filepath.Dir(kptfile))
			cloned := testfiles.Read(t, stampedByKpt(t, upstream))
			// Porch stamps Kptfiles too; kpt's folder reader skips them.
			kptfiles := slices.DeleteFunc(upstream.Paths(), func(name string) bool { return !strings.HasSuffix(name, "/Kptfile") })
			requireSameMeaning(t, without(cloned, kptfiles...), without(clone(t, upstream), kptfiles...), 0)

			result := run(t, request(t, upstream, upstream, cloned, fastForward))
			assert.Equal(t, without(cloned, "Kptfile"), without(result.Files, "Kptfile"))
		})
	}
}

// These differences of docs/upgrades.md are shown on kpt's own code.
func TestDeliberateDifferencesFromKpt(t *testing.T) {
	thing := func(spec string) krm.Files { return pkg("t.yaml", resource("Thing", "t", "spec: "+spec+"\n")) }
	moved := func(files krm.Files) krm.Files { return pkg("moved.yaml", files["t.yaml"]) }
	inNamespace := func(namespace string, files krm.Files) krm.Files {
		return edited(t, files, "t.yaml", "  name: t\n", "  name: t\n  namespace: "+namespace+"\n")
	}
	for _, c := range []struct {
		reason                string
		base, upstream, local krm.Files
		// differs is true of kpt's result and not of ours.
		differs func(krm.Files) bool
	}{
		{"kpt keeps an edited text file without upstream's changes", pkg("a.md", "a\nb\nc\n"), pkg("a.md", "new\nb\nc\n"), pkg("a.md", "a\nb\nmine\n"),
			func(f krm.Files) bool { return !holds(f, "new") }},
		{"kpt doubles an edited resource that moved", thing("{a: 1}"), moved(thing("{a: 1}")), clone(t, thing("{a: 2}")),
			func(f krm.Files) bool { return len(f) == 3 }},
		{"kpt doubles an edited resource whose namespace changed", thing("{a: 1}"), inNamespace("other", thing("{a: 1}")), clone(t, thing("{a: 2}")),
			func(f krm.Files) bool { return strings.Count(f["t.yaml"], "kind:") == 2 }},
		{"kpt replaces a custom resource's list", thing("{l: [{name: a}]}"), thing("{l: [{name: a, k: 1}]}"), clone(t, thing("{l: [{name: a}, {name: mine}]}")),
			func(f krm.Files) bool { return !holds(f, "mine") }},
		{"kpt brings a deleted map back empty", thing("{k: 1, m: {a: 1}}"), thing("{k: 2, m: {a: 1}}"), clone(t, thing("{k: 1}")),
			func(f krm.Files) bool { return holds(f, "m: {}") }},
		{"force-delete-replace: kpt keeps a local function", pkg(), pkg(), withMutators("{image: mine}"),
			func(f krm.Files) bool { return holds(f, "mine") }},
		{"copy-merge: kpt drops a resource added to upstream's file", thing("{}"), thing("{}"), pkg("t.yaml", documents(thing("{}")["t.yaml"], configMap("mine", "a: b"))),
			func(f krm.Files) bool { return !holds(f, "mine") }},
	} {
		t.Run(c.reason, func(t *testing.T) {
			// A reason starts with the strategy, unless that is the default.
			strategy, _, named := strings.Cut(c.reason, ": ")
			if !named {
				strategy = "resource-merge"
			}
			assert.True(t, c.differs(updatedByKpt(t, strategy, c.base, c.upstream, c.local)), "kpt")
			assert.False(t, c.differs(run(t, request(t, c.base, c.upstream, c.local, "upgrade: {strategy: "+strategy+"}")).Files), "ours")
		})
	}
}
