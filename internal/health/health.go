// Package health tells from a delivery agent's status whether its cluster runs a change and is well. It does no I/O.
package health

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// State is what a status says about a change.
type State int

// The states. NoNews is that of an agent that is busy or cut off, so that what it said last still holds.
const (
	Waiting State = iota
	NoNews
	Healthy
	Failed
)

// Verdict is a state and its cause. Why completes a sentence that starts with the object's name, such as "is Degraded".
type Verdict struct {
	State State
	Why   string
}

func verdict(state State, format string, args ...any) Verdict {
	return Verdict{state, fmt.Sprintf(format, args...)}
}

// Report is the status of one agent.
type Report interface {
	// Judge says how the change is doing.
	Judge(Change) Verdict
	whereabouts() whereabouts
}

// Read decodes an object of a kind. The inventory is the object of the same name whose kind InventoryOf gives, or nil.
func Read(kind schema.GroupKind, object, inventory *unstructured.Unstructured) (Report, error) {
	switch kind {
	case kustomizationKind:
		return decode[kustomization](object)
	case applicationKind:
		return decode[application](object)
	case rootSyncKind, repoSyncKind:
		return readConfigSync(object, inventory)
	}
	return other{object}, nil
}

// InventoryOf returns the kind that has the health of the workloads, for an agent that keeps it in a second object.
func InventoryOf(kind schema.GroupKind) (inventory schema.GroupVersionKind, found bool) {
	return resourceGroupKind, kind == rootSyncKind || kind == repoSyncKind
}

func decode[T any](object *unstructured.Unstructured) (*T, error) {
	decoded := new(T)
	return decoded, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, decoded)
}

type metadata struct {
	Generation int64 `json:"generation"`
}

type condition struct {
	Type               string                 `json:"type"`
	Status             metav1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason"`
	Message            string                 `json:"message"`
	LastTransitionTime metav1.Time            `json:"lastTransitionTime"`
}

func (c condition) isTrue() bool { return c.Status == metav1.ConditionTrue }

func (c condition) cause() string { return detail(c.Reason) + detail(c.Message) }

type conditions []condition

// get returns the zero condition if there is none of the type.
func (all conditions) get(conditionType string) condition {
	if i := slices.IndexFunc(all, func(c condition) bool { return c.Type == conditionType }); i >= 0 {
		return all[i]
	}
	return condition{}
}

// predates is false for a time that is not known.
func predates(at metav1.Time, other time.Time) bool { return !at.IsZero() && at.Time.Before(other) }

func detail(text string) string {
	if text == "" {
		return ""
	}
	return ": " + text
}
