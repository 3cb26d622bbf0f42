package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Rollout paces changes to children. A failing child halts it.
type Rollout struct {
	// Waves select targets by label, in order. A target is in the first wave that matches it, and the rest
	// form a last wave. A change reaches a wave once the earlier ones have published it and pass the checks.
	Waves []metav1.LabelSelector `json:"waves,omitempty"`
	// MaxInFlight is how many children may have the change without having published it and passed the checks:
	// a count, or a percentage of the set such as "25%". The default is the whole wave.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || (self >= 1 && self <= 1000000)",message="a count is from 1 to 1000000"
	MaxInFlight *intstr.IntOrString `json:"maxInFlight,omitempty"`
	// MaxFailures is how many failing children the rollout goes on without:
	// a count, or a percentage of the set such as "5%". The default is 0.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || (self >= 0 && self <= 1000000)",message="a count is from 0 to 1000000"
	MaxFailures *intstr.IntOrString `json:"maxFailures,omitempty"`
	// Checks say whether a target runs what its child has published. A target must pass all of them.
	Checks []Check `json:"checks,omitempty"`
	// Soak is how long a wave must stay healthy before the next opens, such as "30m" or "1h30m".
	Soak string `json:"soak,omitempty"`
	// Timeout is how long a child may take to pass the checks after it has published, such as "15m". It then counts as failed.
	Timeout string `json:"timeout,omitempty"`
	// OnFailure is halt (default) or rollback, which needs the controller flag --allow-publish.
	OnFailure FailurePolicy `json:"onFailure,omitempty"`
	// Windows are the times at which a change may start on a child, and the controller may publish it. The default is any time.
	Windows []Window `json:"windows,omitempty"`
}

// FailurePolicy says what a set does when a release fails.
//
// +kubebuilder:validation:Enum=halt;rollback
type FailurePolicy string

// The failure policies.
const (
	OnFailureHalt     FailurePolicy = "halt"
	OnFailureRollback FailurePolicy = "rollback"
)

// Window is a time that recurs.
type Window struct {
	// Cron says when it opens, in five fields, such as "0 22 * * MON-THU".
	Cron string `json:"cron"`
	// Duration is how long it stays open, such as "4h".
	Duration string `json:"duration"`
	// TimeZone is the zone of cron, such as "Europe/Paris". The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
}

// RolloutStatus says how far each wave is.
type RolloutStatus struct {
	// Waves are those that have a target, in order.
	Waves []WaveStatus `json:"waves,omitempty"`
	// Awaiting are the first ten children that have published the change and have yet to pass a check.
	Awaiting []Failure `json:"awaiting,omitempty"`
	// NextWindowAt is when a window next opens, while none is open and a change waits for one.
	NextWindowAt *metav1.Time `json:"nextWindowAt,omitempty"`
	// FinishedDigest is only read: in a set that has no releases yet, it identifies a rollout that has finished.
	FinishedDigest string `json:"finishedDigest,omitempty"`
}

// WaveStatus says how far one wave is.
type WaveStatus struct {
	// Number of the wave, counted from 1.
	Number int32 `json:"number"`

	Counts `json:",inline"`

	// Healthy is the number of children that have published the change, are not failing, and pass the checks.
	// +optional
	Healthy int32 `json:"healthy"`
	// HealthySince is since when all of them have been, apart from those that maxFailures allows.
	HealthySince *metav1.MicroTime `json:"healthySince,omitempty"`
	// HealthyDigest identifies the revisions and the checks that HealthySince is about.
	HealthyDigest string `json:"healthyDigest,omitempty"`
	// SoakEndsAt is when the next wave opens, while only the soak holds it.
	SoakEndsAt *metav1.MicroTime `json:"soakEndsAt,omitempty"`
}
