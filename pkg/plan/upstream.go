// Package plan decides a variant's next step from the revisions seen. It does no I/O.
package plan

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// ErrUpstreamNotFound means that no published revision matches.
var ErrUpstreamNotFound = errors.New("no published revision matches the upstream")

// ResolveUpstream picks the revision that upstream names from those of its package.
func ResolveUpstream(upstream v1alpha1.Upstream, revisions []porch.PackageRevision) (*porch.PackageRevision, error) {
	choice, err := choiceOf(upstream)
	if err != nil {
		return nil, err
	}
	var best *porch.PackageRevision
	for i := range revisions {
		candidate := &revisions[i]
		if IsPublished(candidate) && choice.matches(candidate) && (best == nil || choice.prefers(candidate, best)) {
			best = candidate
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%w: %s/%s, %s", ErrUpstreamNotFound, upstream.Repo, upstream.Package, choice.description)
	}
	return best, nil
}

type choice struct {
	description string
	matches     func(*porch.PackageRevision) bool
	prefers     func(a, b *porch.PackageRevision) bool
}

func choiceOf(upstream v1alpha1.Upstream) (choice, error) {
	number, numeric := upstream.Revision.Number()
	switch {
	case upstream.Track == v1alpha1.TrackLatest:
		return choice{"the latest revision", isRelease, higherNumber}, nil
	case upstream.Track != "":
		return inRange(upstream.Track)
	case upstream.WorkspaceName != "":
		return inWorkspace(upstream.WorkspaceName), nil
	case !numeric:
		return inWorkspace(upstream.Revision.Text), nil
	case number == porch.BranchHead:
		return choice{"the branch head", IsBranchHead, func(a, b *porch.PackageRevision) bool { return a.Name < b.Name }}, nil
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
			version, err := versionOf(r)
			return err == nil && !IsBranchHead(r) && constraint.Check(version)
		},
		prefers: func(a, b *porch.PackageRevision) bool {
			// Only revisions that match are compared, so both parse.
			first, _ := versionOf(a)
			second, _ := versionOf(b)
			order := first.Compare(second)
			return order > 0 || (order == 0 && higherNumber(a, b))
		},
	}, nil
}

var dashedVersion = regexp.MustCompile(`^(v?\d+)-(\d+)-(\d+)(-|$)`)

// versionOf reads the workspace v1-2-3 as v1.2.3, because Porch creates none with a dot in its name.
func versionOf(r *porch.PackageRevision) (*semver.Version, error) {
	return semver.NewVersion(dashedVersion.ReplaceAllString(r.Spec.WorkspaceName, "$1.$2.$3$4"))
}

func isRelease(r *porch.PackageRevision) bool { return r.Spec.Revision > 0 }

func higherNumber(a, b *porch.PackageRevision) bool { return a.Spec.Revision > b.Spec.Revision }
