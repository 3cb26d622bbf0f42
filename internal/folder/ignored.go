package folder

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ignoreFunc reports whether git ignores a path in a package.
type ignoreFunc func(name string, isDir bool) bool

// ReadUpstream is Read for a package that others derive from. It leaves out the files that git ignores.
func (r *Repos) ReadUpstream(dir string) (*Package, error) {
	return r.readWithout(dir, r.ignoresIn(dir))
}

// WithoutIgnored returns what ReadUpstream would, once pkg is written to dir.
func (r *Repos) WithoutIgnored(dir string, pkg *Package) *Package {
	ignores := r.ignoresIn(dir)
	if ignores == nil {
		return pkg
	}
	kept := &Package{Files: pkg.Files.Clone(), Modes: pkg.Modes}
	maps.DeleteFunc(kept.Files, func(name, _ string) bool { return ignores(name, false) })
	return kept
}

// ignoresIn returns nil for a package that is in no checkout, or that git ignores as a whole.
func (r *Repos) ignoresIn(dir string) ignoreFunc {
	folder, inside, _ := strings.Cut(dir, "/")
	git, _ := r.placeOf(folder)
	if git.checkout == nil {
		// A submodule whose git data is out of reach still has its .gitignore files.
		if !exists(r.root, path.Join(folder, gitDir)) {
			return nil
		}
		git = place{checkout: &checkout{top: filepath.Join(r.root.Name(), folder)}}
	}
	rules := &ignoreRules{checkout: git.checkout, byFolder: map[string][]gitignore.Pattern{}}
	dir = path.Join(git.prefix, inside)
	if rules.ignores(path.Join(dir, krm.KptfileName), false) {
		return nil
	}
	return func(name string, isDir bool) bool { return rules.ignores(path.Join(dir, name), isDir) }
}

// ignoreRules reads a work tree's rules as they are needed.
type ignoreRules struct {
	*checkout
	// byFolder has all the patterns that hold in a folder, the strongest last.
	byFolder map[string][]gitignore.Pattern
}

// ignores never holds for what is committed, as in git.
func (r *ignoreRules) ignores(name string, isDir bool) bool {
	return r.matches(name, isDir) && !r.isCommitted(name)
}

// matches holds for everything in a folder that matches, whatever a later pattern says.
func (r *ignoreRules) matches(name string, isDir bool) bool {
	parent := path.Dir(name)
	return (parent != "." && r.matches(parent, true)) || gitignore.NewMatcher(r.patternsIn(parent)).Match(strings.Split(name, "/"), isDir)
}

func (r *ignoreRules) patternsIn(dir string) []gitignore.Pattern {
	patterns, known := r.byFolder[dir]
	if known {
		return patterns
	}
	var domain []string
	if dir == "." {
		patterns = r.patternsOutsideTheTree()
	} else {
		patterns, domain = r.patternsIn(path.Dir(dir)), strings.Split(dir, "/")
	}
	r.byFolder[dir] = slices.Concat(patterns, readPatterns(filepath.Join(r.top, dir, ".gitignore"), os.Lstat, domain))
	return r.byFolder[dir]
}

// patternsOutsideTheTree returns the user's own patterns, and then the clone's.
func (r *ignoreRules) patternsOutsideTheTree() []gitignore.Pattern {
	home, _ := os.UserHomeDir()
	users := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	if global, err := config.LoadConfig(config.GlobalScope); err == nil {
		users = cmp.Or(global.Raw.Section("core").Option("excludesfile"), users)
	}
	if rest, inHome := strings.CutPrefix(users, "~/"); inHome {
		users = filepath.Join(home, rest)
	}
	patterns := readPatterns(users, os.Stat, nil)
	if r.storage == nil {
		return patterns
	}
	return append(patterns, readPatterns(filepath.Join(r.storage.Filesystem().Root(), "info", "exclude"), os.Stat, nil)...)
}

// readPatterns passes over a file that cannot be read, as git does. Git follows no link inside a work tree.
func readPatterns(file string, stat func(string) (fs.FileInfo, error), domain []string) (patterns []gitignore.Pattern) {
	if info, err := stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > krm.MaxFileBytes {
		return nil
	}
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}

func (c *checkout) isCommitted(name string) bool {
	if c.headCommit().IsZero() {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	commit, err := c.commit(c.headCommit())
	var tree *object.Tree
	if err == nil {
		tree, err = commit.Tree()
	}
	if err == nil {
		_, err = tree.FindEntry(name)
	}
	return err == nil
}
