package folder

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/internal/once"
)

// Repos is a folder with one folder for each repository. It is safe for concurrent use, as long
// as each package has one writer.
type Repos struct {
	folder
	git       git.Reader
	checkouts once.Map[string, *git.Checkout]
	// enclosing returns the checkout that holds the whole folder.
	enclosing func() (checkedOut, error)
	// clones returns the folders that are clones, and cloneFolders has the one for each address.
	clones       func() []namedClone
	cloneFolders once.Map[string, string]
	// addresses has the AddressKey that a Repository object gives to a folder.
	addresses map[string]string
	// folders says which repositories have a folder of their name.
	folders once.Map[string, bool]
	bases   knownBases
	// idleStages are empty, and go when the folder is closed.
	idleStages chan string
}

// Open opens a folder of repositories. The caller closes it.
func Open(dir string, access Access) (*Repos, error) {
	opened, err := openFolder(dir, access)
	if err != nil {
		return nil, err
	}
	repos := &Repos{folder: opened, addresses: map[string]string{}, idleStages: make(chan string, runtime.GOMAXPROCS(0))}
	repos.enclosing, repos.clones = sync.OnceValues(repos.findEnclosing), sync.OnceValue(repos.findClones)
	if access == ReadWrite {
		if err := repos.removeStages(); err != nil {
			repos.Close()
			return nil, err
		}
	}
	return repos, nil
}

// Close ends the processes that read git, and unlocks and closes the folder.
func (r *Repos) Close() {
	for len(r.idleStages) > 0 {
		r.removeEmptyStage(<-r.idleStages)
	}
	r.git.Close()
	r.folder.Close()
}

// Names lists the repositories' folders.
func (r *Repos) Names() ([]string, error) {
	entries, err := fs.ReadDir(r.root.FS(), ".")
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Repository is one repository's folder.
type Repository struct {
	// Name is the name that variants use.
	Name string
	// Folder is the folder of that name, or else a clone of the same address.
	Folder string
	// URL goes into the locks of packages that come from here. With no address it is the name.
	URL string
	// Branch is the name that the head goes by.
	Branch string
	// Deployment is true when clones get a package context of their own.
	Deployment bool

	repos *Repos
	// directory is where the packages are inside the folder; "" for its top.
	directory string
	// inGit is true if an object puts the repository on a branch, and namesBranch if it says which.
	inGit, namesBranch bool
}

// Repository returns the named repository as object describes it. With a nil object it is a
// deployment repository, and its folder must exist. Otherwise a clone of its address stands in for
// a missing folder, and with none the first write creates the folder.
func (r *Repos) Repository(name string, object *porch.Repository) (*Repository, error) {
	if checkPath(name) != nil || strings.Contains(name, "/") || strings.HasPrefix(name, ".") {
		return nil, fmt.Errorf("%q cannot be the name of a repository's folder", name)
	}
	repo := &Repository{Name: name, Folder: name, URL: name, Branch: porch.DefaultBranch, Deployment: true, repos: r}
	hasFolder, _ := r.folders.Get(name, func() (bool, error) { return exists(r.root, name), nil })
	if object == nil {
		if !hasFolder {
			return nil, fmt.Errorf("repository %q has no folder in %s: create or clone it there", name, r.root.Name())
		}
		return repo, nil
	}
	repo.Deployment = object.Spec.Deployment
	if spec := object.Spec.Git; spec != nil {
		repo.URL, repo.Branch = cmp.Or(spec.Repo, name), cmp.Or(spec.Branch, porch.DefaultBranch)
		repo.inGit, repo.namesBranch = true, spec.Branch != ""
		if spec.Repo != "" && !hasFolder {
			repo.Folder = cmp.Or(r.cloneOf(spec.Repo), name)
		}
		if directory := path.Clean(strings.Trim(spec.Directory, "/")); directory != "." {
			if err := checkPath(directory); err != nil {
				return nil, fmt.Errorf("repository %q: spec.git.directory: %w", name, err)
			}
			repo.directory = directory
		}
	}
	return repo, nil
}

// Path returns the path of a package's folder below the folder of repositories.
func (r *Repository) Path(pkg string) (string, error) {
	if err := checkPath(pkg); err != nil {
		return "", err
	}
	return path.Join(r.Folder, r.directory, pkg), nil
}
