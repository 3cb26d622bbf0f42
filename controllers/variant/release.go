package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// Snapshots reads what a set remembers.
type Snapshots interface {
	Load(ctx context.Context, namespace string, set types.UID, digest string) ([]byte, error)
}

// set returns the UID of the set that controls the variant, or "".
func (p *pass) set() types.UID {
	if owner := v1alpha2.ControllingSet(p.variant); owner != nil {
		return owner.UID
	}
	return ""
}

// order returns what the variant's set asks of it. An orphaned variant has no order, since no set could lift it.
func (p *pass) order() *v1alpha1.ReleaseOrder {
	if p.variant.Spec.Release == nil || p.set() == "" {
		return &v1alpha1.ReleaseOrder{}
	}
	return p.variant.Spec.Release
}

func (p *pass) checkNotHeld() error {
	if why := p.order().Hold; why != "" {
		return fmt.Errorf("%w: %s", errHeld, why)
	}
	return nil
}

func (p *pass) isRolledBack() bool { return p.status.Rollback != nil && !p.status.Rollback.Ended }

// approvalPolicy leaves a finished draft as it is once the set's window has closed.
func (p *pass) approvalPolicy(step *engine.Step) v1alpha1.ApprovalPolicy {
	policy, closes := p.variant.Spec.ApprovalPolicy, p.order().PublishBefore
	if policy == v1alpha1.ApprovalPublish && step.Action == engine.Stay && closes != nil && !time.Now().Before(closes.Time) {
		return v1alpha1.ApprovalManual
	}
	return policy
}

// convergeOrRollBack converges, and then makes the rollback that the set has ordered, if any. Converging first gates the draft.
func (p *pass) convergeOrRollBack(ctx context.Context) error {
	outcome := p.converge(ctx)
	to := p.order().RollBackTo
	if to == 0 || p.pkg.Latest == nil || p.pkg.Latest.Spec.Revision <= to || p.isRolledBack() || errors.Is(outcome, porch.ErrConflict) {
		return outcome
	}
	published, err := p.rollBack(ctx, to)
	if err != nil || published == nil {
		return cmp.Or(err, outcome)
	}
	p.reader = p.Store.Live()
	return p.converge(ctx)
}

// rollBack publishes the release of an earlier revision again. It returns nil if the package has that release already.
func (p *pass) rollBack(ctx context.Context, number int64) (*porchapi.PackageRevision, error) {
	good := rollback.WithNumber(p.revisions, number)
	if len(good) == 0 {
		return nil, stalled(v1alpha1.ReasonBaseNotFound, fmt.Errorf("revision %d, which its set rolls it back to, is gone; choose another with pkgvar rollback --variant", number))
	}
	way, err := p.Store.FindWayBack(ctx, p.withStatus(), p.withStatus(), p.revisions, good)
	if way == nil {
		return nil, err
	}
	if !p.AllowPublish {
		return nil, fmt.Errorf("its set's onFailure is rollback: %w; start it with --allow-publish, or run pkgvar rollback", errPublishNotAllowed)
	}
	if err := p.withdrawReady(ctx); err != nil {
		return nil, err
	}
	published, err := p.Store.RollBack(ctx, way)
	if published != nil {
		p.did("rolled back to %s in %s", way.To.Name, published.Name)
		p.notice = append([]string{}, way.Notes...)
	}
	return published, err
}

// deleteOvertakenRollbacks clears up after a rollback that was killed between its write and its publication.
// Porch publishes a Kptfile's gates with it, so by then the draft has none.
func (p *pass) deleteOvertakenRollbacks(ctx context.Context) error {
	for _, left := range rollback.Overtaken(p.withStatus(), p.revisions) {
		if err := p.Store.DeleteUnchanged(ctx, left); err != nil && !errors.Is(err, porch.ErrNotFound) {
			return err
		}
		p.did("deleted the unfinished rollback %s", left.Name)
		p.setRevision(left.Name, nil)
	}
	return nil
}

// objects returns what the variant reads its sources from.
func (p *pass) objects() Objects {
	return pinnedObjects{p.Objects, p.Snapshots, p.set(), p.order()}
}

// pinnedObjects gives the objects that a set has pinned the data that they had in the child's release.
type pinnedObjects struct {
	live      Objects
	snapshots Snapshots
	set       types.UID
	order     *v1alpha1.ReleaseOrder
}

func (o pinnedObjects) Version(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (string, error) {
	if digest, pinned := o.order.Pinned(ref); pinned {
		return digest, nil
	}
	return o.live.Version(ctx, namespace, ref)
}

func (o pinnedObjects) Get(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (*unstructured.Unstructured, error) {
	// The live object is read even if it is pinned, so that a pin cannot bypass the limits on what may be read.
	object, err := o.live.Get(ctx, namespace, ref)
	digest, pinned := o.order.Pinned(ref)
	switch {
	case err != nil, !pinned, fanout.SnapshotOfSource(ref, object).Digest == digest:
		return object, err
	case digest == "":
		return nil, nil
	}
	data, err := o.snapshots.Load(ctx, namespace, o.set, digest)
	if err != nil {
		return nil, fmt.Errorf("reading the data of its release: %w", err)
	}
	return fanout.SourceOfSnapshot(ref, data)
}
