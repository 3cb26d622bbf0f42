package variant

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const maxAttempts = 4

// pass is the state that the phases of one reconciliation share.
type pass struct {
	*Reconciler
	variant *v1alpha1.PackageVariant
	// status is the status to report; variant.Status stays as it was read.
	status  *v1alpha1.PackageVariantStatus
	memory  *memory
	started time.Time
	// forced is true when a person asked for a full check.
	forced bool
	// distrustCaches is true when the caches have reason to be doubted.
	distrustCaches bool
	// seen is a digest of what the caches showed when the pass began.
	seen     string
	progress *progress
	// resumed is true if the cache shows that what the last pass waited for is done.
	resumed bool

	revisions []porchapi.PackageRevision
	pkg       plan.Package
	upstream  *porchapi.PackageRevision
	sources   *sources
	// mismatch is the reason why the package is not based on spec.upstream, if it is left so.
	mismatch string
	actions  []string
	// upstreamRevisions are those that upstream was chosen from.
	upstreamRevisions []porchapi.PackageRevision
	// upstreamIsCurrent is true once upstream has been checked for having moved.
	upstreamIsCurrent bool
	// unclaimed is true if the open draft counts as the variant's, though it could not be updated to say so.
	unclaimed bool
	// undone are the variant's changes that the pipeline undoes.
	undone []string
	// notes are what a person should know of this pass's writes, if it wrote.
	wrote bool
	notes []string
}

func (r *Reconciler) newPass(variant *v1alpha1.PackageVariant) *pass {
	p := &pass{
		Reconciler: r,
		variant:    variant,
		status:     variant.Status.DeepCopy(),
		memory:     r.memories.of(types.NamespacedName{Namespace: variant.Namespace, Name: variant.Name}),
		started:    time.Now(),
		forced:     variant.Annotations[v1alpha1.RequestedAtAnnotation] != variant.Status.LastHandledReconcileAt,
	}
	p.takeUpProgress()
	p.distrustCaches = p.forced || p.memory.failures > 0
	return p
}

// retryConflicts starts a phase afresh when it loses a race.
func (p *pass) retryConflicts(ctx context.Context, phase func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := phase(ctx)
		if err == nil || classify(err).class != conflict || attempt == maxAttempts {
			return err
		}
		p.distrustCaches = true
	}
}

func (p *pass) did(format string, args ...any) {
	p.actions = append(p.actions, fmt.Sprintf(format, args...))
}

func (p *pass) key(target v1alpha1.Downstream) porch.PackageKey {
	return porch.PackageKey{Namespace: p.variant.Namespace, Repo: target.Repo, Package: target.Package}
}

func (p *pass) target() v1alpha1.Downstream {
	return *p.variant.Spec.Downstream
}

// updateRevision puts Porch's answer to a write into the pass's picture of the package.
func (p *pass) updateRevision(name string, revision *porchapi.PackageRevision) {
	revisions := slices.DeleteFunc(slices.Clone(p.revisions), func(r porchapi.PackageRevision) bool { return r.Name == name })
	if revision != nil {
		revisions = append(revisions, *revision)
	}
	p.setRevisions(revisions)
}

func (p *pass) setRevisions(revisions []porchapi.PackageRevision) {
	p.revisions, p.pkg = revisions, plan.Survey(p.variant, revisions)
}
