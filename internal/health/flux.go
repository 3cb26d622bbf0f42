package health

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}

// fluxInterruptions are the reasons for which Ready is False although Flux has found no fault in the files.
var fluxInterruptions = []string{"ArtifactFailed", "DependencyNotReady", "HealthCheckCanceled"}

const fluxSucceeded = "ReconciliationSucceeded"

// kustomization is a Flux Kustomization.
type kustomization struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		ObservedGeneration int64      `json:"observedGeneration"`
		Conditions         conditions `json:"conditions"`
		// LastAttemptedRevision is set before the build, and LastAppliedRevision once the workloads are healthy.
		LastAttemptedRevision string `json:"lastAttemptedRevision"`
		LastAppliedRevision   string `json:"lastAppliedRevision"`
		// LastAppliedOriginRevision is the commit from which an OCI artifact was made.
		LastAppliedOriginRevision string `json:"lastAppliedOriginRevision"`
		// History has the latest run first. A run whose build failed leaves no entry.
		History []fluxRun `json:"history"`
	} `json:"status"`
}

// fluxRun stands for all runs that applied the same objects and ended the same way. Its metadata is that of the last.
type fluxRun struct {
	FirstReconciled      metav1.Time `json:"firstReconciled"`
	LastReconciled       metav1.Time `json:"lastReconciled"`
	LastReconciledStatus string      `json:"lastReconciledStatus"`
	Metadata             struct {
		Revision       string `json:"revision"`
		OriginRevision string `json:"originRevision"`
	} `json:"metadata"`
}

// lastRun returns the latest entry of the history if it is about the attempted revision.
func (k *kustomization) lastRun() (run fluxRun, found bool) {
	if history := k.Status.History; len(history) > 0 && history[0].Metadata.Revision == k.Status.LastAttemptedRevision {
		return history[0], true
	}
	return fluxRun{}, false
}

func (k *kustomization) attempted() []string {
	if k.Status.LastAttemptedRevision == k.Status.LastAppliedRevision {
		return fluxCommits(k.Status.LastAppliedRevision, k.Status.LastAppliedOriginRevision)
	}
	run, _ := k.lastRun()
	return fluxCommits(k.Status.LastAttemptedRevision, run.Metadata.OriginRevision)
}

// fluxCommits prefers the origin, since the tag of an OCI artifact may look like a commit.
func fluxCommits(revision, origin string) []string {
	if commits := commitsIn(origin); len(commits) > 0 {
		return commits
	}
	return commitsIn(revision)
}

func (k *kustomization) whereabouts() whereabouts {
	found := whereabouts{now: k.attempted()}
	for _, run := range slices.Backward(k.Status.History) {
		found.history = append(found.history, visit{fluxCommits(run.Metadata.Revision, run.Metadata.OriginRevision), run.FirstReconciled.Time})
	}
	if run, ran := k.lastRun(); ran {
		found.lastRun = run.LastReconciled.Time
	}
	return found
}

func (k *kustomization) Judge(change Change) Verdict {
	status, attempted := k.Status, k.attempted()
	ready, stalled := status.Conditions.get("Ready"), status.Conditions.get("Stalled")
	run, ran := k.lastRun()
	switch {
	case stalled.isTrue():
		return Verdict{Failed, "is Stalled" + stalled.cause()}
	case len(attempted) == 0 && change.isIn(commitsIn(status.LastAppliedOriginRevision)):
		return Verdict{NoNews, "is at work on a later artifact"}
	case !change.isIn(attempted):
		waiting := notReached(attempted)
		if ready.Status == metav1.ConditionFalse {
			waiting.Why += ", and is not Ready" + ready.cause()
		}
		return waiting
	case ready.Status == metav1.ConditionFalse && !slices.Contains(fluxInterruptions, ready.Reason):
		return Verdict{Failed, "is not Ready" + ready.cause()}
	case !ready.isTrue() && ran && run.LastReconciledStatus != fluxSucceeded:
		return Verdict{Failed, "has not recovered from " + run.LastReconciledStatus}
	case ready.Status == metav1.ConditionFalse:
		return Verdict{NoNews, "is held up" + ready.cause()}
	case !ready.isTrue() || status.LastAppliedRevision != status.LastAttemptedRevision || status.ObservedGeneration != k.Metadata.Generation:
		return Verdict{NoNews, "is reconciling"}
	}
	return Verdict{State: Healthy}
}
