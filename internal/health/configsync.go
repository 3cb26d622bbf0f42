package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	rootSyncKind      = schema.GroupKind{Group: "configsync.gke.io", Kind: "RootSync"}
	repoSyncKind      = schema.GroupKind{Group: "configsync.gke.io", Kind: "RepoSync"}
	resourceGroupKind = schema.GroupVersionKind{Group: "kpt.dev", Version: "v1alpha1", Kind: "ResourceGroup"}
)

// configSyncOutages are the codes of errors that are not about the files: git cannot be fetched, or the fault is transient.
var configSyncOutages = []string{"2004", "2016"}

// configSync is a RootSync or a RepoSync, with its ResourceGroup, which may be nil.
type configSync struct {
	*syncObject
	group *resourceGroup
}

type syncObject struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		ObservedGeneration int64      `json:"observedGeneration"`
		Conditions         conditions `json:"conditions"`
		// LastSyncedCommit was applied without an error, which says nothing of the workloads.
		LastSyncedCommit string   `json:"lastSyncedCommit"`
		Source           syncStep `json:"source"`
		Rendering        syncStep `json:"rendering"`
		Sync             syncStep `json:"sync"`
	} `json:"status"`
}

type syncStep struct {
	Commit       string      `json:"commit"`
	LastUpdate   metav1.Time `json:"lastUpdate"`
	Errors       []syncError `json:"errors"`
	ErrorSummary struct {
		TotalCount int64 `json:"totalCount"`
	} `json:"errorSummary"`
}

type syncError struct {
	Code    string `json:"code"`
	Message string `json:"errorMessage"`
}

// resourceGroup lists what Config Sync has applied, with the kstatus of each object.
type resourceGroup struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Resources []struct{} `json:"resources"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64            `json:"observedGeneration"`
		ResourceStatuses   []resourceStatus `json:"resourceStatuses"`
	} `json:"status"`
}

type resourceStatus struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status string `json:"status"`
	// SourceHash is the start of the commit from which the object was last applied.
	SourceHash string `json:"sourceHash"`
	Strategy   string `json:"strategy"`
	Reconcile  string `json:"reconcile"`
}

func readConfigSync(object, inventory *unstructured.Unstructured) (_ Report, err error) {
	var report configSync
	if report.syncObject, err = decode[syncObject](object); err == nil && inventory != nil {
		report.group, err = decode[resourceGroup](inventory)
	}
	return report, err
}

func (c configSync) whereabouts() whereabouts {
	status, source := c.Status, c.Status.Source
	found := whereabouts{now: commitsIn(status.LastSyncedCommit, status.Sync.Commit, status.Rendering.Commit, source.Commit)}
	if status.LastSyncedCommit != source.Commit {
		found.history = []visit{{commits: commitsIn(status.LastSyncedCommit)}}
	}
	// The time of the source moves only with its commit or its errors.
	if source.ErrorSummary.TotalCount == 0 {
		found.history = append(found.history, visit{commitsIn(source.Commit), source.LastUpdate.Time})
	}
	return found
}

func (c configSync) Judge(change Change) Verdict {
	status := c.Status
	if stalled := status.Conditions.get("Stalled"); stalled.isTrue() {
		return Verdict{Failed, "is Stalled" + stalled.cause()}
	}
	var busy string
	for _, step := range []syncStep{status.Source, status.Rendering, status.Sync} {
		if step.ErrorSummary.TotalCount == 0 {
			continue
		}
		busy = "has errors"
		if len(step.Errors) > 0 {
			busy += detail(step.Errors[0].Message)
		}
		aboutFiles := len(step.Errors) == 0 || slices.ContainsFunc(step.Errors, func(e syncError) bool { return !slices.Contains(configSyncOutages, e.Code) })
		if aboutFiles && change.isIn(commitsIn(step.Commit)) {
			return Verdict{Failed, busy}
		}
	}
	if status.Conditions.get("Syncing").isTrue() || status.Conditions.get("Reconciling").isTrue() || status.ObservedGeneration != c.Metadata.Generation {
		busy = cmp.Or(busy, "is syncing")
	}
	synced := commitsIn(status.LastSyncedCommit)
	switch {
	case !change.isIn(synced) && busy != "" && change.isIn(commitsIn(status.Sync.Commit)):
		return Verdict{NoNews, busy} // It may be trying again after a failure.
	case !change.isIn(synced):
		waiting := notReached(synced)
		if busy != "" {
			waiting.Why += ", and " + busy
		}
		return waiting
	case c.group == nil:
		return Verdict{Waiting, "has no ResourceGroup of its name, which alone has the health of the workloads"}
	}
	workloads := c.group.judge(status.LastSyncedCommit)
	if busy != "" && workloads.State != Failed {
		return Verdict{NoNews, busy}
	}
	return workloads
}

// judge reads the health of the objects as they were applied from a commit.
func (g *resourceGroup) judge(commit string) Verdict {
	behind := Verdict{NoNews, fmt.Sprintf("has a ResourceGroup that does not describe commit %.8s yet", commit)}
	if g.Status.ObservedGeneration != g.Metadata.Generation || len(g.Status.ResourceStatuses) < len(g.Spec.Resources) {
		return behind
	}
	found := Verdict{State: Healthy}
	for _, resource := range g.Status.ResourceStatuses {
		why := fmt.Sprintf("has applied %s %q, which is %s", resource.Kind, resource.Name, resource.Status)
		switch {
		case resource.Strategy == "Delete":
		case !strings.HasPrefix(commit, resource.SourceHash):
			if found.State == Healthy {
				found = behind
			}
		case resource.Status == "Current":
		case resource.Status == "Failed" || resource.Reconcile == "Failed" || resource.Reconcile == "Timeout":
			return Verdict{Failed, why}
		case found.State != Waiting:
			found = Verdict{Waiting, why}
		}
	}
	return found
}
