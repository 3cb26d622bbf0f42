package variant

import (
	"errors"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

var errRecordFirst = errors.New("starting on the downstream package")

// requireRecorded ends the pass unless the stored status already names the target. Were the controller
// to crash after a write, and the variant to move, nothing else would lead back to the package.
func (p *pass) requireRecorded(names ...string) error {
	if indexOf(p.variant.Status.Owned, p.target()) >= 0 {
		return nil
	}
	remember(&p.status.Owned, p.target(), names)
	return errRecordFirst
}

// remember sets the names that a list in status holds for a package.
func remember(list *[]v1alpha1.PackageRevisions, target v1alpha1.Downstream, names []string) {
	entry := v1alpha1.PackageRevisions{Downstream: target, Names: slices.Compact(slices.Sorted(slices.Values(names)))}
	if at := indexOf(*list, target); at >= 0 {
		(*list)[at] = entry
	} else {
		*list = append(*list, entry)
	}
}

func forget(list *[]v1alpha1.PackageRevisions, target v1alpha1.Downstream) {
	if at := indexOf(*list, target); at >= 0 {
		*list = slices.Delete(*list, at, at+1)
	}
}

func indexOf(list []v1alpha1.PackageRevisions, target v1alpha1.Downstream) int {
	return slices.IndexFunc(list, func(entry v1alpha1.PackageRevisions) bool { return entry.Downstream == target })
}
