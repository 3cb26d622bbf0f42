package origin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// View is the path of a lock as one Repository would show it.
type View struct {
	Repository *porch.Repository
	// Package is "" if the path is outside the Repository's directory.
	Package string
	path    string
	// HasAddress is true if the Repository has the lock's address, and isUpstream if the variant names it.
	HasAddress, isUpstream bool
}

// IsLikely tells a Repository that should have the lock's commit from one that may be a mirror.
func (v View) IsLikely() bool { return v.HasAddress || v.isUpstream }

// Views returns the Repositories that could show a lock's package or serve its commit, the likely ones first.
func Views(lock kptfile.Lock, variant *v1alpha1.PackageVariant, repositories []porch.Repository) []View {
	var views []View
	full := Path(lock, variant.Status.ClonedFrom)
	for i := range repositories {
		repository := &repositories[i]
		view := View{Repository: repository, path: full, HasAddress: SameAddress(gitOf(repository).Repo, lock.Repo), isUpstream: repository.Name == variant.Spec.Upstream.Repo}
		if inside, found := strings.CutPrefix("/"+full, strings.TrimSuffix("/"+PathIn(repository, ""), "/")+"/"); found {
			view.Package = inside
		}
		if view.Package != "" || view.IsLikely() {
			views = append(views, view)
		}
	}
	slices.SortFunc(views, func(a, b View) int {
		return cmp.Or(trueFirst(a.HasAddress, b.HasAddress), trueFirst(a.isUpstream, b.isUpstream), cmp.Compare(a.Repository.Name, b.Repository.Name))
	})
	return views
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// WithFullLocks returns copies of the view's revisions whose locks have the whole path in git.
func (v View) WithFullLocks(revisions []porch.PackageRevision) []porch.PackageRevision {
	full := make([]porch.PackageRevision, len(revisions))
	for i := range revisions {
		full[i] = *WithFullLock(&revisions[i], v.Repository, "")
	}
	return full
}

// AtCommit returns the published revision of a package that is at a commit, or nil.
func AtCommit(commit string, revisions []porch.PackageRevision) *porch.PackageRevision {
	var found *porch.PackageRevision
	for i := range revisions {
		// A tag is preferred because it cannot move before it is read.
		if r := &revisions[i]; plan.IsPublished(r) && r.Commit() == commit && (found == nil || !plan.IsBranchHead(r)) {
			found = r
		}
	}
	return found
}

// porchCommit is a commit that Porch can clone, unlike the digest in the lock of a package that was built from a folder.
var porchCommit = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

// Addresses returns where Porch may clone a lock's commit, or with none its ref. Each is a registered Repository's.
func Addresses(lock kptfile.Lock, views []View) []porch.GitPackage {
	if lock.Commit != "" && !porchCommit.MatchString(lock.Commit) {
		return nil
	}
	var addresses []porch.GitPackage
	for _, view := range views {
		git := gitOf(view.Repository)
		address := porch.GitPackage{Repo: git.Repo, Ref: cmp.Or(lock.Commit, lock.Ref), Directory: view.path, SecretRef: git.SecretRef}
		// A commit is the same anywhere, but a branch of another repository need not be.
		trusted := view.HasAddress || (view.isUpstream && (lock.Commit != "" || view.Package != ""))
		if trusted && git.Repo != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
