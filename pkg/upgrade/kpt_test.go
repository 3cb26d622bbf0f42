package upgrade_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kptdev/kpt/pkg/lib/update"
	"github.com/kptdev/kpt/pkg/lib/update/updatetypes"
	"github.com/kptdev/kpt/pkg/lib/util/addmergecomment"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		if slices.ContainsFunc(tokens, func(token string) bool { return !holds(kpts, token) }) {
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
			requireSameMeaning(t, cloned, clone(t, upstream), 0)

			result := run(t, request(t, upstream, upstream, cloned, fastForward))
			assert.Equal(t, without(cloned, "Kptfile"), without(result.Files, "Kptfile"))
		})
	}
}
