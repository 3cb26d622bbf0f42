package health

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// other is an object of any other kind. kstatus knows nothing of commits, and calls an object with no conditions
// Current, so its word counts only with evidence that is newer than the change.
type other struct {
	object *unstructured.Unstructured
}

type withConditions struct {
	Status struct {
		Conditions conditions `json:"conditions"`
	} `json:"status"`
}

// whereabouts looks at the whole object, as an expression may.
func (o other) whereabouts() whereabouts { return whereabouts{now: commitsBelow(o.object.Object)} }

func (o other) Judge(change Change) Verdict {
	state, err := kstatus.Compute(o.object)
	if err != nil {
		return verdict(Waiting, "has a status that kstatus cannot read: %v", err)
	}
	decoded, err := decode[withConditions](o.object)
	if err != nil {
		return verdict(Waiting, "has conditions that cannot be read: %v", err)
	}
	ready, stalled := decoded.Status.Conditions.get("Ready"), decoded.Status.Conditions.get("Stalled")
	named := commitsBelow(o.object.Object["status"])
	namesChange := change.isIn(named)
	namesOthers := slices.ContainsFunc(named, func(commit string) bool { return !change.isIn([]string{commit}) })
	switch {
	case state.Status == kstatus.FailedStatus && (namesChange || !namesOthers && !predates(stalled.LastTransitionTime, change.Time)):
		return Verdict{Failed, "is Failed" + detail(state.Message)}
	case state.Status == kstatus.FailedStatus:
		return Verdict{Waiting, "is Failed from before the change" + detail(state.Message)}
	case state.Status != kstatus.CurrentStatus:
		return Verdict{Waiting, "is " + string(state.Status) + detail(state.Message)}
	case !ready.isTrue():
		return Verdict{Waiting, "has no Ready condition to go by: give the check a healthyExpr that compares a field with published.commits or published.time"}
	case namesOthers && !namesChange:
		return notReached(named)
	case namesChange && !namesOthers, change.precedes(ready.LastTransitionTime.Time):
		return Verdict{State: Healthy}
	case namesChange:
		return Verdict{Waiting, "names several commits: give the check a healthyExpr that compares the one that runs with published.commits"}
	}
	return Verdict{Waiting, "was Ready before the change, and names no commit: if it stays so, give the check a healthyExpr that compares a field with published.commits or published.time"}
}

// commitsBelow returns the commits in all texts of a JSON value, sorted.
func commitsBelow(value any) (commits []string) {
	switch value := value.(type) {
	case string:
		return commitsIn(value)
	case []any:
		for _, item := range value {
			commits = append(commits, commitsBelow(item)...)
		}
	case map[string]any:
		for _, item := range value {
			commits = append(commits, commitsBelow(item)...)
		}
	}
	slices.Sort(commits)
	return commits
}
