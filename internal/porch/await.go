package porch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const (
	firstPoll   = 50 * time.Millisecond
	longestPoll = 2 * time.Second
)

// await reads a revision until Porch's controller has no work left on it. On v1alpha1 there is none.
// The controller never calls it: it is woken by the Cache.
func (c *Client) await(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	deadline := time.Now().Add(requestTimeout)
	for pause := firstPoll; revision.Busy(); pause = min(pause*3/2, longestPoll) {
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("gave up %s", Awaited(revision))
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%s: %w", Awaited(revision), ctx.Err())
		case <-time.After(pause):
		}
		var err error
		if revision, err = c.Get(ctx, revision.Namespace, revision.Name); err != nil {
			return nil, err
		}
		if revision.Content() == porchapi.Creating {
			if _, err := c.Retry(ctx, revision); err != nil && !errors.Is(err, ErrConflict) {
				return nil, err
			}
		}
	}
	return revision, nil
}

// Retry has Porch's controller look at a Stuck revision again, and returns any other as it is.
// A render request wakes it for a draft. Any other stage would leave that unanswered, so there a gate is put on and taken off.
func (c *Client) Retry(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if !revision.Stuck() {
		return revision, nil
	}
	if revision.Spec.Lifecycle == porchapi.Draft {
		wanted := revision.DeepCopy()
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, porchapi.RenderRequestAnnotation, "retry-"+revision.Status.Async.ObjectVersion)
		if plan.AwaitsWrite(revision) {
			wanted = plan.Held(wanted, nil)
		}
		return c.Update(ctx, revision, wanted)
	}
	gates := revision.Spec.ReadinessGates
	var err error
	for _, next := range [][]porchapi.ReadinessGate{append(slices.Clone(gates), porchapi.ReadinessGate{ConditionType: v1alpha1.PendingGate}), gates} {
		wanted := revision.DeepCopy()
		wanted.Spec.ReadinessGates = next
		if revision, err = c.Update(ctx, revision, wanted); err != nil {
			return nil, err
		}
	}
	return revision, nil
}

// Awaited says, for people, what Porch has yet to do with a revision that is Busy.
func Awaited(r *porchapi.PackageRevision) string {
	verb := "act on"
	switch async := r.Status.Async; {
	case r.DeletionTimestamp != nil:
		verb = "delete"
	case async.Content == porchapi.Creating:
		verb = "create"
	case async.Unnumbered:
		verb = "publish"
	case async.Content == porchapi.Rendering:
		verb = "render"
	}
	return strings.TrimSuffix(fmt.Sprintf("waiting for Porch to %s %s: %s", verb, r.Name, r.Status.Async.Problem), ": ")
}

// ContentError returns why a revision's files could not be made or rendered, or nil.
func ContentError(r *porchapi.PackageRevision) error {
	problem := "its last render failed"
	if r.Status.Async != nil {
		problem = r.Status.Async.Problem
	}
	switch r.Content() {
	case porchapi.RenderFailed:
		return fmt.Errorf("rendering %s: %w", r.Name, classified{class: ErrRender, cause: errors.New(problem)})
	case porchapi.CreateFailed:
		cause := errors.New(problem)
		if class := classOfMessage(problem); class != nil {
			cause = classified{class: class, cause: cause}
		}
		return fmt.Errorf("creating %s: %w", r.Name, cause)
	}
	return nil
}
