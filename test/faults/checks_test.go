package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func publishable(r *porchapi.PackageRevision) bool {
	return !slices.ContainsFunc(r.Spec.ReadinessGates, func(gate porchapi.ReadinessGate) bool {
		return !slices.ContainsFunc(r.Status.Conditions, func(c porchapi.Condition) bool { return c.Type == gate.ConditionType && c.Status == "True" })
	})
}

func (w *world) notePublished(r *porchapi.PackageRevision) {
	w.published[r.Name] = true
	delete(w.leftOnBranch, targetOf(r))
}

func (w *world) isPublished(e edit) bool { return e.revision == "" || w.published[e.revision] }

// reverts returns the published edits that a revision lacks.
func (w *world) reverts(r *porchapi.PackageRevision) (lacking []edit) {
	text := w.files(r.Name)["app.yaml"]
	for _, e := range w.edits {
		if e.target == targetOf(r) && w.isPublished(e) && !strings.Contains(text, e.key) {
			lacking = append(lacking, e)
		}
	}
	return lacking
}

// checkMayWrite fails on a write to a person's draft, or to a revision of another variant.
func (w *world) checkMayWrite(name string) {
	require.False(w, strings.Contains(name, ".person-") && !w.published[name], "the controller touched %s", name)
	if r, err := w.people.Get(w.Context(), namespace, name); err == nil {
		owner := metav1.GetControllerOf(r)
		require.True(w, owner == nil || plan.OwnedBy(r, w.served.UID), "%s touched %s, which is another variant's", w.name, name)
	}
}

// checkDeletion fails if a draft goes with a person's edit in it, or against the deletion policy.
func (w *world) checkDeletion(deleted *porchapi.PackageRevision) {
	require.False(w, w.published[deleted.Name], "the controller deleted the published %s", deleted.Name)
	leaving := w.served.DeletionTimestamp != nil || *w.served.Spec.Downstream != targetOf(deleted)
	if leaving && !plan.IsScratch(deleted.Spec.PackageName) {
		require.Equal(w, v1alpha1.DeletionDelete, w.served.Spec.DeletionPolicy, "the controller deleted %s", deleted.Name)
	}
	for _, e := range w.edits {
		require.NotEqual(w, deleted.Name, e.revision, "the controller deleted a draft with %s in it", e.key)
	}
}

// checkWhole fails on a package without the pending gate that has only some of a spec's changes.
func (w *world) checkWhole(files krm.Files) *kptfile.Kptfile {
	parsed, err := kptfile.Parse(files[krm.KptfileName])
	require.NoError(w, err)
	if !slices.Contains(parsed.Gates, v1alpha1.PendingGate) {
		require.Len(w, parsed.Mutators, 1)
		require.Contains(w, files["package-context.yaml"], "change: "+parsed.Mutators[0].ConfigMap["change"]+"\n")
		require.Contains(w, files["site.yaml"], "url: s")
		require.Contains(w, files["app.yaml"], "version: r"+strings.TrimPrefix(parsed.Lock.Ref, "app/v"), "the content is not that of the lock")
	}
	return parsed
}

func (w *world) checkConverged() {
	ready := meta.FindStatusCondition(w.variant.Status.Conditions, v1alpha1.ConditionReady)
	require.NotNil(w, ready)
	require.Equal(w, v1alpha1.ReasonNoErrors, ready.Reason, ready.Message)
	require.Equal(w, w.variant.Generation, ready.ObservedGeneration)

	spec := w.variant.Spec
	current, latest := w.newest(*spec.Downstream)
	if current == nil {
		current = latest
		all := w.all()
		at := slices.IndexFunc(all, func(r porchapi.PackageRevision) bool { return r.Name == headOf(*spec.Downstream) })
		require.NotEqual(w, -1, at, "the package is not on its branch")
		head := all[at]
		require.Equal(w, porchapi.Published, head.Spec.Lifecycle)
		require.Equal(w, w.files(latest.Name), w.files(head.Name), "nothing is open, and the branch holds something else")
	} else {
		// Only a draft that the variant made follows every change of spec.annotations.
		if plan.Creator(current) == w.variant.UID && w.variant.Spec.AdoptionPolicy != v1alpha1.AdoptExisting {
			require.Equal(w, spec.Annotations["review"], current.Annotations["review"])
		}
		require.NotEqual(w, v1alpha1.ApprovalPublish, spec.ApprovalPolicy, "%s is still open", current.Name)
	}
	require.True(w, publishable(current))
	require.Empty(w, w.reverts(current))
	files := w.files(current.Name)
	parsed := w.checkWhole(files)
	require.Equal(w, spec.Pipeline.Mutators[0].ConfigMap, parsed.Mutators[0].ConfigMap)
	require.Equal(w, "app/v"+spec.Upstream.Revision.Text, parsed.Lock.Ref)
	require.Contains(w, files["site.yaml"], fmt.Sprintf("url: s%d\n", w.source))
	if plan.Creator(current) == w.variant.UID {
		require.Equal(w, "red", current.Labels["team"])
	}
	w.checkOwners(current)
}

func (w *world) checkOwners(current *porchapi.PackageRevision) {
	for _, target := range targets {
		for _, r := range w.revisions(target) {
			owned := plan.OwnedBy(&r, w.variant.UID)
			isTarget := target == *w.variant.Spec.Downstream
			require.False(w, owned && !isTarget, "%s was not released", r.Name)
			// Under either policy, a package that the variant has left keeps a draft that may hold somebody's work.
			if r.Spec.Revision == 0 && (owned || plan.Creator(&r) == w.variant.UID && isTarget) {
				require.Equal(w, current.Name, r.Name, "a second open draft")
			}
			require.False(w, owned && r.Spec.Lifecycle == porchapi.DeletionProposed, "the deletion of %s is still proposed", r.Name)
		}
	}
}

func (w *world) checkNothingLost() {
	for _, r := range w.all() {
		// Nothing can be deleted from a repository that is no longer registered.
		require.False(w, plan.IsScratch(r.Spec.PackageName) && !w.unregistered && !slices.Contains(w.lostScratch, r.Name), "the scratch draft %s is left", r.Name)
	}
	for name := range w.published {
		_, err := w.store.GetResources(w.Context(), namespace, name)
		require.NoError(w, err, "a published revision is gone")
	}
	for _, e := range w.edits {
		// A push was checked when the branch was published over, and once the variant had converged.
		if e.revision != "" {
			require.Contains(w, w.files(e.revision)["app.yaml"], e.key, "a person's edit of %s is gone", e.revision)
		}
	}
}

func (w *world) checkAtRest() {
	writes := w.writes
	w.restart()
	w.variant.Annotations = map[string]string{v1alpha1.RequestedAtAnnotation: "now"}
	w.reconcile()
	require.Equal(w, "now", w.variant.Status.LastHandledReconcileAt)
	require.Equal(w, writes, w.writes, "a full check of a variant at rest wrote to Porch")
}
