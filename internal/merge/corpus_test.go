package merge_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
)

func TestRealUpgradesLoseNoEdit(t *testing.T) {
	if os.Getenv("CORPUS_DIR") == "" {
		t.Skip("CORPUS_DIR is not set")
	}
	dirs, err := filepath.Glob(filepath.Join(os.Getenv("CORPUS_DIR"), "packages", "upgrade-*"))
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			base, upstream := testfiles.Read(t, filepath.Join(dir, "v1")), testfiles.Read(t, filepath.Join(dir, "v2"))
			unedited := merged(t, base, upstream, clone(t, base))
			require.Empty(t, slices.Concat(conflicts(unedited), unedited.Kept))
			requireSameMeaning(t, clone(t, upstream), unedited.Files, 0)
			for seed := range 20 {
				operator := newEditor(t, "local", seed)
				operator.addsComments = true
				local, tokens := operator.edit(clone(t, base), 12)
				result := merged(t, base, upstream, local)
				for _, token := range tokens {
					require.True(t, reported(result, token), "seed %d: %s is lost", seed, token)
				}
			}
		})
	}
}
