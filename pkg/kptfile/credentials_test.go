package kptfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestALockHasNoCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://ci:TOKEN@git.example.com/cat.git":    "https://git.example.com/cat.git",
		"https://TOKEN@git.example.com/cat.git":       "https://git.example.com/cat.git",
		"http://me@work:TOKEN@git.example.com/a.git":  "http://git.example.com/a.git",
		"ssh://git:TOKEN@git.example.com:22/cat.git":  "ssh://git@git.example.com:22/cat.git",
		"git@git.example.com:cat.git":                 "git@git.example.com:cat.git",
		"https://git.example.com/teams/@blue/cat.git": "https://git.example.com/teams/@blue/cat.git",
	} {
		lock := kptfile.Lock{Repo: address, Directory: "app", Ref: "main", Commit: "abc"}
		text, err := kptfile.SetLock("kind: Kptfile\nupstreamLock: {git: {repo: '"+address+"'}}\n", lock)
		require.NoError(t, err)
		assert.NotContains(t, text, "TOKEN")
		parsed, err := kptfile.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, parsed.Lock.Repo)
		assert.True(t, lock.Same(*parsed.Lock), address)
	}
}

func TestWithoutCredentials(t *testing.T) {
	with := func(address string) string {
		return "kind: Kptfile\r\nupstream:\r\n  git:\r\n    repo: " + address + " # mine\r\nupstreamLock:\r\n  git:\r\n    repo: " + address + "\r\n"
	}
	for address, want := range map[string]string{
		"https://ci:TOKEN@git.example.com/cat":        "https://git.example.com/cat",
		"https://TOKEN@git.example.com/cat":           "https://git.example.com/cat",
		"https://acme:TOKEN@git.example.com/acme/cat": "https://git.example.com/acme/cat",
		"https://acme@git.example.com/acme/_git/cat":  "https://acme@git.example.com/acme/_git/cat",
		"ssh://git@git.example.com/cat":               "ssh://git@git.example.com/cat",
	} {
		given := krm.Files{krm.KptfileName: with(address)}
		files, hadAny := kptfile.WithoutCredentials(given)
		assert.Equal(t, krm.Files{krm.KptfileName: with(want)}, files)
		assert.Equal(t, address != want, hadAny)
		assert.Equal(t, with(address), given[krm.KptfileName])
	}
}

func TestHideCredentials(t *testing.T) {
	assert.Equal(t, `Get "https://a.example.com/x": no password for 'http://b.example.com'; ask me@example.com`,
		kptfile.HideCredentials(`Get "https://ci:T@KEN@a.example.com/x": no password for 'http://TOKEN@b.example.com'; ask me@example.com`))
}
