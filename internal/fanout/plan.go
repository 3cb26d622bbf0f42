package fanout

import (
	"cmp"
	"slices"
	"time"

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
	// Now is the time of the observation, for soaks.
	Now time.Time
}

// Plan says what a set does next, and how far it is.
type Plan struct {
	// Writes are the children to create or change now.
	Writes []Write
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
	// Halted is true when a failing child stops the rollout.
	Halted bool
	// Excused counts the failing children that the rollout goes on without, as maxFailures allows.
	Excused int
	// Awaiting are the children that have published the change and have yet to pass a check.
	Awaiting []Report
	// Readings are the verdicts of the checks. They are nil when there is no rollout.
	Readings *Readings
	// Waiting is the child that best explains why the set is not finished, if there is one.
	Waiting *Report
}

// Write is a child to apply.
type Write struct {
	// Existing is the child as it was observed, or nil for a new one.
	Existing *v1alpha1.PackageVariant
	// MetadataOnly is true when the child already has the wanted spec.
	MetadataOnly bool
	// Name of the child.
	Name string

	wanted       *child
	earlierSpecs string
}

// Variant returns the object to apply.
func (w Write) Variant(set *v1alpha2.PackageVariantSet) *v1alpha1.PackageVariant {
	variant := w.wanted.variant(set, w.Name)
	if w.earlierSpecs != "" {
		variant.Annotations[v1alpha2.EarlierSpecsAnnotation] = w.earlierSpecs
	}
	return variant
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
	plan := Plan{Errors: slices.Clone(x.errors)}
	existing, unwanted := x.byDestination(observed.Children)
	names := newNamer(set, observed)
	members := make([]*member, 0, len(x.children))
	for _, wanted := range x.children {
		m, err := pair(wanted, existing[*wanted.spec.Downstream], names)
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

	if set.Spec.Rollout == nil {
		plan.describe(members)
		plan.scheduleAll(members)
	} else {
		rollout := x.examineWaves(set, &plan, members, observed)
		plan.describe(members)
		rollout.schedule()
	}
	for _, m := range members {
		if m.Updated && !m.hasMetadata(set, m.existing) {
			plan.Writes = append(plan.Writes, m.write())
		}
	}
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

func (p *Plan) describe(members []*member) {
	p.Counts = count(members, int32(len(p.Errors)))
	for _, m := range members {
		if m.Failing {
			p.Failing = append(p.Failing, m.Report)
		} else if m.shipped() && m.checked != passed {
			p.Awaiting = append(p.Awaiting, m.Report)
		}
	}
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
