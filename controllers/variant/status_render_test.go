package variant

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestStatusKeepsWhatARenderHadToReport(t *testing.T) {
	type items = []v1alpha1.FunctionResult
	rendered := func(results ...v1alpha1.FunctionResult) *v1alpha1.RenderStatus {
		return &v1alpha1.RenderStatus{Result: &v1alpha1.ResultList{Items: results}}
	}
	info, warning := v1alpha1.Finding{Severity: "info", Message: "done"}, v1alpha1.Finding{Severity: "warning", Message: "no limits"}
	warns := func(times int) v1alpha1.FunctionResult {
		return v1alpha1.FunctionResult{Image: "policy", Results: slices.Repeat([]v1alpha1.Finding{warning}, times)}
	}
	quiet, printing := v1alpha1.FunctionResult{Image: "quiet", Results: []v1alpha1.Finding{info}}, v1alpha1.FunctionResult{Image: "script", Stderr: "hello"}
	for _, c := range []struct {
		reason string
		items  items
		want   *v1alpha1.RenderStatus
	}{
		{"a clean render takes no room", items{quiet}, nil},
		{"warnings and output stay", items{quiet, warns(1), printing}, rendered(warns(1), printing)},
		{"the limit is for all functions together", items{warns(15), warns(15), warns(1)}, rendered(warns(15), warns(5))},
	} {
		assert.Equal(t, c.want, abridged(rendered(c.items...)), c.reason)
	}
}
