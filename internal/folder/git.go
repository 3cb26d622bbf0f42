package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	objectCacheSize = 8 * cache.MiByte
	maxTreeDepth    = 100
	defaultRemote   = "origin"
)

// checkout is the git data of a repository's folder.
type checkout struct {
	// mutex is for storage, which is not safe for concurrent use.
	mutex   sync.Mutex
	storage *filesystem.Storage
	// tags has the tags by what comes before their last slash, which for Porch is the package.
	tags map[string][]*plumbing.Reference
	// branches has the commit of each branch: of the local one, or else of a remote's.
	branches map[string]plumbing.Hash
	// head is a reference to the branch that is checked out, or a commit. It may be nil.
	head *plumbing.Reference
	// top is the folder of the work tree.
	top string
}

// checkout returns the git data of a folder that is a clone, or nil.
func (r *Repos) checkout(name string) (*checkout, error) {
	opened, err := r.checkouts.Get(name, func() (*checkout, error) {
		own, common, err := r.findGitDirs(name)
		if own == "" || err != nil {
			return nil, err
		}
		// The library cannot open a path that starts with "..".
		top, err := filepath.Abs(r.root.Name())
		if err != nil {
			return nil, err
		}
		return openCheckout(filepath.Join(top, name), filepath.Join(top, own), filepath.Join(top, common))
	})
	if err != nil {
		return nil, fmt.Errorf("read the git data of %s: %w", name, err)
	}
	return opened, nil
}

// openCheckout takes two git folders, which differ for a linked work tree: its own has only HEAD.
func openCheckout(top, own, common string) (*checkout, error) {
	bound := osfs.New(common, osfs.WithBoundOS())
	storage := filesystem.NewStorageWithOptions(bound, cache.NewObjectLRU(objectCacheSize),
		filesystem.Options{AlternatesFS: bound, LargeObjectThreshold: krm.MaxFileBytes})
	references, err := storage.IterReferences()
	if err != nil {
		return nil, err
	}
	opened := &checkout{storage: storage, tags: map[string][]*plumbing.Reference{}, branches: map[string]plumbing.Hash{}, top: top}
	if opened.head, err = dotgit.New(osfs.New(own, osfs.WithBoundOS())).Ref(plumbing.HEAD); err != nil && !errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, err
	}
	return opened, references.ForEach(func(reference *plumbing.Reference) error {
		switch name := reference.Name(); {
		case reference.Type() != plumbing.HashReference:
		case name.IsTag():
			dir := path.Dir(tagName(reference))
			opened.tags[dir] = append(opened.tags[dir], reference)
		case name.IsBranch():
			opened.branches[strings.TrimPrefix(name.String(), "refs/heads/")] = reference.Hash()
		case name.IsRemote():
			remote, branch, _ := strings.Cut(strings.TrimPrefix(name.String(), "refs/remotes/"), "/")
			_, known := opened.branches[branch]
			if _, err := storage.Reference(plumbing.NewBranchReferenceName(branch)); err != nil && (!known || remote == defaultRemote) {
				opened.branches[branch] = reference.Hash()
			}
		}
		return nil
	})
}

func tagName(tag *plumbing.Reference) string {
	return strings.TrimPrefix(tag.Name().String(), "refs/tags/")
}

// findGitDirs follows the pointers of a submodule or a linked work tree, as long as they stay
// inside the folder of repositories.
func (r *Repos) findGitDirs(name string) (own, common string, err error) {
	dir := path.Join(name, gitDir)
	info, err := r.root.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if exists(r.root, name+"/HEAD") && exists(r.root, name+"/objects") {
			return "", "", errors.New("it is a bare repository; clone it to get a checkout")
		}
		return "", "", nil
	case err != nil:
		return "", "", err
	case info.IsDir():
		return dir, dir, nil
	}
	if own, err = r.followPointer(dir); err == nil && exists(r.root, own+"/commondir") {
		common, err = r.followPointer(own + "/commondir")
		return own, common, err
	}
	return own, own, err
}

func (r *Repos) followPointer(file string) (string, error) {
	const longestPath = 4096
	if info, err := r.root.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longestPath {
		return "", fmt.Errorf("%s does not name a git folder", file)
	}
	data, err := r.root.ReadFile(file)
	if err != nil {
		return "", err
	}
	top, err := filepath.Abs(r.root.Name())
	if err != nil {
		return "", err
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(top, path.Dir(file), target)
	}
	if target, err = filepath.Rel(top, target); err == nil {
		_, err = r.root.Stat(target)
	}
	if err != nil {
		return "", fmt.Errorf("%s points to no folder inside %s, and nothing outside is read; use a clone of its own", file, r.root.Name())
	}
	return filepath.ToSlash(target), nil
}

// commit returns the commit that a hash names, through any annotated tags.
func (c *checkout) commit(hash plumbing.Hash) (*object.Commit, error) {
	for range maxTreeDepth {
		tag, err := object.GetTag(c.storage, hash)
		if err != nil {
			break
		}
		hash = tag.Target
	}
	return object.GetCommit(c.storage, hash)
}

// packageTree returns the tree of the package in dir, or errNoKptfile.
func packageTree(commit *object.Commit, dir string) (*object.Tree, error) {
	tree, err := commit.Tree()
	if err == nil {
		tree, err = tree.Tree(dir)
	}
	if err == nil {
		_, err = tree.FindEntry(krm.KptfileName)
	}
	if errors.Is(err, object.ErrDirectoryNotFound) || errors.Is(err, object.ErrEntryNotFound) {
		return nil, errNoKptfile
	}
	return tree, err
}

func (c *checkout) read(hash, dir string) (*Package, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	commit, err := c.commit(plumbing.NewHash(hash))
	if err != nil {
		return nil, err
	}
	tree, err := packageTree(commit, dir)
	if err != nil {
		return nil, err
	}
	files := newCollector()
	if err := c.collect(files, tree, ""); err != nil {
		return nil, err
	}
	return &files.Package, nil
}

func (c *checkout) collect(files *collector, tree *object.Tree, prefix string) error {
	if strings.Count(prefix, "/") > maxTreeDepth {
		return fmt.Errorf("folders are nested deeper than the limit of %d", maxTreeDepth)
	}
	for _, entry := range tree.Entries {
		var err error
		switch entry.Mode {
		case filemode.Submodule:
			err = fmt.Errorf("%s%s is a git submodule; a package holds only files and folders", prefix, entry.Name)
		case filemode.Dir:
			var subtree *object.Tree
			if subtree, err = object.GetTree(c.storage, entry.Hash); err == nil {
				err = c.collect(files, subtree, prefix+entry.Name+"/")
			}
		default:
			err = c.collectFile(files, entry, prefix+entry.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checkout) collectFile(files *collector, entry object.TreeEntry, name string) error {
	mode, err := entry.Mode.ToOSFileMode()
	if err != nil {
		return err
	}
	size, err := c.storage.EncodedObjectSize(entry.Hash)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return files.add(name, mode, size, func() (io.ReadCloser, error) {
		blob, err := object.GetBlob(c.storage, entry.Hash)
		if err != nil {
			return nil, err
		}
		return blob.Reader()
	})
}
