package variant

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

var errRecordFirst = errors.New("starting on the downstream package")

// requireRecorded ends the pass unless the stored status already names the target, and the labels and
// annotations that a write gives a draft. Were the controller to crash after the write, and the spec
// to change, nothing else would lead back to them.
func (p *pass) requireRecorded(names ...string) error {
	stored := p.variant.Status
	metadata := plan.DraftMetadata(p.variant, stored.DraftMetadata)
	recorded := indexOf(stored.Owned, p.target()) >= 0
	if recorded && equality.Semantic.DeepEqual(metadata, stored.DraftMetadata) {
		return nil
	}
	if !recorded {
		remember(&p.status.Owned, p.target(), names)
	}
	p.status.DraftMetadata = metadata
	return errRecordFirst
}

// recordClaim notes that the package is the variant's, and that its open revision has only the spec's metadata.
func (p *pass) recordClaim() {
	forget(&p.status.Released, p.target())
	remember(&p.status.Owned, p.target(), p.pkg.Owned)
	// A draft that was orphaned in a move keeps what it had, and the variant may come back to it.
	if len(p.status.Released) == 0 {
		p.status.DraftMetadata = v1alpha1.DraftMetadata{}
	}
	p.status.DraftMetadata = plan.DraftMetadata(p.variant, p.status.DraftMetadata)
}

// remember sets the names that a list in status has for a package.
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
