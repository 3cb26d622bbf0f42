package kptfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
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
