package variantset

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestOnlyAStalledChildWithTheChangeStallsTheSet(t *testing.T) {
	for _, c := range []struct {
		reason           string
		updated, stalled bool
		want             string
	}{
		{"the child needs a person", true, true, v1alpha1.ConditionStalled},
		{"the child retries", true, false, v1alpha1.ConditionReconciling},
		{"the change may be its fix", false, true, v1alpha1.ConditionReconciling},
	} {
		child := fanout.Report{Name: "child", Updated: c.updated, Health: fanout.Health{Failing: true, Stalled: c.stalled}}
		p := &pass{set: &v1alpha2.PackageVariantSet{}, plan: &fanout.Plan{Failing: []fanout.Report{child}}}
		for _, condition := range conditions(p.findings(nil), p.plan.Counts) {
			assert.Equal(t, condition.Type == c.want, condition.Status == metav1.ConditionTrue, "%s: %s", c.reason, condition.Type)
		}
	}
}

func TestStatusStaysSmall(t *testing.T) {
	long, plan := strings.Repeat("é", 5000), &fanout.Plan{}
	for i := range 10000 {
		name := fmt.Sprint("child-", i)
		plan.Errors = append(plan.Errors, &fanout.TargetError{Target: name, Err: errors.New(long)})
		plan.Failing = append(plan.Failing, fanout.Report{Name: name, Health: fanout.Health{Failing: true, Reason: "Error", Message: long}})
		plan.Deletions.Suspended = append(plan.Deletions.Suspended, name)
	}
	p := &pass{set: &v1alpha2.PackageVariantSet{}, plan: plan}
	status := v1alpha2.PackageVariantSetStatus{Failures: failures(plan), Conditions: conditions(p.findings(errors.New(long)), plan.Counts)}

	text, err := json.Marshal(status)
	require.NoError(t, err)
	assert.Less(t, len(text), 20<<10)
	assert.NotContains(t, string(text), `\ufffd`, "no character is cut in half")
	assert.Contains(t, status.Conditions[0].Message, "and 9997 more")
	require.Len(t, status.Failures, maxFailures)
	assert.Equal(t, v1alpha2.ReasonTargetError, status.Failures[0].Reason)
	assert.Equal(t, "Error", status.Failures[maxFailures-1].Reason)
}
