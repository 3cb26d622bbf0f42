package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// VariantRelease is a release of one package: a revision of its variant or of a rollback, with the edits published on top of it.
type VariantRelease struct {
	// Number is that of its first revision.
	Number int64 `json:"number"`
	// State is Current, Earlier, or RolledBack if a rollback went back past it.
	State       string      `json:"state"`
	PublishedAt metav1.Time `json:"publishedAt,omitzero"`
	// Upstream is the git ref of its lock.
	Upstream string `json:"upstream,omitempty"`
	// Revisions are in the order in which they were published.
	Revisions []string `json:"revisions"`
	// RollbackTo names the revision whose release it brought back.
	RollbackTo string `json:"rollbackTo,omitempty"`
}

// SetHistory returns the releases that a set remembers, the newest first.
func (c *Cluster) SetHistory(ctx context.Context, namespace, name string) ([]v1alpha2.Release, error) {
	sets, _, err := c.named(ctx, Selection{Namespace: namespace, Set: name})
	if err != nil {
		return nil, err
	}
	return append([]v1alpha2.Release{}, sets[0].Status.Releases...), nil
}

// VariantHistory returns the releases of a variant's package, the newest first.
func (c *Cluster) VariantHistory(ctx context.Context, namespace, name string) ([]VariantRelease, error) {
	s, err := c.siteOf(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	history := []VariantRelease{}
	for i, release := range rollback.Releases(s.variant, s.revisions) {
		entry := VariantRelease{Number: release.First.Spec.Revision, State: "Earlier", PublishedAt: release.First.Status.PublishedAt, Upstream: upstreamOf(release.First)}
		if i == 0 {
			entry.State = "Current"
		} else if release.Undone {
			entry.State = "RolledBack"
		}
		if release.Rollback != nil {
			entry.RollbackTo = release.Rollback.Copied
		}
		for _, revision := range slices.Backward(rollback.Numbered(s.revisions)) {
			if revision.Spec.Revision >= entry.Number && revision.Spec.Revision <= release.Last.Spec.Revision {
				entry.Revisions = append(entry.Revisions, revision.Name)
			}
		}
		history = append(history, entry)
	}
	return history, nil
}

func (c *Cluster) siteOf(ctx context.Context, namespace, name string) (site, error) {
	_, variants, err := c.named(ctx, Selection{Namespace: namespace, Variants: []string{name}})
	if err != nil {
		return site{}, err
	}
	index, err := c.listRevisions(ctx, namespace)
	if err != nil {
		return site{}, err
	}
	revisions, err := c.revisionsOf(ctx, &variants[0], index)
	return site{&variants[0], revisions}, err
}

// upstreamOf returns the git ref that a revision's files come from, or "".
func upstreamOf(revision *porchapi.PackageRevision) string {
	if lock := revision.Status.UpstreamLock; lock != nil && lock.Git != nil {
		return lock.Git.Ref
	}
	return ""
}
