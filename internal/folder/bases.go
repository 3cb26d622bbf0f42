package folder

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/pkgvar/pkgvar/internal/archive"
	"github.com/pkgvar/pkgvar/internal/once"
)

// A base is the upstream content that a package was built from, kept for the next merge when git
// does not have it. It is a compressed tar file, which no deployment tool takes for manifests.
const (
	basesDir      = stateDir + "/bases"
	baseExtension = ".tar.gz"
	// plainExtension is for a person's overwritten work, which grep must be able to find.
	plainExtension = ".tar"
	digestPrefix   = "sha256-"
)

// knownBases spares each package of a fleet the work that an earlier one has done for the same base.
type knownBases struct {
	// packed has each base as it is stored, by digest.
	packed once.Map[string, string]
	// stored says, by BasePath, whether a home has a base. former has those that were looked for in git's history.
	stored once.Map[string, bool]
	former once.Map[string, *Package]
	// last is the one that was read last, which the next package most likely needs too.
	last atomic.Pointer[readBase]
}

type readBase struct {
	name string
	*Package
}

func (k *knownBases) forgetFiles() {
	k.stored.Clear()
	k.last.Store(nil)
}

// gitRules keep a repository's own rules, such as *.gz or eol=crlf, from losing or changing a base.
var gitRules = map[string]string{
	stateDir + "/.gitignore":     "!*\n",
	stateDir + "/.gitattributes": "*.tar* -text -filter -ident !working-tree-encoding\n",
}

var digestPattern = regexp.MustCompile(`^` + digestPrefix + `[0-9a-f]{64}$`)

// IsDigest reports whether a lock's commit is a Package.Digest, and so names a base.
func IsDigest(commit string) bool { return digestPattern.MatchString(commit) }

// KeptPath returns where KeepBase stores a package.
func KeptPath(repository, digest string) string {
	return path.Join(repository, basesDir, digest+plainExtension)
}

// BasePath returns where ShareBase stores a package.
func BasePath(repository, digest string) string {
	return path.Join(repository, basesDir, digest+baseExtension)
}

// basePaths returns where a base may be stored.
func basePaths(home, digest string) []string {
	return []string{BasePath(home, digest), KeptPath(home, digest)}
}

// digestOfBase returns "" for a file name that is no base's.
func digestOfBase(name string) string {
	if digest, rest, _ := strings.Cut(name, "."); IsDigest(digest) && ("."+rest == baseExtension || "."+rest == plainExtension) {
		return digest
	}
	return ""
}

// storedBase returns the path of a base that is in a home, or "".
func (r *Repos) storedBase(home, digest string) string {
	for _, name := range basePaths(home, digest) {
		if exists(r.root, name) {
			return name
		}
	}
	return ""
}

// sharedHome stands for the folder of repositories, where the repositories of one checkout keep an upstream's base once.
const sharedHome = "."

// CheckKeepsBases refuses a package that git keeps, if git would not keep the bases of its repository.
func (r *Repos) CheckKeepsBases(dir string) error {
	if tree, err := r.inWorkTree(dir); err != nil || tree.ignores() == nil {
		return err
	}
	rule, err := r.ignoredIn(repositoryOf(dir), basesDir)
	if rule != "" {
		return fmt.Errorf("git ignores %s by the rule at %s, so the next checkout could not upgrade the package; change the rule",
			path.Join(repositoryOf(dir), basesDir), rule)
	}
	return err
}

// ShareBase stores an upstream's base for a repository, once for all those of its checkout.
func (r *Repos) ShareBase(repository, digest string, pkg *Package) error {
	_, err := r.bases.stored.Get(BasePath(repository, digest), func() (bool, error) { return true, r.shareBase(repository, digest, pkg) })
	return err
}

func (r *Repos) shareBase(repository, digest string, pkg *Package) error {
	compress := func() (string, error) {
		return r.bases.packed.Get(digest, func() (string, error) { return archive.Pack(pkg.Files, pkg.Executable) })
	}
	own, _ := r.checkout(repository)
	if around, _ := r.enclosing(); own == nil && around.checkout != nil && r.storedBase(repository, digest) == "" {
		isShared, err := r.bases.stored.Get(BasePath(sharedHome, digest), func() (bool, error) {
			if rule, _ := r.ignoredIn(sharedHome, basesDir); rule != "" {
				return false, nil
			}
			return true, r.keepBase(repository, sharedHome, cmp.Or(r.storedBase(sharedHome, digest), BasePath(sharedHome, digest)), compress)
		})
		// The fault may have been that of another repository, in which the file was staged.
		if isShared && err == nil {
			return nil
		}
	}
	return r.keepBase(repository, repository, cmp.Or(r.storedBase(repository, digest), BasePath(repository, digest)), compress)
}

// KeepBase stores pkg in a repository at its KeptPath, unless it is there already.
func (r *Repos) KeepBase(repository, digest string, pkg *Package) error {
	return r.keepBase(repository, repository, KeptPath(repository, digest), func() (string, error) {
		var data strings.Builder
		err := archive.Write(&data, pkg.Files, pkg.Executable)
		return data.String(), err
	})
}

func (r *Repos) ignoredIn(home, name string) (string, error) {
	tree, err := r.inWorkTree(home)
	if err != nil {
		return "", err
	}
	return tree.ignoredBy(name)
}

func (r *Repos) keepBase(repository, home, name string, pack func() (string, error)) error {
	isKept := exists(r.root, name)
	if isKept {
		if rule, err := r.ignoredIn(home, path.Join(basesDir, path.Base(name))); rule == "" {
			return err
		}
	}
	for file, text := range gitRules {
		if stored, _ := r.root.ReadFile(path.Join(home, file)); strings.TrimSpace(string(stored)) == strings.TrimSpace(text) {
			continue
		}
		if err := r.writeOwnFile(repository, path.Join(home, file), text); err != nil {
			return err
		}
		if tree, _ := r.inWorkTree(home); tree.checkout != nil {
			tree.checkout.RulesChanged()
		}
	}
	if isKept {
		return nil
	}
	packed, err := pack()
	if err != nil {
		return err
	}
	return r.writeOwnFile(repository, name, packed)
}

// writeOwnFile stages the file in a repository, where a later run clears up after a kill.
func (r *Repos) writeOwnFile(repository, name, text string) error {
	if err := checkNoSymlink(r.root, name); err != nil {
		return err
	}
	return r.withStage(repository, func(staged string) error {
		if err := createFile(r.root, staged, text, 0); err != nil {
			return err
		}
		return moveInto(r.root, staged, name)
	})
}

// ReadBase returns a base that is stored for a repository. The caller does not change it.
func (r *Repos) ReadBase(repository, digest string) (*Package, error) {
	if !IsDigest(digest) {
		return nil, fmt.Errorf("%q is not the digest of a base", digest)
	}
	var damage error
	for _, name := range append(basePaths(repository, digest), basePaths(sharedHome, digest)...) {
		if last := r.bases.last.Load(); last != nil && last.name == name {
			return last.Package, nil
		}
		if info, err := r.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		pkg, err := r.readBaseFile(name)
		if err == nil {
			r.bases.last.Store(&readBase{name, pkg})
			return pkg, nil
		}
		damage = cmp.Or(damage, fmt.Errorf("%s is damaged: %w", name, err))
	}
	return nil, cmp.Or(damage, fmt.Errorf("the file %s is missing", BasePath(repository, digest)))
}

func (r *Repos) readBaseFile(name string) (*Package, error) {
	file, err := r.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readArchive(file, path.Base(name))
}
