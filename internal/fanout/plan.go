package fanout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Observed are the variants that exist. Plan does not modify them.
type Observed struct {
	// Children are the variants whose Parent is the set.
	Children []*v1alpha1.PackageVariant
	// Other returns the variant of a name that no child has, or nil. It is optional.
	Other func(name string) *v1alpha1.PackageVariant
	// Health is what checks read. Without it, no check passes.
	Health HealthSource
	// Blind is true while the objects that checks read are out of reach. An earlier pass then does not stand.
	Blind bool
	// Now is the time of the observation, for soaks, timeouts and windows.
	Now time.Time

	// History is what the last plan left, or nil.
	History *History
	// Source returns the digest of an object's snapshot. Without it, no source is pinned.
	Source func(v1alpha1.ObjectReference) (digest string, err error)
	// Snapshot and Targets serve to give a new target an earlier release.
	Snapshot func(digest string) ([]byte, error)
	Targets  Inputs
	// UpstreamFiles identifies the files of the expansion's upstream. Without it, each commit counts as other files.
	UpstreamFiles string
	// UpstreamGone is true if the expansion has a remembered upstream, which no further child can take.
	UpstreamGone bool
}

// Plan says what a set does next, and how far it is.
type Plan struct {
	// History must be stored, with the snapshots that it and the writes refer to, before anything is written.
	History *History
	// Begins is true if its newest release is new.
	Begins bool
	// Writes are the children to give a release now.
	Writes []Write
	// Upkeep changes only the metadata and the pacing of others. It comes first, since it may hold a draft.
	Upkeep []Write
	// Deletions says what happens to the children that the set no longer wants.
	Deletions Deletions
	// Counts describe the children before the writes.
	Counts v1alpha2.Counts
	// Wave is the first wave, counted from 1, that has not published the change, passed its checks and soaked.
	// It is 0 when there is no rollout or it is complete.
	Wave int
	// Rollout is the next value of status.rollout, but for its list of the children in Awaiting.
	Rollout *v1alpha2.RolloutStatus
	// Errors are the bad targets.
	Errors []*TargetError
	// Failing are the failing children. Those that halt the rollout come first.
	Failing []Report
	// Halted is true when the rollout is stopped: by a failing child or, with EmptyWave, because Wave has no target.
	Halted, EmptyWave bool
	// Failed is true when the newest release has failed, and RollingBack once the set has ordered its rollback.
	Failed, RollingBack bool
	// Unserved says why a new target cannot be given an earlier release.
	Unserved error
	// WakeAt is when the plan may next change with no event, or zero.
	WakeAt time.Time
	// Excused counts the failing children that the rollout goes on without, as maxFailures allows.
	Excused int
	// Awaiting are the children that have published the change and have yet to pass a check.
	Awaiting []Report
	// Readings are the verdicts of the checks. They are nil when there is no rollout.
	Readings *Readings
	// Waiting is the child that best explains why the set is not finished, if there is one.
	Waiting *Report
}

// Report is the health of one child.
type Report struct {
	Name string
	// Updated is true when the child has the spec that the set wants.
	Updated bool
	Health
}

// Plan compares the expansion with the children that exist. The set is of the generation that was
// expanded; its annotations and status may be newer. Honouring spec.suspend is up to the caller.
func (x *Expansion) Plan(set *v1alpha2.PackageVariantSet, observed Observed) Plan {
	plan := Plan{Errors: slices.Clone(x.errors), History: observed.History.clone()}
	existing, unwanted := x.byDestination(observed.Children)
	if set.Spec.Rollout == nil {
		observed.Source = nil // A change to a source reaches every child at once.
	}
	names, sources := newNamer(set, observed), newPinner(observed.Children, observed.Source)
	members := make([]*member, 0, len(x.children))
	for _, wanted := range x.children {
		m, err := pair(wanted, existing[*wanted.spec.Downstream], names, sources)
		if err != nil {
			plan.Errors = append(plan.Errors, wanted.failed(err))
			continue
		}
		delete(existing, *wanted.spec.Downstream)
		members = append(members, m)
	}
	for _, variant := range existing {
		unwanted = append(unwanted, variant)
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(a.wave, b.wave) })
	markMoved(members, unwanted)

	x.newRollout(set, &plan, members, observed, sources).run(unwanted)
	plan.Deletions = x.guard(set, obsolete(unwanted, plan.Errors), members)
	return plan
}

// byDestination indexes children by their identity. Several can have the same one after a person's edit.
// Of those that are not being deleted, the one that was made for it counts, or else the oldest.
func (x *Expansion) byDestination(children []*v1alpha1.PackageVariant) (index map[v1alpha1.Downstream]*v1alpha1.PackageVariant, surplus []*v1alpha1.PackageVariant) {
	index = make(map[v1alpha1.Downstream]*v1alpha1.PackageVariant, len(children))
	for _, variant := range children {
		key := destination(variant)
		rival := index[key]
		if rival == nil {
			index[key] = variant
			continue
		}
		order := cmp.Or(x.strayed(variant)-x.strayed(rival), variant.CreationTimestamp.Compare(rival.CreationTimestamp.Time), cmp.Compare(variant.Name, rival.Name))
		if rival.DeletionTimestamp != nil || variant.DeletionTimestamp == nil && order < 0 {
			index[key], variant = variant, rival
		}
		surplus = append(surplus, variant)
	}
	return index, surplus
}

// strayed is 0 for a child at the destination of the target that it was made for, and otherwise 1.
func (x *Expansion) strayed(variant *v1alpha1.PackageVariant) int {
	if slices.ContainsFunc(x.children, func(c *child) bool {
		return c.target == variant.Annotations[v1alpha2.TargetAnnotation] && *c.spec.Downstream == destination(variant)
	}) {
		return 0
	}
	return 1
}

func destination(variant *v1alpha1.PackageVariant) v1alpha1.Downstream {
	return *cmp.Or(variant.Spec.Downstream, &v1alpha1.Downstream{})
}

func markMoved(members []*member, unwanted []*v1alpha1.PackageVariant) {
	targets := map[string]bool{}
	for _, variant := range unwanted {
		targets[variant.Annotations[v1alpha2.TargetAnnotation]] = true
	}
	for _, m := range members {
		m.moved = m.existing == nil && targets[m.target]
	}
}

// Snapshots returns the digests that the plan's history, its writes and the children refer to.
func (p *Plan) Snapshots(children []*v1alpha1.PackageVariant) sets.Set[string] {
	digests := sets.New[string]()
	add := func(sources []v1alpha1.PinnedSource) {
		for _, source := range sources {
			digests.Insert(source.Digest)
		}
	}
	for _, r := range p.History.Releases {
		digests.Insert(r.Templates)
		add(r.Sources)
	}
	for _, w := range slices.Concat(p.Upkeep, p.Writes) {
		add(w.wanted.spec.Release.PinnedSources())
	}
	for _, variant := range children {
		add(variant.Spec.Release.PinnedSources())
	}
	return digests.Delete("")
}

func count(members []*member, badTargets int32) v1alpha2.Counts {
	counts := v1alpha2.Counts{Desired: int32(len(members)) + badTargets, Failing: badTargets}
	for _, m := range members {
		if m.Failing {
			counts.Failing++
		}
		if m.Updated {
			counts.Updated++
		}
		if m.Updated && m.Ready {
			counts.Ready++
		}
		if m.Updated && m.Published {
			counts.Published++
		}
	}
	return counts
}
