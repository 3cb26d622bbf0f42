package variantset

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// maxNamed bounds how many targets or children one sentence names.
const maxNamed = 3

// finding is one thing that keeps a set from being Ready.
type finding struct {
	reason, message string
	// stalled is true when a person must act.
	stalled bool
}

// reasonOf classifies an error that ended a pass.
func reasonOf(err error) string {
	var invalid *fanout.InvalidError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &invalid):
		return v1alpha2.ReasonValidationError
	case errors.Is(err, errFieldsPruned):
		return v1alpha2.ReasonFieldsPruned
	case errors.Is(err, plan.ErrUpstreamNotFound):
		return v1alpha2.ReasonUpstreamNotFound
	}
	return v1alpha2.ReasonError
}

// targetReason classifies a bad target, or a check that cannot read its kind.
func targetReason(err error) string {
	var forbidden *objects.ForbiddenError
	switch {
	case reasonOf(err) == v1alpha2.ReasonValidationError:
		return v1alpha2.ReasonValidationError
	case errors.As(err, &forbidden), errors.Is(err, objects.ErrNotAllowed):
		return v1alpha2.ReasonSourceForbidden
	case errors.As(err, &listError{}) && !errors.Is(err, objects.ErrNotServed):
		return v1alpha2.ReasonError
	}
	return v1alpha2.ReasonTargetError
}

// findings lists, most urgent first, what keeps the set from being Ready after a pass that ended with err.
func (p *pass) findings(err error) []finding {
	var found []finding
	if p.plan != nil {
		found = slices.Concat(badTargets(p.plan), p.badChecks(), emptyWave(p.plan), p.failingChildren(), heldDeletions(p.plan.Deletions))
	}
	switch reason := reasonOf(err); reason {
	case v1alpha2.ReasonValidationError, v1alpha2.ReasonFieldsPruned:
		return []finding{{reason, reporting.Truncate(err.Error(), maxMessageBytes), true}}
	case v1alpha2.ReasonUpstreamNotFound, v1alpha2.ReasonError:
		found = append(found, finding{reason: reason, message: reporting.Truncate(err.Error(), maxMessageBytes)})
	}
	if p.plan != nil && !p.plan.Halted {
		at := len(found)
		if goesOnWithoutSome(p.plan) {
			at = slices.IndexFunc(found, func(f finding) bool { return f.reason == v1alpha2.ReasonChildFailed })
		}
		found = slices.Insert(found, at, p.progress()...)
	}
	if p.set.Spec.Suspend && len(found) > 0 {
		return []finding{{reason: v1alpha2.ReasonSuspended, message: "the set changes no child until spec.suspend is cleared; " + found[0].message}}
	}
	if i := slices.IndexFunc(found, func(f finding) bool { return f.stalled }); i > 0 {
		found[0], found[i] = found[i], found[0]
	}
	return found
}

func badTargets(plan *fanout.Plan) []finding {
	if len(plan.Errors) == 0 {
		return nil
	}
	reason := targetReason(plan.Errors[0])
	return []finding{{reason, some(plan.Errors, "; ", (*fanout.TargetError).Error), reason != v1alpha2.ReasonError}}
}

func (p *pass) badChecks() []finding {
	if len(p.health.unread) == 0 {
		return nil
	}
	reason := targetReason(p.health.unread[0])
	return []finding{{reason, some(p.health.unread, "; ", error.Error), reason != v1alpha2.ReasonError}}
}

// goesOnWithoutSome is true while a rollout is under way although children are failing.
func goesOnWithoutSome(plan *fanout.Plan) bool {
	return plan.Excused > 0 && plan.Wave > 0 && !plan.Halted
}

func emptyWave(plan *fanout.Plan) []finding {
	if !plan.EmptyWave {
		return nil
	}
	return []finding{{v1alpha2.ReasonRolloutHalted, fmt.Sprintf(
		"the rollout is halted, because wave %d matches no target; correct spec.rollout.waves[%d] or the targets' labels, or remove the wave", plan.Wave, plan.Wave-1), true}}
}

func (p *pass) failingChildren() []finding {
	plan := p.plan
	if len(plan.Failing) == 0 {
		return nil
	}
	f := finding{
		reason:  v1alpha2.ReasonChildFailed,
		message: some(plan.Failing, "; ", func(r fanout.Report) string { return "child " + describe(r, "is failing") }),
		// A child that has met an error retries by itself, and an outdated one may have its fix on the way.
		stalled: slices.ContainsFunc(plan.Failing, func(r fanout.Report) bool { return r.Stalled && r.Updated }),
	}
	switch {
	case plan.Failed:
		state := "has failed"
		if plan.RollingBack {
			state = "has failed and is rolled back"
		}
		f.reason, f.stalled = v1alpha2.ReasonRolloutHalted, true
		f.message = fmt.Sprintf("release %d %s, so the rollout is halted in wave %d until a fix, a revert or pkgvar resume %s -n %s: %s",
			plan.History.Summary()[0].Number, state, max(plan.Wave, 1), p.set.Name, p.set.Namespace, f.message)
	case plan.Halted && !plan.EmptyWave:
		f.reason, f.message = v1alpha2.ReasonRolloutHalted, fmt.Sprintf("the rollout is halted in wave %d until a fix or a revert: %s", plan.Wave, f.message)
	case goesOnWithoutSome(plan):
		f.stalled, f.message = false, fmt.Sprintf("maxFailures lets the rollout go on without %d of the children: %s", plan.Excused, f.message)
	}
	return []finding{f}
}

func heldDeletions(d fanout.Deletions) []finding {
	var found []finding
	name := func(name string) string { return name }
	if d.Held != nil {
		found = append(found, finding{v1alpha2.ReasonDeletionHeld, fmt.Sprintf(
			"the deletion of %d of the children is held, because %s; correct the targets, or check status.heldDeletions and run: %s",
			d.Held.Count, d.Cause, d.Held.Command), true})
	}
	if len(d.Suspended) > 0 {
		found = append(found, finding{v1alpha2.ReasonDeletionHeld,
			"the set no longer wants these suspended children, and deletes them once they are resumed: " + some(d.Suspended, ", ", name), true})
	}
	return found
}

// progress waits for the last children to publish only in a set that has checks, whose Ready says that the targets run the change.
func (p *pass) progress() []finding {
	plan, counts := p.plan, p.plan.Counts
	if plan.Rollout != nil && plan.Rollout.NextWindowAt != nil {
		return []finding{{reason: v1alpha2.ReasonRollingOut, message: fmt.Sprintf("wave %d waits for the window that opens at %s", plan.Wave, plan.Rollout.NextWindowAt.UTC().Format(time.RFC3339))}}
	}
	if counts.Ready == counts.Desired && (plan.Wave == 0 || len(p.set.Spec.Rollout.Checks) == 0) {
		return nil
	}
	if end := soakEnd(plan); end != nil {
		return []finding{{reason: v1alpha2.ReasonRollingOut, message: fmt.Sprintf("wave %d is healthy, and soaks until %s", plan.Wave, end.UTC().Format(time.RFC3339))}}
	}
	f := finding{reason: v1alpha2.ReasonProgressing, message: fmt.Sprintf("%d of %d children are updated and Ready", counts.Ready, counts.Desired)}
	if plan.Wave > 0 {
		f.reason, f.message = v1alpha2.ReasonRollingOut, fmt.Sprintf("wave %d is rolling out: %s", plan.Wave, f.message)
	}
	if waiting := plan.Waiting; waiting != nil && waiting.Reason == v1alpha2.ReasonAwaitingHealth {
		f.message += "; " + describe(*waiting, "is not healthy yet")
	} else if waiting != nil && waiting.Ready {
		f.message += "; " + describe(*waiting, "is not published")
	} else if waiting != nil {
		f.message += "; " + describe(*waiting, "is not Ready")
	}
	return []finding{f}
}

func describe(child fanout.Report, state string) string {
	if child.Reason == "" {
		return child.Name + " " + state
	}
	return reporting.Truncate(fmt.Sprintf("%s %s with reason %s: %s", child.Name, state, child.Reason, child.Message), maxDetailBytes)
}

// some describes the first few items, each briefly, and counts the rest.
func some[T any](items []T, separator string, describe func(T) string) string {
	return escape.SummarizeFunc(items, maxNamed, separator, func(item T) string { return reporting.Truncate(describe(item), maxDetailBytes) })
}
