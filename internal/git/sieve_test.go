package git

import (
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func newUser(t *testing.T) (home string) {
	t.Helper()
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home+"/.config")
	t.Setenv("GIT_CONFIG_GLOBAL", home+"/.gitconfig")
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	return home
}

func TestTheSievePassesAllThatGitIgnores(t *testing.T) {
	newUser(t)
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, from ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	part := func() string { return join(2, "a", "b", "A", "é", " ", "]", "[", "#", "!", "\\", "\t") }
	const folders = 600
	files := krm.Files{}
	for i := range folders {
		files[strconv.Itoa(i)+"/"+IgnoreFile] = join(1, "", "", "\ufeff") + join(4, "a", "a", "b", "B", "é", "*", "**", "?", "??", "/", "/", " ", "\t", "[ab]", "[!a]", "[a/]",
			"[]a]", "[[:alpha:]]", "[", "]", "\\", "\\ ", "\\#", "\\!") + join(1, "", "\n", "\r\n")
	}
	for _, ignoreCase := range []string{"false", "true"} {
		dir := testfiles.Dir(t, files)
		testfiles.Git(t, dir, "init")
		testfiles.Git(t, dir, "config", "core.ignoreCase", ignoreCase)
		var reader Reader
		checkout, ignored, spared := reader.Checkout(dir), 0, 0
		for i := range folders * 10 {
			name := path.Join(strconv.Itoa(i/10), part(), join(1, "", part()))
			rule, err := checkout.ignoredBy(checkout.ignores, name)
			require.NoError(t, err)
			if rule != "" {
				ignored++
			}
			if !checkout.sieve.mayIgnore(name, nil) {
				spared++
				require.Empty(t, rule, "%q ignores %q", files[strconv.Itoa(i/10)+"/"+IgnoreFile], name)
			}
		}
		reader.Close()
		assert.Greater(t, min(ignored, spared), folders/3)
	}
}

func TestEveryPlaceForARuleCounts(t *testing.T) {
	const excludes = "[core]\nexcludesFile = ~/rules\n"
	for place, files := range map[string]krm.Files{
		"a folder above":     {"site/.gitignore": "*.env"},
		"info/exclude":       {"site/.git/info/exclude": "*.env"},
		"the default file":   {".config/git/ignore": "*.env"},
		"the user's file":    {".gitconfig": excludes},
		"an included file":   {".gitconfig": "[include]\npath = more\n", "more": excludes},
		"under a condition":  {".gitconfig": "[includeIf \"gitdir:site/\"]\npath = more\n", "more": excludes},
		"the clone's file":   {"site/.git/config": excludes},
		"the clone includes": {"site/.git/config": "[include]\npath = ~/more\n", "more": excludes},
	} {
		t.Run(place, func(t *testing.T) {
			home := newUser(t)
			testfiles.Git(t, home, "init", "site")
			testfiles.Write(t, home, krm.Files{"rules": "*.env"})
			testfiles.Write(t, home, files)
			var reader Reader
			defer reader.Close()
			rule, err := reader.Checkout(home + "/site").IgnoredBy("app/db.env")
			require.NoError(t, err)
			assert.True(t, strings.HasSuffix(rule, ":1"), rule)
		})
	}
}

func TestAnOrdinaryCloneCostsNoProcess(t *testing.T) {
	home := newUser(t)
	testfiles.Write(t, home, krm.Files{".config/git/ignore": ".DS_Store\n", "site/.gitignore": "*.py[cod]\n/build/*\n!keep\n.env\n"})
	testfiles.Git(t, home, "init", "site")
	var reader Reader
	defer reader.Close()
	rule, err := reader.Checkout(home + "/site").IgnoredBy("app/keep/app.yaml")
	require.NoError(t, err)
	assert.Empty(t, rule)
	assert.Empty(t, reader.running)
}
