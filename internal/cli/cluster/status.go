package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Status is the tree of sets, variants and revisions.
type Status struct {
	Sets []Set `json:"sets"`
	// Variants are those that belong to no set.
	Variants []Variant `json:"variants"`
	// AwaitingDeletion are the packages whose variant has gone. A choice among variants leaves them out.
	AwaitingDeletion []Deletion `json:"awaitingDeletion,omitempty"`
	// Errors are the reads that failed, and so left revisions out.
	Errors []string `json:"errors,omitempty"`
}

// Set is the state of a PackageVariantSet.
type Set struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	State     State  `json:"state"`
	v1alpha2.Counts
	Upstream *v1alpha1.ResolvedUpstream `json:"upstream,omitempty"`
	Blockers []Blocker                  `json:"blockers,omitempty"`
	// Release is the newest.
	Release *v1alpha2.Release `json:"release,omitempty"`
	// UnmatchedOverrides are the items of spec.overrides that match no target.
	UnmatchedOverrides []string `json:"unmatchedOverrides,omitempty"`
	// Waves are those of a set that has a rollout.
	Waves    []Wave    `json:"waves,omitempty"`
	Variants []Variant `json:"variants"`
}

// Variant is the state of a PackageVariant.
type Variant struct {
	Namespace  string                     `json:"namespace"`
	Name       string                     `json:"name"`
	Upstream   *v1alpha1.ResolvedUpstream `json:"upstream,omitempty"`
	Downstream *v1alpha1.Downstream       `json:"downstream,omitempty"`
	// Wave is counted from 1. It is 0 outside a rollout, and when the set's targets cannot be read.
	Wave     int       `json:"wave,omitempty"`
	State    State     `json:"state"`
	Blockers []Blocker `json:"blockers,omitempty"`
	// Runs is the git ref of the upstream that the highest published revision comes from. Upstream is what the variant wants.
	Runs string `json:"runs,omitempty"`
	// Notice is what its last write kept, dropped or masked.
	Notice string `json:"notice,omitempty"`
	// Revisions are the package's highest published one, then the variant's draft or proposal.
	Revisions []Revision `json:"revisions"`
}

// Revision is the state of a PackageRevision.
type Revision struct {
	Name      string             `json:"name"`
	Lifecycle porchapi.Lifecycle `json:"lifecycle"`
	Revision  int64              `json:"revision,omitempty"`
	// ImportedVersion is the release that its upstream was imported from.
	ImportedVersion string    `json:"importedVersion,omitempty"`
	Blockers        []Blocker `json:"blockers,omitempty"`
}

// Status reads the selected part of the fleet. Where Porch fails, it still has the sets and variants.
func (c *Cluster) Status(ctx context.Context, selection Selection) (Status, error) {
	sets, variants, err := c.named(ctx, selection)
	if err != nil {
		return Status{}, err
	}
	placer := c.placer(ctx, sets)
	if variants, err = selection.narrow(variants, placer); err != nil {
		return Status{}, err
	}
	status := Status{Sets: []Set{}, Variants: []Variant{}}
	revisions, holds, failures := make([][]porchapi.PackageRevision, len(variants)), make([][]Blocker, len(variants)), make([]error, len(variants))
	stale := &staleCheck{Cluster: c}
	read := func(index revisionIndex) error {
		return forEach(ctx, len(variants), func(i int) {
			revisions[i], failures[i] = c.revisionsOf(ctx, &variants[i], index)
			holds[i] = stale.holds(ctx, &variants[i], parentOf(&variants[i], sets), revisions[i])
		})
	}
	index, err := c.listRevisions(ctx, selection.Namespace)
	if err != nil {
		status.Errors = append(status.Errors, err.Error())
	} else if err := read(index); err != nil {
		return Status{}, err
	}

	if !selection.NarrowsVariants() {
		if status.AwaitingDeletion, err = c.deletionsIn(ctx, index, selection, sets); err != nil {
			return Status{}, err
		}
	}
	indexes := map[types.UID]int{}
	for i := range sets {
		indexes[sets[i].UID] = i
		status.Sets = append(status.Sets, describeSet(&sets[i], selection.Wave))
	}
	for i := range variants {
		variant := describeVariant(&variants[i], revisions[i], holds[i])
		if failures[i] != nil {
			status.Errors = append(status.Errors, failures[i].Error())
		}
		parent, found := indexes[fanout.Parent(&variants[i])]
		if !found {
			status.Variants = append(status.Variants, variant)
			continue
		}
		if set := &sets[parent]; set.Spec.Rollout != nil {
			place, _ := placer.of(&variants[i]) // A reader need not have the right to list what the set selects.
			variant.Wave, variant.Blockers = place.Wave, append(variant.Blockers, healthBlockers(set, variant.Name)...)
		}
		status.Sets[parent].Variants = append(status.Sets[parent].Variants, variant)
	}
	if selection.NarrowsVariants() && selection.Set == "" {
		status.Sets = slices.DeleteFunc(status.Sets, func(set Set) bool { return len(set.Variants) == 0 })
	}
	return status, nil
}

func describeSet(set *v1alpha2.PackageVariantSet, onlyWave int) Set {
	state, blockers := stateOf(set, set.Spec.Suspend, set.Status.Conditions)
	var newest *v1alpha2.Release
	if len(set.Status.Releases) > 0 {
		newest = &set.Status.Releases[0]
	}
	return Set{
		Release: newest, UnmatchedOverrides: set.Status.UnmatchedOverrides,
		Namespace: set.Namespace, Name: set.Name, State: state, Counts: set.Status.Counts, Upstream: set.Status.Upstream,
		Blockers: append(blockers, setBlockers(set)...), Waves: describeWaves(set, onlyWave), Variants: []Variant{},
	}
}

func describeVariant(variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision, holds []Blocker) Variant {
	described := Variant{Namespace: variant.Namespace, Name: variant.Name, Upstream: variant.Status.Upstream, Downstream: variant.Spec.Downstream, Revisions: []Revision{}}
	described.State, described.Blockers = stateOf(variant, variant.Spec.Suspend, variant.Status.Conditions)
	if described.State == Ready {
		if fanout.HealthOf(variant).Published {
			described.State = Published
		}
		described.Blockers = readyBlockers(variant)
	}
	pkg := plan.Survey(variant, revisions)
	if described.Notice = noticeOf(variant); pkg.Latest != nil {
		described.Runs = upstreamOf(pkg.Latest)
	}
	for _, revision := range []*porchapi.PackageRevision{pkg.Latest, pkg.Open} {
		if revision != nil {
			described.Revisions = append(described.Revisions, describeRevision(revision, holds))
		}
	}
	return described
}

func describeRevision(revision *porchapi.PackageRevision, holds []Blocker) Revision {
	described := Revision{Name: revision.Name, Lifecycle: revision.Spec.Lifecycle, Revision: revision.Spec.Revision, Blockers: revisionBlockers(revision, holds)}
	if metadata := revision.Spec.PackageMetadata; metadata != nil {
		described.ImportedVersion = metadata.Annotations[kptfile.ImportedVersionAnnotation]
	}
	return described
}
