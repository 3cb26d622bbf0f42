package folder

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAWriteSeesASaveOfTheSameLength(t *testing.T) {
	for reason, c := range map[string]struct {
		age       time.Duration
		keepsTime bool
	}{
		"an old file gets a new time":                     {age: time.Hour},
		"a file that is saved twice in one tick does not": {age: -time.Hour, keepsTime: true},
	} {
		dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "k", "edge/app/a.yaml": "one"})
		file, saved := filepath.Join(dir, "edge/app/a.yaml"), time.Now().Add(-c.age)
		require.NoError(t, os.Chtimes(file, saved, saved))
		repos, err := Open(dir, ReadWrite)
		require.NoError(t, err)
		current, err := repos.Read("edge/app")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, []byte("two"), 0o600))
		if c.keepsTime {
			require.NoError(t, os.Chtimes(file, saved, saved))
		}

		err = repos.Write("edge/app", current, &Package{Files: krm.Files{"Kptfile": "next"}})

		require.ErrorContains(t, err, "a.yaml changed while", reason)
		repos.Close()
	}
}

func TestAWriteKeepsTheTimeOfAnUnchangedFile(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "k", "edge/app/sub/a.yaml": "one"})
	file, saved := filepath.Join(dir, "edge/app/sub/a.yaml"), time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(file, saved, saved))
	repos, err := Open(dir, ReadWrite)
	require.NoError(t, err)
	defer repos.Close()
	current, err := repos.Read("edge/app")
	require.NoError(t, err)
	next := krm.Files{"Kptfile": "next", "sub/a.yaml": "one"}

	require.NoError(t, repos.Write("edge/app", current, &Package{Files: next, Modes: current.Modes}))

	assert.Equal(t, next, testfiles.Read(t, filepath.Join(dir, "edge/app")))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.True(t, saved.Equal(info.ModTime()))
}
