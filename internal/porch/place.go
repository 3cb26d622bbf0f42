package porch

import (
	"cmp"
	"path"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/git"
)

// Place is a folder on a branch in git. It is what makes two packages one, whichever Repositories lead to them.
type Place struct {
	address, branch, path string
}

// PlaceOf returns the place of a Repository's package, or with "" that of its own folder.
// It is false for a Repository that is nil or has no git address.
func PlaceOf(repository *porchapi.Repository, pkg string) (Place, bool) {
	if repository == nil || repository.Spec.Git == nil || repository.Spec.Git.Repo == "" {
		return Place{}, false
	}
	at := repository.Spec.Git
	return Place{git.AddressKey(at.Repo), cmp.Or(at.Branch, porchapi.DefaultBranch), path.Join("/", at.Directory, pkg)}, true
}

// Key is the same for equal places.
func (p Place) Key() string { return p.address + " " + p.branch + " " + p.path }

// Folders returns each folder above the place, with the package name that a Repository registered there has for it.
func (p Place) Folders() map[Place]string {
	folders := map[Place]string{}
	for folder := p; folder.path != "/"; {
		folder.path = path.Dir(folder.path)
		folders[folder] = strings.TrimPrefix(strings.TrimPrefix(p.path, folder.path), "/")
	}
	return folders
}
