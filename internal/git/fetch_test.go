package git

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// twoReleases returns a repository, the place for its clone, and a function that fetches it.
func twoReleases(t *testing.T) (origin, clone string, fetch func() (Action, error)) {
	t.Helper()
	origin, clone = testfiles.Dir(t, krm.Files{"app/file": "one", "notes": ""}), filepath.Join(t.TempDir(), "clone")
	testfiles.Commit(t, origin, "one", "app/v1", "stable")
	testfiles.Git(t, origin, "branch", "fix")
	testfiles.Write(t, origin, krm.Files{"app/file": "two"})
	testfiles.Commit(t, origin, "two", "app/v2")
	return origin, clone, func() (Action, error) {
		return Client{}.Fetch(t.Context(), clone, Source{Address: "file://" + origin, Branches: []string{"main"}})
	}
}

func TestFetchFollowsWhatTheRepositoryTakesBack(t *testing.T) {
	for _, byHand := range []bool{false, true} {
		origin, clone, fetch := twoReleases(t)
		if byHand {
			testfiles.Git(t, origin, "clone", "--quiet", origin, clone)
		} else {
			_, err := fetch()
			require.NoError(t, err)
		}
		withdrawn := testfiles.Git(t, origin, "rev-parse", "main")
		testfiles.Git(t, origin, "tag", "--delete", "app/v2")
		testfiles.Git(t, origin, "reset", "--hard", "HEAD~")
		testfiles.Git(t, origin, "branch", "--move", "fix", "fix/two")
		testfiles.Commit(t, origin, "three")
		testfiles.Git(t, origin, "tag", "--force", "stable")
		testfiles.Write(t, clone, krm.Files{"notes": "mine"})

		action, said := fetch()
		require.Equal(t, Updated, action, said)
		for _, want := range []string{"tag app/v2 is gone", "tag stable moved", "branch main was rewritten"} {
			require.ErrorContains(t, said, want)
		}
		list := []string{"for-each-ref", "refs/tags", "refs/heads/main"}
		assert.Equal(t, testfiles.Git(t, origin, list...), testfiles.Git(t, clone, list...))
		assert.Equal(t, krm.Files{"app/file": "one", "notes": "mine"}, testfiles.Read(t, clone))
		assert.Contains(t, testfiles.Git(t, clone, "for-each-ref", formerRefs), withdrawn, "it may be a base")

		action, said = fetch()
		require.NoError(t, said)
		assert.Equal(t, Unchanged, action)
	}
}

func TestFetchKeepsAPersonsWork(t *testing.T) {
	origin, clone, fetch := twoReleases(t)
	_, err := fetch()
	require.NoError(t, err)
	testfiles.Write(t, clone, krm.Files{"app/file": "mine"})
	testfiles.Git(t, origin, "reset", "--hard", "HEAD~")
	action, _ := fetch()
	assert.Equal(t, Failed, action, "the edit is in the way")
	assert.Equal(t, "mine", testfiles.Read(t, clone)["app/file"])

	testfiles.Commit(t, clone, "mine", "app/v9")
	action, said := fetch()
	assert.Equal(t, Unchanged, action)
	require.ErrorContains(t, said, "branch main is ahead")
	require.ErrorContains(t, said, "tag app/v9 is this clone's own")
	assert.Equal(t, "mine", testfiles.Git(t, clone, "show", "app/v9:app/file"))
	assert.Equal(t, "mine", testfiles.Git(t, clone, "show", "main:app/file"))
}

func TestOnlyFetchCompletesAPartialClone(t *testing.T) {
	origin, clone, fetch := twoReleases(t)
	testfiles.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	testfiles.Git(t, origin, "clone", "--quiet", "--filter=blob:none", "file://"+origin, clone)
	read := func() (string, error) {
		var reader Reader
		defer reader.Close()
		return reader.Checkout(clone).Blob(testfiles.Git(t, origin, "rev-parse", "app/v1:app/file"), 100)
	}
	_, err := read()
	require.ErrorIs(t, err, ErrMissing)
	_, err = fetch()
	require.NoError(t, err)
	text, err := read()
	require.NoError(t, err)
	assert.Equal(t, "one", text)
}

func TestAReaderKeepsFewProcessesAndSurvivesARefusal(t *testing.T) {
	origin, _, _ := twoReleases(t)
	var reader Reader
	defer reader.Close()
	hash, first := testfiles.Git(t, origin, "rev-parse", "main:app/file"), reader.Checkout(origin)
	_, err := first.Blob(hash, 2)
	require.ErrorIs(t, err, ErrTooLarge)
	for range maxProcesses + 2 {
		for _, checkout := range []*Checkout{first, reader.Checkout(origin)} {
			text, err := checkout.Blob(hash, 3)
			require.NoError(t, err)
			require.Equal(t, "two", text)
		}
	}
	assert.Len(t, reader.running, maxProcesses)
}

func TestAddressKey(t *testing.T) {
	for _, address := range []string{"https://u:p@Example.com:443/org/c.git/", "git@example.com:org/c", "ssh://git@example.com/org/c.git"} {
		assert.Equal(t, "example.com/org/c", AddressKey(address))
	}
	assert.Equal(t, AddressKey("/srv/c"), AddressKey("file:///srv/c.git"))
}
