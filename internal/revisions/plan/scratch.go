package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const (
	scratchPrefix    = "pkgvar-render-"
	scratchWorkspace = "render"
)

// WithoutReadyVariant keeps Nephio's specializers from claiming addresses for a scratch draft, and from writing to it.
// They leave a revision alone only if its controller is a variant that is not Ready or cannot be read, so it gets
// one that does not exist. The anchor keeps the garbage collector from taking that owner off again.
func WithoutReadyVariant(scratch *porch.PackageRevision) *porch.PackageRevision {
	guarded := withAnchor(scratch.DeepCopy())
	guarded.OwnerReferences = append(guarded.OwnerReferences, metav1.OwnerReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: scratch.Spec.PackageName, UID: types.UID(scratch.Spec.PackageName), Controller: new(true),
	})
	return guarded
}

// IsScratch reports whether a package holds only a variant's scratch draft.
func IsScratch(packageName string) bool { return strings.HasPrefix(packageName, scratchPrefix) }

// NewScratch returns the draft in which Porch renders for a variant. It is gated, and has no label
// or annotation that an approver acts on. Its name is the same on every try, so a crash leaves at most one.
// A command gives a variant with no UID, or the controller would take the draft for one that it had left behind.
func NewScratch(variant *v1alpha1.PackageVariant, repo string) *porch.PackageRevision {
	target := v1alpha1.Downstream{Repo: repo, Package: fmt.Sprintf("%s%.6x", scratchPrefix, sha256.Sum256([]byte(cmp.Or(string(variant.UID), variant.Name))))}
	draft := markedDraft(variant, target, scratchWorkspace)
	if variant.UID != "" {
		draft.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: variant.Name, UID: variant.UID}}
	}
	draft.Spec.Tasks = []porch.Task{{Type: porch.TaskInit, Init: &porch.InitTask{Description: "renders for the PackageVariant " + variant.Name}}}
	draft.Spec.ReadinessGates = []porch.ReadinessGate{{ConditionType: v1alpha1.PendingGate}}
	return draft
}
