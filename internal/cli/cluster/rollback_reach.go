package cluster

import (
	"context"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// site is a variant with the revisions of its package.
type site struct {
	variant   *v1alpha1.PackageVariant
	revisions []porchapi.PackageRevision
}

// reach returns the revisions that a site may go back to, the nearest first, or else why it stays.
type reach func(site) (candidates []*porchapi.PackageRevision, why string)

const (
	whyUnreached = "it has not published what is taken back; to go back all the same, name it with --variant"
	whyRunsIt    = "it runs that release"
)

// toPrevious goes back by one of the package's own releases.
func toPrevious(s site) ([]*porchapi.PackageRevision, string) {
	return rollback.Earlier(s.variant, s.revisions), "its package has no earlier release"
}

// toRevision goes back to the release that a revision had.
func toRevision(number int64) reach {
	return func(s site) ([]*porchapi.PackageRevision, string) {
		return rollback.WithNumber(s.revisions, number), whyRunsIt
	}
}

// toSetsRelease goes back to what a child ran in a release of its set, if a later one has arrived.
func toSetsRelease(number int64) reach {
	return func(s site) ([]*porchapi.PackageRevision, string) {
		arrival, arrived := fanout.ArrivalsOf(s.variant).After(number)
		switch highest := plan.Survey(s.variant, s.revisions).Latest; {
		case !arrived || highest == nil || highest.Spec.Revision <= arrival.From:
			return nil, whyUnreached
		case arrival.From == 0: // The child is newer than that release, though its package may be older.
			return ifPublished(s)
		}
		return toRevision(arrival.From)(s)
	}
}

// ifPublished goes back like toPrevious, but only if the child has published its present spec.
func ifPublished(s site) ([]*porchapi.PackageRevision, string) {
	pkg, targets, published := plan.Survey(s.variant, s.revisions), s.variant.Status.DownstreamTargets, s.variant.Status.Published
	// Status may not have caught up with an approval.
	approved := fanout.HealthOf(s.variant).Ready && pkg.Open == nil && pkg.Latest != nil && len(targets) > 0 && targets[0].Name == pkg.Latest.Name
	if approved || published != nil && published.SpecDigest == s.variant.Spec.Digest() {
		return toPrevious(s)
	}
	return nil, whyUnreached
}

// reachOf decides where the children of a set go, and says so for people. to is the release that was asked for, or 0.
func (r *rollbackReviewer) reachOf(ctx context.Context, set *v1alpha2.PackageVariantSet, children []site, to int64) (_ reach, goal string, _ error) {
	releases := set.Status.Releases
	target, found := fanout.LastGood(releases)
	if i := slices.IndexFunc(releases, func(r v1alpha2.Release) bool { return r.Number == to }); i >= 0 {
		target, found = releases[i], true
	} else if to > 0 {
		return nil, "", fmt.Errorf("--to: the set %s remembers no release %d; pkgvar history %[1]s lists those that it does", set.Name, to)
	} else if tookSource := tookASourceLast(set); slices.ContainsFunc(children, tookSource) {
		return only(tookSource, toPrevious), "what it had before a source last changed", nil
	} else if i := slices.IndexFunc(releases, func(r v1alpha2.Release) bool { return r.State == v1alpha2.ReleaseSuperseded }); !found && i >= 0 {
		target, found = releases[i], true
	}
	if found {
		return toSetsRelease(target.Number), fmt.Sprintf("release %d (%s, from %s)", target.Number, target.State, target.Upstream), nil
	}
	// The set has been restored, or is older than its history.
	const unremembered = "each package's previous release, since it remembers no good one"
	if isUpToDate(set) {
		return ifPublished, unremembered, nil
	}
	expansion, err := r.expand(ctx, set)
	if err != nil {
		return nil, "", fmt.Errorf("finding out how far the set %s has rolled out: %w; name the variants with --variant", set.Name, err)
	}
	return only(func(s site) bool { return expansion.Wants(s.variant) }, ifPublished), unremembered, nil
}

func only(reached func(site) bool, then reach) reach {
	return func(s site) ([]*porchapi.PackageRevision, string) {
		if !reached(s) {
			return nil, whyUnreached
		}
		return then(s)
	}
}

// tookASourceLast finds the children that have published a change to a source since the set's newest release
// began. That is no release of a set that has no rollout, since its children take it by themselves.
func tookASourceLast(set *v1alpha2.PackageVariantSet) func(site) bool {
	return func(s site) bool {
		if set.Spec.Rollout != nil || len(set.Status.Releases) == 0 || len(s.variant.Status.Sources) == 0 {
			return false
		}
		arrivals := slices.DeleteFunc(fanout.ArrivalsOf(s.variant), func(a fanout.Arrival) bool {
			return slices.ContainsFunc(set.Status.Releases, func(r v1alpha2.Release) bool { return r.Number == a.Release && !r.ChangesFiles })
		})
		since := slices.DeleteFunc(rollback.Releases(s.variant, s.revisions), func(r rollback.Release) bool {
			metadata := r.First.Spec.PackageMetadata
			return r.First.Spec.Revision <= arrivals.Last().From || r.Rollback != nil || metadata != nil && metadata.Annotations[v1alpha1.MergedAnnotation] != ""
		})
		return len(since) > 1 && !since[0].First.Status.PublishedAt.Before(&set.Status.Releases[0].StartedAt)
	}
}
