// Package fetch decides which clones the input needs, and in which folders.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Clone is a folder, and what the Repositories that it serves need from it.
type Clone struct {
	Folder string
	source git.Source
}

// Address returns the git address with no credentials in it.
func (c *Clone) Address() string {
	public, _ := kptfile.CutCredentials(c.source.Address)
	return public
}

// Reporter hears of each clone before and after its turn. The error explains Skipped and Failed.
type Reporter interface {
	Start(clone *Clone, number, total int)
	Done(clone *Clone, action git.Action, err error)
}

// All fetches the upstreams of the input into dir. One failure is reported, and spares the others.
func All(ctx context.Context, inputs *manifests.Inputs, dir string, client git.Client, reporter Reporter) error {
	if err := inputs.Unreadable.Err(); err != nil {
		return err
	}
	upstreams := upstreamsOf(inputs)
	if len(upstreams) == 0 {
		return errors.New("the input holds no Repository with a spec.git.repo that is an upstream")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// The lock keeps a build from reading a clone half-way through its update.
	repos, err := folder.Open(dir, folder.ReadWrite)
	if err != nil {
		return err
	}
	defer repos.Close()
	clones, err := planClones(repos, inputs, upstreams, dir)
	if err != nil {
		return err
	}
	for i, clone := range clones {
		if err := ctx.Err(); err != nil {
			return err
		}
		reporter.Start(clone, i+1, len(clones))
		action, err := client.Fetch(ctx, filepath.Join(dir, clone.Folder), clone.source)
		reporter.Done(clone, action, err)
	}
	return ctx.Err()
}

// upstreamsOf returns the Repositories that hold blueprints, and those that a variant or set derives from.
func upstreamsOf(inputs *manifests.Inputs) []*porch.Repository {
	named := map[*porch.Repository]bool{}
	for _, variant := range inputs.Variants {
		if upstream := variant.Spec.Upstream; upstream != nil {
			named[inputs.Repository(variant.Namespace, upstream.Repo)] = true
		}
	}
	for _, set := range inputs.Sets {
		if upstream := set.Spec.Upstream; upstream != nil {
			named[inputs.Repository(set.Namespace, upstream.Repo)] = true
		}
	}
	return slices.DeleteFunc(inputs.Repositories(), func(object *porch.Repository) bool {
		return object.Spec.Git == nil || object.Spec.Git.Repo == "" || (object.Spec.Deployment && !named[object])
	})
}

// planClones gives each Repository the folder that a build reads it from, or one new folder for each address.
func planClones(repos *folder.Repos, inputs *manifests.Inputs, upstreams []*porch.Repository, dir string) ([]*Clone, error) {
	taken, sharers := map[string]bool{}, map[string]int{}
	for _, object := range inputs.Repositories() {
		if taken[object.Name] = true; object.Spec.Git != nil {
			repos.NoteAddress(object.Name, object.Spec.Git.Repo)
			sharers[git.AddressKey(object.Spec.Git.Repo)]++
		}
	}
	var clones []*Clone
	newFolders := map[string]string{}
	for _, object := range upstreams {
		repo, err := repos.Repository(object.Name, object)
		if err != nil {
			return nil, err
		}
		name, key := repo.Folder, git.AddressKey(repo.URL)
		if !exists(filepath.Join(dir, name)) {
			// A clone that several share is named as git would name it.
			if shared := path.Base(key); newFolders[key] == "" && sharers[key] > 1 && isFree(repos, shared, taken, dir) {
				newFolders[key], taken[shared] = shared, true
			}
			name = cmp.Or(newFolders[key], name)
			newFolders[key] = name
		}
		at := slices.IndexFunc(clones, func(clone *Clone) bool { return clone.Folder == name })
		if at < 0 {
			at, clones = len(clones), append(clones, &Clone{Folder: name, source: git.Source{Address: repo.URL}})
		}
		if git.AddressKey(clones[at].source.Address) != key {
			return nil, fmt.Errorf("two Repositories named %s have different addresses, and a folder holds only one", name)
		}
		if !slices.Contains(clones[at].source.Branches, repo.Branch) {
			clones[at].source.Branches = append(clones[at].source.Branches, repo.Branch)
		}
	}
	slices.SortFunc(clones, func(a, b *Clone) int { return strings.Compare(a.Folder, b.Folder) })
	return clones, nil
}

func isFree(repos *folder.Repos, name string, taken map[string]bool, dir string) bool {
	_, err := repos.Repository(name, &porch.Repository{})
	return err == nil && !taken[name] && !exists(filepath.Join(dir, name))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
