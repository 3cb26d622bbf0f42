package variant

import (
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
)

const maxFindings = 20

// abridged keeps only what a successful render had to report, within bounds: every list of the fleet pays for the rest.
func abridged(status *v1alpha1.RenderStatus) *v1alpha1.RenderStatus {
	if status == nil || status.Result == nil {
		return nil
	}
	status = status.DeepCopy()
	status.Result.APIVersion, status.Result.Kind, status.Result.Metadata = "", "", nil
	room := maxFindings
	for i := range status.Result.Items {
		item := &status.Result.Items[i]
		item.Stderr = reporting.Truncate(item.Stderr, reporting.MaxEventBytes)
		item.Results = slices.DeleteFunc(item.Results, func(f v1alpha1.Finding) bool { return f.Severity == "info" })
		item.Results = slices.Clip(item.Results[:min(room, len(item.Results))])
		room -= len(item.Results)
		for j := range item.Results {
			item.Results[j].Message = reporting.Truncate(item.Results[j].Message, reporting.MaxEventBytes)
		}
	}
	status.Result.Items = slices.DeleteFunc(status.Result.Items, func(item v1alpha1.FunctionResult) bool {
		return item.ExitCode == 0 && item.Stderr == "" && len(item.Results) == 0
	})
	if len(status.Result.Items) == 0 {
		return nil
	}
	return status
}
