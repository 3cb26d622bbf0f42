package porch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const (
	// waitLimit leaves time for a pipeline's containers to start. After it the caller's worker is free again.
	waitLimit = 2 * time.Minute
	// watchedPoll is how soon a live read finds what the watch missed.
	watchedPoll = 10 * time.Second
	firstPoll   = 50 * time.Millisecond
	longestPoll = 2 * time.Second
	maxRetries  = 2
)

func isIdle(r *porchapi.PackageRevision) bool { return !r.Busy() }

// await follows a revision until done accepts it. It fails with ErrNotFound if the revision goes.
func (s *Store) await(ctx context.Context, known *porchapi.PackageRevision, done func(*porchapi.PackageRevision) bool) (*porchapi.PackageRevision, error) {
	if done(known) {
		return known, nil
	}
	changed, stop := s.Cache.changesOf(KeyOf(known))
	defer stop()
	deadline, pause, retries := time.Now().Add(waitLimit), firstPoll, 0
	for !done(known) {
		if time.Now().After(deadline) || known.Stuck() && retries == maxRetries {
			return nil, busy(known)
		}
		var err error
		if known.Stuck() {
			retries++
			known, err = s.retry(ctx, known)
		} else {
			known, err = s.next(ctx, known, changed, pause)
			pause = min(pause*3/2, longestPoll)
		}
		if err != nil {
			return nil, err
		}
	}
	return known, nil
}

func (s *Store) awaitGone(ctx context.Context, terminating *porchapi.PackageRevision) error {
	_, err := s.await(ctx, terminating, func(*porchapi.PackageRevision) bool { return false })
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// next returns a later state of a revision from the watch, or else after a pause the live one.
func (s *Store) next(ctx context.Context, known *porchapi.PackageRevision, changed <-chan struct{}, pause time.Duration) (*porchapi.PackageRevision, error) {
	if known.Status.Async != nil && s.Cache.running.Load() {
		pause = watchedPoll
	}
	s.waiting()
	due := time.After(pause)
	for {
		if later, err := s.Cache.laterThan(known); later != nil || err != nil {
			return later, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%s: %w", busy(known).Error(), ctx.Err())
		case <-due:
			return s.readAgain(ctx, known)
		case <-changed:
		}
	}
}

// readAgain is Get for one incarnation of a revision, on the API that it was read from.
func (s *Store) readAgain(ctx context.Context, known *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	repository, err := s.Repository(ctx, known.Namespace, known.Spec.Repository)
	if err == nil {
		err = checkSameAPI(known, repository)
	}
	if err != nil {
		return nil, errorWhile("reading", known.Name, err)
	}
	if known.Status.Async == nil {
		return s.Get(ctx, known.Namespace, known.Name)
	}
	object, err := s.objects.GetObject(ctx, known.Namespace, known.Name)
	if err == nil && object.UID != known.UID {
		err = ErrNotFound
	}
	if err != nil {
		return nil, errorWhile("reading", known.Name, err)
	}
	return revisionOf(object, repository), nil
}

// retry has Porch's controller look again at a revision that it gave up on. A render request wakes it for a draft.
// Any other stage would leave that unanswered, so there a gate is put on and taken off.
func (s *Store) retry(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if revision.Spec.Lifecycle == porchapi.Draft {
		wanted := withRenderRequest(revision, "retry-"+revision.Status.Async.ObjectVersion)
		if awaitsWrite(revision) {
			wanted = gatedForWrite(wanted, nil)
		}
		return s.patch(ctx, revision, wanted)
	}
	gates := revision.Spec.ReadinessGates
	var err error
	for _, next := range [][]porchapi.ReadinessGate{append(slices.Clone(gates), porchapi.ReadinessGate{ConditionType: v1alpha1.PendingGate}), gates} {
		wanted := revision.DeepCopy()
		wanted.Spec.ReadinessGates = next
		if revision, err = s.patch(ctx, revision, wanted); err != nil {
			return nil, err
		}
	}
	return revision, nil
}

func renderRequest(r *porchapi.PackageRevision) string {
	return r.Annotations[porchapi.RenderRequestAnnotation]
}

func withRenderRequest(r *porchapi.PackageRevision, request string) *porchapi.PackageRevision {
	wanted := r.DeepCopy()
	metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, porchapi.RenderRequestAnnotation, request)
	return wanted
}

// busy says what Porch has yet to do with a revision.
func busy(r *porchapi.PackageRevision) error {
	verb, async := "render", r.Status.Async
	switch {
	case async == nil:
		async = &porchapi.Async{}
	case r.DeletionTimestamp != nil:
		verb = "delete"
	case async.Content == porchapi.Creating:
		verb = "create"
	case async.Unnumbered:
		verb = "publish"
	case async.Behind:
		verb = "act on"
	}
	return fmt.Errorf("%w to %s", ErrBusy, strings.TrimSuffix(verb+" "+r.Name+": "+async.Problem, ": "))
}

// contentError returns why a revision's files could not be made or rendered, or nil.
func contentError(r *porchapi.PackageRevision) error {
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

// changesOf returns a channel that is ready after each change to a package, until stop is called.
func (c *Cache) changesOf(key PackageKey) (changed chan struct{}, stop func()) {
	changed = make(chan struct{}, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiters[changed] = key
	return changed, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiters, changed)
	}
}

func (c *Cache) wakeWaiters(key PackageKey) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for changed, awaited := range c.waiters {
		if awaited == key {
			select {
			case changed <- struct{}{}:
			default: // It has yet to look at the last change.
			}
		}
	}
}

// laterThan returns nil unless the cache has a later state of a v1alpha2 object, or knows that it is gone.
func (c *Cache) laterThan(known *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	cached := c.packages[KeyOf(known)][known.Name]
	switch {
	case known.Status.Async == nil || cached.uid != known.UID:
		return nil, nil
	case cached.revision == nil:
		return nil, errorWhile("reading", known.Name, ErrNotFound)
	case cached.revision.Status.Async == nil:
		return nil, nil
	}
	order, err := resourceversion.CompareResourceVersion(cached.revision.Status.Async.ObjectVersion, known.Status.Async.ObjectVersion)
	if err != nil || order <= 0 {
		return nil, nil // Versions that have no order leave the answer to a live read.
	}
	return cached.revision.DeepCopy(), nil
}
