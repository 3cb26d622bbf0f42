package porch

import (
	"testing"

	"github.com/stretchr/testify/assert"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

func TestPackagesAtOnePlaceInGit(t *testing.T) {
	place := func(git porchapi.GitRepository, pkg string) Place {
		found, _ := PlaceOf(&porchapi.Repository{Spec: porchapi.RepositorySpec{Git: &git}}, pkg)
		return found
	}
	const address = "https://git.example.com/sites.git"
	ours := place(porchapi.GitRepository{Repo: address, Branch: "main", Directory: "/edge"}, "team/app")
	for reason, c := range map[string]struct {
		git porchapi.GitRepository
		// want is the name of our package in that Repository.
		want string
	}{
		"the default branch, from the top": {porchapi.GitRepository{Repo: address}, "edge/team/app"},
		"over SSH, from a deeper folder":   {porchapi.GitRepository{Repo: "git@git.example.com:sites", Directory: "edge/team/"}, "app"},
		"another branch":                   {porchapi.GitRepository{Repo: address, Branch: "staging"}, ""},
		"another folder":                   {porchapi.GitRepository{Repo: address, Directory: "/ed"}, ""},
		"another address":                  {porchapi.GitRepository{Repo: "https://git.example.com/other.git"}, ""},
	} {
		assert.Equal(t, c.want, ours.Folders()[place(c.git, "")], reason)
	}
}
