package plan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// RevisionName returns the name that Porch gives a workspace of a package.
func RevisionName(repo, packageName, workspace string) string {
	return repo + "." + strings.ReplaceAll(packageName, "/", ".") + "." + workspace
}

// IsPublished reports whether a revision is in its repository's branch, even if its deletion is proposed.
func IsPublished(r *porch.PackageRevision) bool {
	return r.Spec.Lifecycle == porch.Published || r.Spec.Lifecycle == porch.DeletionProposed
}

// IsBranchHead tells the branch head from a pinned commit and from tags that are not vN, which are also numbered -1.
func IsBranchHead(r *porch.PackageRevision) bool {
	if r.Spec.Revision != porch.BranchHead {
		return false
	}
	self := SelfLock(r)
	return self.Ref == "" || (self.Ref != self.Commit && !strings.HasSuffix(self.Ref, r.Spec.PackageName+"/"+r.Spec.WorkspaceName))
}

// UnmetGates returns the readiness gates of a revision whose condition is not True.
// No condition meets the pending gate. Files that are not rendered count as an unmet gate "Rendered".
func UnmetGates(r *porch.PackageRevision) []string {
	var unmet []string
	for _, gate := range r.Spec.ReadinessGates {
		met := slices.ContainsFunc(r.Status.Conditions, func(c porch.Condition) bool {
			return c.Type == gate.ConditionType && c.Status == string(metav1.ConditionTrue)
		})
		if !met || gate.ConditionType == v1alpha1.PendingGate {
			unmet = append(unmet, gate.ConditionType)
		}
	}
	if r.Content() != porch.Rendered && !slices.Contains(unmet, porch.RenderedCondition) {
		unmet = append(unmet, porch.RenderedCondition)
	}
	return unmet
}

// Creator returns the UID of the variant that created a revision, or "".
// A copy inherits its source's marker, which is why the marker names its revision.
func Creator(r *porch.PackageRevision) types.UID {
	if !strings.HasSuffix(kptfileAnnotation(r, v1alpha1.MarkerAnnotation), "/"+r.Name) {
		return ""
	}
	return markerUID(r)
}

func markerUID(r *porch.PackageRevision) types.UID {
	uid, _, _ := strings.Cut(kptfileAnnotation(r, v1alpha1.MarkerAnnotation), "/")
	return types.UID(uid)
}

// Marker returns the value of v1alpha1.MarkerAnnotation for a revision that the variant creates.
func Marker(variant *v1alpha1.PackageVariant, revision string) string {
	if set := setOf(variant); set != "" {
		return string(variant.UID) + "/" + set + "/" + revision
	}
	return string(variant.UID) + "/" + revision
}

// markerSet returns the UID of the set in a revision's marker, or "".
func markerSet(r *porch.PackageRevision) string {
	if parts := strings.Split(kptfileAnnotation(r, v1alpha1.MarkerAnnotation), "/"); len(parts) == 3 {
		return parts[1]
	}
	return ""
}

func targetOf(r *porch.PackageRevision) v1alpha1.Downstream {
	return v1alpha1.Downstream{Repo: r.Spec.Repository, Package: r.Spec.PackageName}
}

func kptfileAnnotation(r *porch.PackageRevision, key string) string {
	if r.Spec.PackageMetadata == nil {
		return ""
	}
	return r.Spec.PackageMetadata.Annotations[key]
}
