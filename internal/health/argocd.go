package health

import (
	"cmp"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var applicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

// argoOutage matches a ComparisonError that is about reaching the cluster, the repo server or git, and not about the files.
var argoOutage = regexp.MustCompile(`Failed to load live state|code = (Unavailable|DeadlineExceeded)|failed to list refs|dial tcp`)

// application is an Argo CD Application.
type application struct {
	Status struct {
		// Conditions have no status: they are there or not.
		Conditions   conditions  `json:"conditions"`
		ReconciledAt metav1.Time `json:"reconciledAt"`
		// Sync names what Argo CD compared the cluster with, which it may not have applied.
		Sync struct {
			argoRevisions `json:",inline"`
			Status        string `json:"status"`
		} `json:"sync"`
		Health struct {
			Status string `json:"status"`
		} `json:"health"`
		OperationState argoOperation `json:"operationState"`
		// History has the syncs that succeeded, oldest first.
		History []struct {
			argoRevisions   `json:",inline"`
			DeployStartedAt metav1.Time `json:"deployStartedAt"`
		} `json:"history"`
	} `json:"status"`
}

// argoRevisions has Revisions in place of Revision if there are several sources.
type argoRevisions struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r argoRevisions) commits() []string {
	return append(commitsIn(r.Revision), commitsIn(r.Revisions...)...)
}

// argoOperation is the last sync, which stays in the status until the next.
type argoOperation struct {
	Phase      string        `json:"phase"`
	Message    string        `json:"message"`
	RetryCount int64         `json:"retryCount"`
	StartedAt  metav1.Time   `json:"startedAt"`
	SyncResult argoRevisions `json:"syncResult"`
}

func (a *application) whereabouts() whereabouts {
	found := whereabouts{now: a.Status.Sync.commits(), lastRun: a.Status.ReconciledAt.Time}
	for _, deployed := range a.Status.History {
		found.history = append(found.history, visit{deployed.commits(), deployed.DeployStartedAt.Time})
	}
	return found
}

// concerns reports whether a failure is about the change. A failure that names no commit counts unless it is older than the change.
func concerns(change Change, commits []string, at metav1.Time) bool {
	return change.isIn(commits) || len(commits) == 0 && !predates(at, change.Time)
}

func (a *application) Judge(change Change) Verdict {
	status, operation, compared := a.Status, a.Status.OperationState, a.Status.Sync.commits()
	if problem := status.Conditions.get("ComparisonError"); problem.Type != "" {
		state := Waiting
		if argoOutage.MatchString(problem.Message) {
			state = NoNews
		} else if concerns(change, compared, problem.LastTransitionTime) {
			state = Failed
		}
		return Verdict{state, "has a ComparisonError" + detail(problem.Message)}
	}
	synced, running := status.Sync.Status == "Synced", operation.Phase == "Running" || operation.Phase == "Terminating"
	deployed := len(status.History) > 0 && change.isIn(status.History[len(status.History)-1].commits())
	switch {
	case !change.isIn(compared):
		return notReached(compared)
	case (operation.Phase == "Failed" || operation.Phase == "Error") && concerns(change, operation.SyncResult.commits(), operation.StartedAt):
		return Verdict{Failed, "could not sync" + detail(operation.Message)}
	case status.Health.Status == "Degraded" && (deployed || synced && !running):
		return Verdict{Failed, "is Degraded"}
	case running && operation.RetryCount > 0:
		return Verdict{NoNews, "is trying its sync again" + detail(operation.Message)}
	case running && deployed && status.Health.Status == "Healthy":
		return Verdict{NoNews, "is syncing again"}
	case running:
		return verdict(Waiting, "has a sync that is %s", operation.Phase)
	case !synced:
		return verdict(Waiting, "has sync status %s", cmp.Or(status.Sync.Status, "Unknown"))
	case status.Health.Status != "Healthy":
		return verdict(Waiting, "has health %s", cmp.Or(status.Health.Status, "Unknown"))
	}
	return Verdict{State: Healthy}
}
