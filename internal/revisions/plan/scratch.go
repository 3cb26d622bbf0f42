package plan

import (
	"crypto/sha256"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const (
	scratchPrefix    = "pkgvar-render-"
	scratchWorkspace = "render"
)

// IsScratch reports whether a package holds only a variant's scratch draft.
func IsScratch(packageName string) bool { return strings.HasPrefix(packageName, scratchPrefix) }

// NewScratch returns the draft in which Porch renders for a variant. It is gated, and has no label,
// annotation or controller that an approver acts on. Its name is the same on every try, so a crash leaves at most one.
func NewScratch(variant *v1alpha1.PackageVariant) *porch.PackageRevision {
	target := v1alpha1.Downstream{Repo: variant.Spec.Downstream.Repo, Package: fmt.Sprintf("%s%.6x", scratchPrefix, sha256.Sum256([]byte(variant.UID)))}
	draft := markedDraft(variant, target, scratchWorkspace)
	draft.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: variant.Name, UID: variant.UID}}
	draft.Spec.Tasks = []porch.Task{{Type: porch.TaskInit, Init: &porch.InitTask{Description: "renders for the PackageVariant " + variant.Name}}}
	draft.Spec.ReadinessGates = []porch.ReadinessGate{{ConditionType: v1alpha1.PendingGate}}
	return draft
}
