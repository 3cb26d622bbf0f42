package kpt

import (
	"path"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// IgnoreFile lists, beside a Kptfile, the files of that package that are not to be read as resources.
const IgnoreFile = ".krmignore"

// Ignored returns the files that their own package's IgnoreFile lists, by name or by folder.
func Ignored(files map[string]string) map[string]bool {
	matchers := map[string]gitignore.IgnoreMatcher{}
	for name, text := range files {
		if path.Base(name) == IgnoreFile {
			matchers[path.Dir(name)] = gitignore.NewGitIgnoreFromReader(path.Dir(name), strings.NewReader(charset.Decode(text)))
		}
	}
	if len(matchers) == 0 {
		return nil
	}
	ignored := map[string]bool{}
	for name := range files {
		scope := Scope(files, name)
		for at := name; matchers[scope] != nil && at != scope && at != path.Dir(at); at = path.Dir(at) {
			if matchers[scope].Match(at, at != name) {
				ignored[name] = true
			}
		}
	}
	return ignored
}
