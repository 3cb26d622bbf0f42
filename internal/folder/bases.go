package folder

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// A base is the upstream content that a package was built from, kept for the next merge when git
// does not have it. It is a tar file, which no deployment tool takes for manifests.
const (
	basesDir      = stateDir + "/bases"
	baseExtension = ".tar"
	digestPrefix  = "sha256-"
)

// gitRules keep a repository's own rules, such as *.tar or eol=crlf, from losing or changing a base.
var gitRules = map[string]string{
	stateDir + "/.gitignore":     "!*\n",
	stateDir + "/.gitattributes": "*.tar -text -filter -ident\n",
}

var digestPattern = regexp.MustCompile(`^` + digestPrefix + `[0-9a-f]{64}$`)

// IsDigest reports whether a lock's commit is a Package.Digest, and so names a base.
func IsDigest(commit string) bool { return digestPattern.MatchString(commit) }

// BasePath returns where KeepBase stores a package.
func BasePath(repository, digest string) string {
	return path.Join(repository, basesDir, digest+baseExtension)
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

// ShareBase is KeepBase for a base that other repositories may need too.
func (r *Repos) ShareBase(repository, digest string, pkg *Package) error {
	own, _ := r.checkout(repository)
	around, _ := r.enclosing()
	if own != nil || around.checkout == nil || exists(r.root, BasePath(repository, digest)) {
		return r.KeepBase(repository, digest, pkg)
	}
	if rule, _ := r.ignoredIn(sharedHome, basesDir); rule != "" {
		return r.KeepBase(repository, digest, pkg)
	}
	return r.keepBase(repository, sharedHome, digest, pkg)
}

// KeepBase stores pkg in a repository under its digest, unless it is there already.
func (r *Repos) KeepBase(repository, digest string, pkg *Package) error {
	return r.keepBase(repository, repository, digest, pkg)
}

func (r *Repos) ignoredIn(home, name string) (string, error) {
	tree, err := r.inWorkTree(home)
	if err != nil {
		return "", err
	}
	return tree.ignoredBy(name)
}

func (r *Repos) keepBase(repository, home, digest string, pkg *Package) error {
	name := BasePath(home, digest)
	isKept := exists(r.root, name)
	if rule, err := r.ignoredIn(home, BasePath("", digest)); err != nil || (isKept && rule == "") {
		return err
	}
	for file, text := range gitRules {
		if err := r.createOnce(repository, path.Join(home, file), text); err != nil {
			return err
		}
	}
	if tree, _ := r.inWorkTree(home); tree.checkout != nil {
		tree.checkout.RulesChanged()
	}
	if isKept {
		return nil
	}
	var archive strings.Builder
	if err := writeArchive(&archive, pkg); err != nil {
		return err
	}
	return r.createOnce(repository, name, archive.String())
}

// createOnce stages the file in a repository, where a later run clears up after a kill.
func (r *Repos) createOnce(repository, name, text string) error {
	if err := checkNoSymlink(r.root, name); err != nil || exists(r.root, name) {
		return err
	}
	return r.withStage(repository, func(staged string) error {
		if err := createFile(r.root, staged, text, 0); err != nil {
			return err
		}
		return moveInto(r.root, staged, name)
	})
}

// ReadBase returns a base that KeepBase stored. One that is gone or damaged is looked for in git's history.
func (r *Repos) ReadBase(repository, digest string) (*Package, error) {
	if !IsDigest(digest) {
		return nil, fmt.Errorf("%q is not the digest of a base", digest)
	}
	pkg, err := r.readBaseFile(repository, digest)
	if err == nil {
		return pkg, nil
	}
	if shared, err := r.readBaseFile(sharedHome, digest); err == nil {
		return shared, nil
	}
	for _, home := range []string{repository, sharedHome} {
		if former := r.baseInHistory(home, digest); former != nil {
			return former, nil
		}
	}
	return nil, err
}

func (r *Repos) baseInHistory(home, digest string) *Package {
	tree, _ := r.inWorkTree(home)
	if tree.checkout == nil {
		return nil
	}
	versions, _ := tree.checkout.Versions(BasePath(tree.dir, digest)) // The caller says what is lost.
	for _, hash := range versions {
		archive, _ := tree.checkout.Blob(hash, 4*krm.MaxPackageBytes)
		if pkg, err := readArchive(strings.NewReader(archive)); err == nil && pkg.Digest() == digest {
			return pkg
		}
	}
	return nil
}

func (r *Repos) readBaseFile(repository, digest string) (*Package, error) {
	name := BasePath(repository, digest)
	if info, err := r.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the file %s is missing", name)
	}
	file, err := r.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	pkg, err := readArchive(file)
	if err == nil && pkg.Digest() != digest {
		err = errors.New("its content does not match its name")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return pkg, nil
}

// RemoveUnusedBases removes the bases that no package of the repository is locked to.
func (r *Repos) RemoveUnusedBases(repository string) error {
	return r.removeUnusedBases(repository, []string{repository})
}

// RemoveUnusedSharedBases removes the shared bases that no package of any repository is locked to.
func (r *Repos) RemoveUnusedSharedBases() error {
	names, err := r.Names()
	if err != nil {
		return err
	}
	return r.removeUnusedBases(sharedHome, names)
}

func (r *Repos) removeUnusedBases(home string, users []string) error {
	dir := path.Join(home, basesDir)
	if err := errors.Join(r.checkWritable(), checkNoSymlink(r.root, dir)); err != nil {
		return err
	}
	entries, err := fs.ReadDir(r.root.FS(), dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// The packages outside a sparse checkout may need any of them.
	if tree, err := r.inWorkTree(home); err != nil || tree.checkComplete() != nil {
		return err
	}
	used, err := r.digestsIn(users)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if digest, ok := strings.CutSuffix(entry.Name(), baseExtension); ok && IsDigest(digest) && !used[digest] {
			err = errors.Join(err, r.root.Remove(BasePath(home, digest)))
			removeEmptyParents(r.root, BasePath(home, digest), home)
		}
	}
	if !exists(r.root, dir) {
		for file := range gitRules {
			_ = r.root.Remove(path.Join(home, file)) // Earlier releases wrote none.
		}
		removeEmptyParents(r.root, dir, home)
	}
	return err
}

// digestsIn goes by text, so that a Kptfile which is broken just now keeps its base.
func (r *Repos) digestsIn(repositories []string) (used map[string]bool, err error) {
	used = map[string]bool{}
	for _, repository := range repositories {
		err = errors.Join(err, r.Kptfiles(repository, func(_, kptfile string) {
			for _, rest := range strings.Split(kptfile, digestPrefix)[1:] {
				used[digestPrefix+rest[:min(len(rest), 64)]] = true
			}
		}))
	}
	return used, err
}

func writeArchive(w io.Writer, pkg *Package) error {
	archive := tar.NewWriter(w)
	for _, name := range pkg.Files.Paths() {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(pkg.Files[name]))}
		if pkg.Executable(name) {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, pkg.Files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func readArchive(r io.Reader) (*Package, error) {
	archive, files := tar.NewReader(r), newCollector()
	open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return &files.Package, nil
		}
		if err == nil {
			err = files.add(header.Name, header.FileInfo().Mode(), header.Size, open)
		}
		if err != nil {
			return nil, err
		}
	}
}
