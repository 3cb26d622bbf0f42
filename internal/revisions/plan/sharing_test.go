package plan_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// claimant is the variant "pv" of a namespace. Its status lists the package unless owned is nil.
func claimant(namespace string, created int64, owned []string) plan.Claimant {
	variant := newVariant()
	variant.Namespace, variant.UID, variant.CreationTimestamp = namespace, types.UID(namespace), metav1.NewTime(time.Unix(created, 0))
	if owned != nil {
		variant.Status.Owned = []v1alpha1.PackageRevisions{{Downstream: edgeApp, Names: owned}}
	}
	return plan.Claimant{Variant: variant, Target: edgeApp}
}

func TestOfTwoClaimantsOneYields(t *testing.T) {
	begun, owning := []string{}, []string{"edge.app.a"}
	for reason, c := range map[string]struct {
		winner, loser plan.Claimant
		built         string
	}{
		"the newcomer, however old":              {claimant("red", 2, owning), claimant("blue", 1, nil), "blue/pv"},
		"the one that has no revision yet":       {claimant("red", 2, owning), claimant("blue", 1, begun), ""},
		"the younger of two that began at once":  {claimant("red", 1, begun), claimant("blue", 2, begun), ""},
		"the younger of two that have fought":    {claimant("red", 1, owning), claimant("blue", 2, owning), "blue/pv"},
		"the later by name of two of one age":    {claimant("blue", 1, owning), claimant("red", 1, owning), ""},
		"after a restore, the one not on record": {claimant("red", 2, nil), claimant("blue", 1, nil), "red/pv"},
	} {
		require.NoError(t, plan.CheckUnshared(c.winner.Variant, []plan.Claimant{c.loser}, c.built), reason)
		assert.ErrorContains(t, plan.CheckUnshared(c.loser.Variant, []plan.Claimant{c.winner}, c.built), c.winner.Variant.Namespace+"/pv", reason)
	}
}

func TestAReaderOfThePackageIsNoClaimant(t *testing.T) {
	reader := claimant("red", 1, nil)
	reader.Variant.Spec.Downstream = &v1alpha1.Downstream{Repo: "west", Package: "app"}
	assert.NoError(t, plan.CheckUnshared(claimant("blue", 2, nil).Variant, []plan.Claimant{reader}, "red/pv"))
}

func TestAPackageStaysInUse(t *testing.T) {
	leaving := claimant("red", 1, []string{"edge.app.a"}).Variant
	assert.True(t, plan.StaysInUse(leaving, []plan.Claimant{claimant("blue", 2, []string{"edge.app.b"})}))
	assert.False(t, plan.StaysInUse(leaving, []plan.Claimant{claimant("blue", 2, nil)}), "a newcomer has nothing to lose")

	renamed := v1alpha1.Downstream{Repo: "edge-renamed", Package: "app"}
	leaving.Spec.Downstream = &renamed
	assert.True(t, plan.StaysInUse(leaving, []plan.Claimant{{Variant: leaving, Target: renamed}}))
}
