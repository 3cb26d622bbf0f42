package rollback_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// published numbers revisions from 1. The variant made those named v…, and "r<v1" is a rollback to v1.
func published(names ...string) (revisions []porch.PackageRevision) {
	for i, entry := range names {
		var r porch.PackageRevision
		name, copied, isRollback := strings.Cut(entry, "<")
		r.Name, r.Spec.Revision, r.Spec.Lifecycle = name, int64(i+1), porch.Published
		if isRollback {
			r.Annotations = map[string]string{v1alpha1.RollbackAnnotation: copied + "/fingerprint"}
		} else if strings.HasPrefix(name, "v") {
			r.Spec.PackageMetadata = &porch.PackageMetadata{Annotations: map[string]string{v1alpha1.MarkerAnnotation: "uid/" + name}}
		}
		revisions = append(revisions, r)
	}
	return revisions
}

func TestTheWayBack(t *testing.T) {
	for _, c := range []struct{ reason, history, previous, last string }{
		{"a first revision has none", "v1", "", ""},
		{"a release ends with its last edit", "v1 hotfix v2", "hotfix", ""},
		{"an edit is no release", "v1 v2 hotfix", "v1", ""},
		{"never to what was taken back", "v1 v2 v3 r<v2", "v2", "r"},
		{"the copied one is gone", "v2 v3 r<v1", "", "r"},
		{"a hotfix keeps the rollback", "v1 v2 r<v1 hotfix", "v1", "r"},
		{"the variant's release ends it", "v1 v2 r<v1 v3", "r", ""},
		{"a copy of a copy", "v0 v1 v2 r<v1 v3 s<r", "r", "s"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			var previous, last string
			revisions := published(strings.Fields(c.history)...)
			if found := rollback.Earlier(&v1alpha1.PackageVariant{}, revisions); len(found) > 0 {
				previous = found[0].Name
			}
			if found := rollback.Last(&v1alpha1.PackageVariant{}, revisions, ""); found != nil {
				last = found.Name
			}
			assert.Equal(t, []string{c.previous, c.last}, []string{previous, last})
		})
	}
}

func TestStatusKnowsARollbackThatLostItsAnnotation(t *testing.T) {
	variant := &v1alpha1.PackageVariant{}
	variant.Status.Rollback = rollback.Last(variant, published("v1", "v2", "r<v1"), "")
	assert.Equal(t, &v1alpha1.Rollback{Name: "r", Copied: "v1", Revision: 1, Fingerprint: "fingerprint"}, rollback.Last(variant, published("v1", "v2", "r"), ""))
}

func TestTheKptfileKnowsARollbackThatTheClusterHasLost(t *testing.T) {
	found := rollback.Last(&v1alpha1.PackageVariant{}, published("v1", "v2", "r", "hotfix"), "r/v1/fingerprint")
	assert.Equal(t, &v1alpha1.Rollback{Name: "r", Copied: "v1", Revision: 1, Fingerprint: "fingerprint"}, found)
}
