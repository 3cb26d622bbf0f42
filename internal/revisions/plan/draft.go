package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// NewDraft returns the draft to create from source: a clone if that is the upstream, else an edit, and with nil an empty package.
// A draft that needs a further write is pending, so that nobody publishes it half-done.
func NewDraft(variant *v1alpha1.PackageVariant, workspace string, source *porch.PackageRevision, sourceGates []string, pending bool) *porch.PackageRevision {
	target := *variant.Spec.Downstream
	draft := markedDraft(variant, target, workspace)
	switch {
	case source == nil:
		draft.Spec.Tasks = []porch.Task{{Type: porch.TaskInit, Init: &porch.InitTask{Description: target.Package}}}
	case source.Spec.Repository == target.Repo && source.Spec.PackageName == target.Package:
		draft.Spec.Tasks = []porch.Task{{Type: porch.TaskEdit, Edit: &porch.EditTask{Source: &porch.RevisionRef{Name: source.Name}}}}
		draft.Spec.PackageMetadata.Annotations[v1alpha1.RebasedAnnotation] = RevisionName(target.Repo, target.Package, workspace) + "/" + source.Name
	default:
		draft.Spec.Tasks = []porch.Task{{Type: porch.TaskClone, Clone: &porch.CloneTask{Upstream: porch.CloneSource{Ref: &porch.RevisionRef{Name: source.Name}}}}}
	}
	if pending {
		// Porch replaces the source's gates with this list, so they are repeated.
		for _, gate := range sourceGates {
			if gate != v1alpha1.PendingGate {
				draft.Spec.ReadinessGates = append(draft.Spec.ReadinessGates, porch.ReadinessGate{ConditionType: gate})
			}
		}
		draft.Spec.ReadinessGates = append(draft.Spec.ReadinessGates, porch.ReadinessGate{ConditionType: v1alpha1.PendingGate})
	}
	return withOwner(variant, withMetadata(variant, draft, true))
}

func markedDraft(variant *v1alpha1.PackageVariant, target v1alpha1.Downstream, workspace string) *porch.PackageRevision {
	name := RevisionName(target.Repo, target.Package, workspace)
	return &porch.PackageRevision{
		TypeMeta:   metav1.TypeMeta{APIVersion: porch.GroupVersion.String(), Kind: "PackageRevision"},
		ObjectMeta: metav1.ObjectMeta{Namespace: variant.Namespace},
		Spec: porch.RevisionSpec{
			Repository: target.Repo, PackageName: target.Package, WorkspaceName: workspace, Lifecycle: porch.Draft,
			// Unlike the owner, the Kptfile's annotations survive a create that is cut short.
			PackageMetadata: &porch.PackageMetadata{Annotations: map[string]string{v1alpha1.MarkerAnnotation: Marker(variant, name)}},
		},
	}
}
