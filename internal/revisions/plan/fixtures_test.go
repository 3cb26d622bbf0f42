package plan_test

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const ours, theirs = types.UID("ours"), types.UID("theirs")

var edgeApp = v1alpha1.Downstream{Repo: "edge", Package: "app"}

type (
	revisions = []porch.PackageRevision
	trait     = func(*porch.PackageRevision)
)

func newVariant() *v1alpha1.PackageVariant {
	return &v1alpha1.PackageVariant{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "pv", UID: ours},
		Spec:       v1alpha1.PackageVariantSpec{Downstream: &edgeApp},
	}
}

// revision makes a revision of edge/app: a draft for number 0, else a published one.
func revision(workspace string, number int64, traits ...trait) porch.PackageRevision {
	r := porch.PackageRevision{Spec: porch.RevisionSpec{Repository: "edge", PackageName: "app", WorkspaceName: workspace, Revision: number, Lifecycle: porch.Published}}
	r.Name = "edge.app." + workspace
	ref := fmt.Sprint("app/v", number)
	switch number {
	case 0:
		r.Spec.Lifecycle = porch.Draft
	case porch.BranchHead:
		ref = workspace
	}
	r.Status.SelfLock = &porch.Lock{Git: &porch.GitLock{Repo: "https://git.example.com/edge", Directory: "/app", Ref: ref, Commit: "at-" + workspace}}
	for _, apply := range traits {
		apply(&r)
	}
	return r
}

func ownedBy(uid types.UID) trait {
	return func(r *porch.PackageRevision) {
		r.OwnerReferences = []metav1.OwnerReference{{Kind: v1alpha1.Kind, Name: string(uid), UID: uid, Controller: new(true)}}
	}
}

func in(lifecycle porch.Lifecycle) trait {
	return func(r *porch.PackageRevision) { r.Spec.Lifecycle = lifecycle }
}

// markedAs gives a revision the marker that our variant put on the named workspace.
func markedAs(workspace string) trait {
	return func(r *porch.PackageRevision) {
		r.Spec.PackageMetadata = &porch.PackageMetadata{Annotations: map[string]string{v1alpha1.MarkerAnnotation: "ours/edge.app." + workspace}}
	}
}

func editOf(workspace string) trait {
	return func(r *porch.PackageRevision) {
		r.Spec.Tasks = []porch.Task{{Type: porch.TaskEdit, Edit: &porch.EditTask{Source: &porch.RevisionRef{Name: "edge.app." + workspace}}}}
	}
}

func gated(gate, status string) trait {
	return func(r *porch.PackageRevision) {
		r.Spec.ReadinessGates = []porch.ReadinessGate{{ConditionType: gate}}
		r.Status.Conditions = []porch.Condition{{Type: gate, Status: status}}
	}
}

// describe gives each change as "<verb> <workspace>", then the wanted lifecycle and whether we own the result.
func describe(changes []plan.Change) []string {
	var lines []string
	for _, change := range changes {
		line := change.Kind.String() + " " + change.Read.Spec.WorkspaceName
		if change.Wanted != nil {
			line += fmt.Sprintf(": %s, owned %t", change.Wanted.Spec.Lifecycle, plan.OwnedBy(change.Wanted, ours))
		}
		lines = append(lines, line)
	}
	return lines
}
