package variantset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const listPageSize = 500

var errCacheBehind = errors.New("the cache does not show the last writes yet")

// freshness says where a plan reads from.
type freshness bool

const (
	fromCache  freshness = false
	fromServer freshness = true
)

// decide plans from the caches. A plan that deletes a child or opens a wave cannot be taken back,
// so it is made again from live reads.
func (p *pass) decide(ctx context.Context) (fanout.Plan, error) {
	cached, err := p.cachedChildren(ctx)
	if err != nil {
		return fanout.Plan{}, err
	}
	m := p.memory
	m.children.Store(int64(len(cached)))
	caughtUp := m.unseen.observe(cached)
	if !caughtUp && !m.unseen.overdue() {
		return fanout.Plan{}, errCacheBehind
	}
	if caughtUp && !p.checkRequested() {
		if m.targetsChanged.Load() || m.expansion == nil || m.expandedFor != p.upstreamIdentity() {
			p.expand(ctx, fromCache)
		}
		switch plan := p.planWith(ctx, cached, fromCache); {
		case plan.Begins && p.awaitsStatus(cached):
			return fanout.Plan{}, errCacheBehind
		case !p.needsProof(plan):
			return plan, nil
		}
	}

	children, err := p.liveChildren(ctx, cached)
	if err != nil {
		return fanout.Plan{}, err
	}
	m.unseen.correct(children)
	// Porch does not announce that a branch has moved.
	if m.expansion != nil && m.expansion.FollowsBranch() && p.upstreamGone == nil {
		if err := p.refreshUpstream(ctx, p.upstream.Name); err != nil {
			return fanout.Plan{}, err
		}
	}
	p.expand(ctx, fromServer)
	plan := p.planWith(ctx, children, fromServer)
	m.verifiedWave = plan.Wave
	return plan, nil
}

func (p *pass) needsProof(plan fanout.Plan) bool {
	opensWave := plan.Wave > 1 && plan.Wave != p.memory.verifiedWave
	return !p.set.Spec.Suspend && (len(plan.Writes) > 0 && (opensWave || p.memory.expansion.FollowsBranch()) || len(plan.Deletions.Now) > 0)
}

// awaitsStatus is true for a moment while a child has yet to report that its draft was published.
// A release that began in that moment would take the last one for unfinished, and record the wrong revision to roll back to.
func (p *pass) awaitsStatus(children []*v1alpha1.PackageVariant) bool {
	behind := slices.ContainsFunc(children, func(child *v1alpha1.PackageVariant) bool {
		if health, targets := fanout.HealthOf(child), child.Status.DownstreamTargets; !health.Ready || health.Published || len(targets) == 0 || child.Spec.Downstream == nil {
			return false
		}
		return slices.ContainsFunc(p.Revisions.Known(porch.DownstreamKey(child)), func(r porchapi.PackageRevision) bool {
			return r.Name == child.Status.DownstreamTargets[0].Name && plan.IsPublished(&r)
		})
	})
	if m := p.memory; !behind {
		m.awaitsStatusSince = time.Time{}
	} else if m.awaitsStatusSince.IsZero() {
		m.awaitsStatusSince = time.Now()
	}
	return behind && time.Since(p.memory.awaitsStatusSince) < patience
}

// listError marks a failure to read targets or checked objects, as opposed to a mistake in one.
type listError struct{ error }

func (e listError) Unwrap() error { return e.error }

func (p *pass) expand(ctx context.Context, from freshness) {
	m := p.memory
	m.targetsChanged.Store(false)
	m.expansion = m.compiled.Expand(p.inputs(ctx, from))
	m.expandedFor, m.verifiedWave = p.upstreamIdentity(), 0
}

func (p *pass) inputs(ctx context.Context, from freshness) fanout.Inputs {
	m, list := p.memory, p.Objects.List
	if from == fromServer {
		list = p.Objects.ListLive
	}
	return fanout.Inputs{
		Upstream: p.upstream,
		List: listOnce(m, func(kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
			return list(ctx, p.set.Namespace, kind)
		}),
		ListWhole: listOnce(m, func(kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
			whole, err := p.readWhole(ctx, p.set.Namespace, kind, from)
			if err != nil {
				return nil, err
			}
			return whole.List(), nil
		}),
	}
}

// listOnce makes every entry see the same objects. After a failure, the next pass expands again.
func listOnce[T any](m *memory, list func(schema.GroupVersionKind) ([]T, error)) func(schema.GroupVersionKind) ([]T, error) {
	var lists once.Map[schema.GroupVersionKind, []T]
	return func(kind schema.GroupVersionKind) ([]T, error) {
		items, err := lists.Get(kind, func() ([]T, error) { return list(kind) })
		if err != nil {
			m.targetsChanged.Store(true)
			return nil, listError{err}
		}
		return items, nil
	}
}

func (p *pass) readWhole(ctx context.Context, namespace string, kind schema.GroupVersionKind, from freshness) (objects.Whole, error) {
	whole, err := p.Objects.Whole(ctx, p.set.Namespace, namespace, kind)
	if err != nil || from == fromCache {
		return whole, err
	}
	return whole.Live(ctx)
}

func (p *pass) planWith(ctx context.Context, children []*v1alpha1.PackageVariant, from freshness) fanout.Plan {
	p.health, p.children = p.readHealth(ctx, from), children
	observed := fanout.Observed{
		Children: children, Health: p.health, Blind: len(p.health.unread) > 0 || !p.Revisions.Synced(p.set.Namespace), Now: time.Now(),
		History: p.memory.saved.history, Source: p.sourceReader(ctx), Targets: p.inputs(ctx, from), UpstreamGone: p.upstreamGone != nil,
		Snapshot: func(digest string) ([]byte, error) { return p.loadSnapshot(ctx, digest) }, UpstreamFiles: p.upstreamFiles,
	}
	observed.Other = func(name string) *v1alpha1.PackageVariant {
		// A name that only looks free does no harm: applyChild reads it live before it creates.
		other := &v1alpha1.PackageVariant{}
		if p.client.Get(ctx, client.ObjectKey{Namespace: p.set.Namespace, Name: name}, other) != nil || fanout.Parent(other) == p.set.UID {
			return nil
		}
		return other
	}
	return p.memory.expansion.Plan(p.set, observed)
}

// cachedChildren shares its result with the cache, so nothing may modify it.
func (p *pass) cachedChildren(ctx context.Context) ([]*v1alpha1.PackageVariant, error) {
	var list v1alpha1.PackageVariantList
	err := p.client.List(ctx, &list, client.InNamespace(p.set.Namespace),
		client.MatchingFields{parentIndex: string(p.set.UID)}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing the children: %w", err)
	}
	children := make([]*v1alpha1.PackageVariant, len(list.Items))
	for i := range list.Items {
		children[i] = &list.Items[i]
	}
	return children, nil
}

func (p *pass) liveChildren(ctx context.Context, cached []*v1alpha1.PackageVariant) ([]*v1alpha1.PackageVariant, error) {
	var children []*v1alpha1.PackageVariant
	found := map[string]bool{}
	keep := func(variant *v1alpha1.PackageVariant) {
		if fanout.Parent(variant) == p.set.UID {
			variant.ManagedFields = nil
			children, found[variant.Name] = append(children, variant), true
		}
	}
	for next, more := "", true; more; more = next != "" {
		var page v1alpha1.PackageVariantList
		err := p.live.List(ctx, &page, client.InNamespace(p.set.Namespace),
			client.MatchingLabels{v1alpha2.SetLabel: string(p.set.UID)}, client.Limit(listPageSize), client.Continue(next))
		if err != nil {
			return nil, fmt.Errorf("listing the children: %w", err)
		}
		for i := range page.Items {
			keep(&page.Items[i])
		}
		next = page.Continue
	}
	// The list misses a child that has lost its label.
	for _, known := range cached {
		if found[known.Name] {
			continue
		}
		variant := &v1alpha1.PackageVariant{}
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(known), variant); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading child %s: %w", known.Name, err)
		}
		keep(variant)
	}
	return children, nil
}
