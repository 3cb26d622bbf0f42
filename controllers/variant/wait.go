package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const (
	// The watch ends a wait. A live read after these times finds what it missed.
	firstRecheck = 30 * time.Second
	lastRecheck  = 5 * time.Minute
	// maxWaits is well above the longest chain, in which an upgrade needs some twenty scratch renders.
	maxWaits = 200
)

// wait ends a pass until Porch's controller has acted on a revision on v1alpha2. No worker is held meanwhile.
type wait struct {
	revision *porchapi.PackageRevision
	// after is what the pass has just done to the revision, which the cache may not show yet.
	after request
}

type request int

const (
	nothing request = iota
	creating
	writing
	deleting
)

func (w *wait) Error() string {
	awaited := w.revision.DeepCopy()
	switch w.after {
	case writing:
		awaited.Status.Async.Content, awaited.Status.Async.Problem = porchapi.Rendering, ""
	case deleting:
		awaited.DeletionTimestamp, awaited.Status.Async.Problem = &awaited.CreationTimestamp, ""
	}
	return porch.Awaited(awaited)
}

func waitFor(revision *porchapi.PackageRevision, after request) error {
	return &failure{class: waiting, reason: v1alpha1.ReasonProgressing, cause: &wait{revision, after}}
}

// isOver reports whether the cached revisions of the package show that Porch is done.
func (w *wait) isOver(cached []porchapi.PackageRevision) bool {
	at := slices.IndexFunc(cached, func(r porchapi.PackageRevision) bool { return r.UID == w.revision.UID })
	if at < 0 {
		return w.after != creating
	}
	now := &cached[at]
	written := now.Annotations[porchapi.RenderRequestAnnotation] != w.revision.Annotations[porchapi.RenderRequestAnnotation]
	needsRetry := now.Stuck() && now.Content() == porchapi.Creating
	return w.after != deleting && (w.after != writing || written) && now.Generation >= w.revision.Generation && (!now.Busy() || needsRetry)
}

// progress is what a pass that waits hands to the next, so that together they act as one.
// Losing it costs renders: a draft is held until a pass has checked it.
type progress struct {
	wait             *wait
	waits            int
	began, recheckAt time.Time

	// What the variant was when the last pass waited.
	uid     types.UID
	version string

	status         *v1alpha1.PackageVariantStatus
	actions, notes []string
	wrote          bool
	// write is the one whose render is awaited.
	write   *write
	scratch scratchProgress
}

func versionOf(variant *v1alpha1.PackageVariant) string {
	return fmt.Sprint(variant.Generation, variant.DeletionTimestamp != nil, variant.Annotations[v1alpha1.RequestedAtAnnotation])
}

// takeUpProgress has the pass go on from where the last one waited, if it did.
func (p *pass) takeUpProgress() {
	if p.progress = p.memory.progress; p.progress == nil || p.progress.uid != p.variant.UID {
		p.progress = &progress{began: p.started, uid: p.variant.UID}
		return
	}
	p.status, p.actions, p.notes, p.wrote = p.progress.status.DeepCopy(), p.progress.actions, p.progress.notes, p.progress.wrote
}

// stillWaiting returns how long the variant can go on waiting, or 0 if a pass is due.
func (p *pass) stillWaiting(ctx context.Context) time.Duration {
	w := p.progress.wait
	key := porch.KeyOf(w.revision)
	cached, _ := p.Revisions.Package(key.Namespace, key.Repo, key.Package)
	repository, _ := p.Cluster.Repository(ctx, key.Namespace, key.Repo)
	if p.resumed = w.isOver(cached); p.resumed || !repository.OnV1Alpha2() || p.progress.version != versionOf(p.variant) {
		return 0
	}
	return max(time.Until(p.progress.recheckAt), 0)
}

// handOver keeps the pass's progress if it ended in a wait. It returns when to look again, and the error to report.
func (p *pass) handOver(err error) (time.Duration, error) {
	p.memory.progress = nil
	w, waits := errors.AsType[*wait](err)
	if !waits || classify(err).reason != v1alpha1.ReasonProgressing {
		return 0, err
	}
	kept := p.progress
	if p.resumed {
		kept.waits++
	}
	if kept.waits > maxWaits {
		return 0, fmt.Errorf("%s keeps changing; does a function edit the Kptfile?", w.revision.Name)
	}
	if p.sources != nil {
		p.status.Sources = p.sources.refs
	}
	recheck := min(max(time.Since(kept.began), firstRecheck), lastRecheck)
	kept.wait, kept.recheckAt, kept.version = w, time.Now().Add(recheck), versionOf(p.variant)
	kept.status, kept.actions, kept.notes, kept.wrote = p.status, p.actions, p.notes, p.wrote
	p.memory.progress = kept
	return recheck, waitFor(w.revision, w.after)
}

// waitForBusy waits for a revision that was found Busy.
func (p *pass) waitForBusy(ctx context.Context, revision *porchapi.PackageRevision) error {
	if p.retryStuck(ctx, revision); revision.Stuck() && revision.Spec.Lifecycle == porchapi.Draft {
		return waitFor(revision, writing)
	}
	return waitFor(revision, nothing)
}

// retryStuck wakes Porch's controller if it has given up on a revision. Should that fail, the next look tries again.
func (p *pass) retryStuck(ctx context.Context, revision *porchapi.PackageRevision) {
	if _, err := p.Porch.Retry(ctx, revision); err != nil && !errors.Is(err, porch.ErrConflict) {
		log.FromContext(ctx).Info("Could not have Porch retry a revision", "revision", revision.Name, "error", err.Error())
	}
}

// waitIsNews reports whether a wait is worth a write of the status. Most are over in a moment.
func (p *pass) waitIsNews() bool {
	stored := p.variant.Status
	changesPackage := len(p.actions) > 0 || p.progress.write != nil
	return stored.ObservedGeneration != p.variant.Generation || time.Since(p.progress.began) >= firstRecheck && !p.resumed ||
		changesPackage && meta.IsStatusConditionTrue(stored.Conditions, v1alpha1.ConditionReady)
}

// awaitNumbers waits while it is not known which revision of a package is the highest.
func (p *pass) awaitNumbers(ctx context.Context, revisions []porchapi.PackageRevision) error {
	if unnumbered := p.retryUnnumbered(ctx, revisions); unnumbered != nil {
		return waitFor(unnumbered, nothing)
	}
	return nil
}

// retryUnnumbered returns a revision that shows no number though it should, after it has had Porch retry any that it gave up on.
func (p *pass) retryUnnumbered(ctx context.Context, revisions []porchapi.PackageRevision) (last *porchapi.PackageRevision) {
	for i := range revisions {
		if r := &revisions[i]; r.Status.Async != nil && r.Status.Async.Unnumbered && r.Content() != porchapi.CreateFailed {
			p.retryStuck(ctx, r)
			last = r
		}
	}
	return last
}

// awaitDeletions waits for the drafts of a variant that Porch's controller has yet to remove.
func awaitDeletions(variant types.UID, revisions []porchapi.PackageRevision) error {
	for i := range revisions {
		if r := &revisions[i]; r.Status.Async != nil && r.DeletionTimestamp != nil && !plan.IsPublished(r) && plan.OwnedBy(r, variant) {
			return waitFor(r, deleting)
		}
	}
	return nil
}
