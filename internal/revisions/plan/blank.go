package plan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// blankDescription is in the Kptfile of a blank draft until the first write replaces it.
const blankDescription = "not yet written by its PackageVariant"

// NewBlankDraft returns the draft to create on v1alpha2. It is never a clone or a copy: the first render
// would replace its gate with those of the source, which may all be met, before it has the variant's changes.
func NewBlankDraft(variant *v1alpha1.PackageVariant, workspace string) *porch.PackageRevision {
	draft := NewDraft(variant, workspace, nil, nil, true)
	draft.Spec.Tasks[0].Init.Description = blankDescription
	metav1.SetMetaDataAnnotation(&draft.ObjectMeta, v1alpha1.HeldAnnotation, heldValue(draft))
	return draft
}

// StandIn makes a draft start as a copy of a tagged revision, of any package. For a package that is only on its branch,
// a Porch after v1.5 refuses the tasks edit, clone and init, and leaves an upgrade that merges nothing.
func StandIn(draft, tagged *porch.PackageRevision) {
	ref := porch.RevisionRef{Name: tagged.Name}
	draft.Spec.Tasks = []porch.Task{{Type: porch.TaskUpgrade, Upgrade: &porch.UpgradeTask{OldUpstream: ref, NewUpstream: ref, Local: ref}}}
}

// IsStandIn reports whether a draft was made by StandIn.
func IsStandIn(draft *porch.PackageRevision) bool {
	return Creator(draft) != "" && slices.ContainsFunc(draft.Spec.Tasks, func(task porch.Task) bool { return task.Upgrade != nil })
}

// IsBlank reports whether files are those of a NewBlankDraft that the variant has never written.
func IsBlank(files krm.Files) bool {
	return strings.Contains(files[krm.KptfileName], blankDescription)
}
