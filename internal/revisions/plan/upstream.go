// Package plan decides a variant's next step from the revisions seen. It does no I/O.
package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/versions"
)

// ErrUpstreamNotFound means that no published revision matches.
var ErrUpstreamNotFound = errors.New("no published revision matches the upstream")

// ResolveUpstream picks the revision that upstream names from those of its package.
// For a commit it makes one up, which Porch does not list and which is the same whatever Porch does list.
func ResolveUpstream(upstream v1alpha1.Upstream, revisions []porch.PackageRevision) (*porch.PackageRevision, error) {
	if upstream.Commit != "" {
		return pinned(upstream, revisions), nil
	}
	choice, err := choiceOf(upstream)
	if err != nil {
		return nil, err
	}
	var best *porch.PackageRevision
	for i := range revisions {
		candidate := &revisions[i]
		// Porch drops a revision's number while it reports a failure, and an older one must not take its place.
		if async := candidate.Status.Async; candidate.Stuck() && async.Unnumbered && (upstream.Track != "" || choice.description == branchHead.description) {
			return nil, fmt.Errorf("%w: Porch shows no number for %s: %s", ErrUpstreamNotFound, candidate.Name, async.Problem)
		}
		if IsPublished(candidate) && choice.matches(candidate) && (best == nil || choice.prefers(candidate, best)) {
			best = candidate
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%w: %s/%s, %s", ErrUpstreamNotFound, upstream.Repo, upstream.Package, choice.description)
	}
	return best, nil
}

func pinned(upstream v1alpha1.Upstream, revisions []porch.PackageRevision) *porch.PackageRevision {
	lock := &porch.GitLock{Directory: upstream.Package, Ref: upstream.Commit, Commit: upstream.Commit}
	revision := &porch.PackageRevision{
		Spec: porch.RevisionSpec{
			Repository: upstream.Repo, PackageName: upstream.Package, WorkspaceName: upstream.Commit,
			Revision: porch.BranchHead, Lifecycle: porch.Published,
		},
		Status: porch.RevisionStatus{SelfLock: &porch.Lock{Type: "git", Git: lock}},
	}
	revision.Name = RevisionName(upstream.Repo, upstream.Package, upstream.Commit)
	if len(revisions) > 0 {
		sibling := SelfLock(&revisions[0])
		revision.Namespace, lock.Repo, lock.Directory = revisions[0].Namespace, sibling.Repo, cmp.Or(sibling.Directory, upstream.Package)
	}
	return revision
}

type choice struct {
	description string
	matches     func(*porch.PackageRevision) bool
	prefers     func(a, b *porch.PackageRevision) bool
}

var branchHead = choice{"the branch head", IsBranchHead, func(a, b *porch.PackageRevision) bool { return a.Name < b.Name }}

func choiceOf(upstream v1alpha1.Upstream) (choice, error) {
	number, numeric := upstream.Revision.Number()
	switch {
	case upstream.Track == v1alpha1.TrackLatest:
		return choice{"the latest revision", isNumbered, higherNumber}, nil
	case upstream.Track == v1alpha1.TrackHead:
		return branchHead, nil
	case upstream.Track != "":
		return inRange(upstream.Track)
	case upstream.WorkspaceName != "":
		return inWorkspace(upstream.WorkspaceName), nil
	case !numeric:
		return inWorkspace(upstream.Revision.Text), nil
	case number == porch.BranchHead:
		return branchHead, nil
	}
	hasNumber := func(r *porch.PackageRevision) bool { return r.Spec.Revision == number }
	return choice{fmt.Sprintf("revision %d", number), hasNumber, higherNumber}, nil
}

func inWorkspace(name string) choice {
	return choice{fmt.Sprintf("workspace %q", name), func(r *porch.PackageRevision) bool { return r.Spec.WorkspaceName == name }, higherNumber}
}

func inRange(text string) (choice, error) {
	constraint, err := semver.NewConstraint(text)
	if err != nil {
		return choice{}, fmt.Errorf("spec.upstream.track: %w", err)
	}
	return choice{
		description: fmt.Sprintf("a workspace in the range %q", text),
		matches: func(r *porch.PackageRevision) bool {
			version, err := versions.OfWorkspace(r.Spec.WorkspaceName)
			return err == nil && !IsBranchHead(r) && constraint.Check(version)
		},
		prefers: func(a, b *porch.PackageRevision) bool {
			// Only revisions that match are compared, so both parse.
			first, _ := versions.OfWorkspace(a.Spec.WorkspaceName)
			second, _ := versions.OfWorkspace(b.Spec.WorkspaceName)
			order := first.Compare(second)
			return order > 0 || (order == 0 && higherNumber(a, b))
		},
	}, nil
}

func isNumbered(r *porch.PackageRevision) bool { return r.Spec.Revision > 0 }

func higherNumber(a, b *porch.PackageRevision) bool { return a.Spec.Revision > b.Spec.Revision }
