package variantset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
	"github.com/pkgvar/pkgvar/pkg/fanout"
	"github.com/pkgvar/pkgvar/pkg/plan"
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

// targetReason classifies a bad target.
func targetReason(err *fanout.TargetError) string {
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
		found = slices.Concat(badTargets(p.plan), failingChildren(p.plan), heldDeletions(p.plan.Deletions))
	}
	switch reason := reasonOf(err); reason {
	case v1alpha2.ReasonValidationError, v1alpha2.ReasonFieldsPruned:
		return []finding{{reason, reporting.Truncate(err.Error(), maxMessageBytes), true}}
	case v1alpha2.ReasonUpstreamNotFound, v1alpha2.ReasonError:
		found = append(found, finding{reason: reason, message: reporting.Truncate(err.Error(), maxMessageBytes)})
	}
	if p.plan != nil && !p.plan.Halted {
		found = append(found, progress(p.plan)...)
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

func failingChildren(plan *fanout.Plan) []finding {
	if len(plan.Failing) == 0 {
		return nil
	}
	f := finding{
		reason:  v1alpha2.ReasonChildFailed,
		message: some(plan.Failing, "; ", func(r fanout.Report) string { return "child " + describe(r, "is failing") }),
		// A child that has met an error retries by itself, and an outdated one may have its fix on the way.
		stalled: slices.ContainsFunc(plan.Failing, func(r fanout.Report) bool { return r.Stalled && r.Updated }),
	}
	if plan.Halted {
		f.reason, f.message = v1alpha2.ReasonRolloutHalted, fmt.Sprintf("the rollout is halted in wave %d until a fix or a revert: %s", plan.Wave, f.message)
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

func progress(plan *fanout.Plan) []finding {
	counts := plan.Counts
	if counts.Ready == counts.Desired {
		return nil
	}
	f := finding{reason: v1alpha2.ReasonProgressing, message: fmt.Sprintf("%d of %d children are updated and Ready", counts.Ready, counts.Desired)}
	if plan.Wave > 0 {
		f.reason, f.message = v1alpha2.ReasonRollingOut, fmt.Sprintf("wave %d is rolling out: %s", plan.Wave, f.message)
	}
	if waiting := plan.Waiting; waiting != nil && waiting.Ready {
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

// some describes the first few items and counts the rest.
func some[T any](items []T, separator string, describe func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), maxNamed)] {
		parts = append(parts, reporting.Truncate(describe(item), maxDetailBytes))
	}
	if rest := len(items) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, separator)
}
