package variant

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// class says what a failure means for the variant's conditions.
type class int

const (
	// transient is an outage, or anything else that is not understood.
	transient class = iota
	// conflict is a race with another writer, which a fresh look ends.
	conflict
	// waiting ends by itself, when something arrives.
	waiting
	// terminal needs a person.
	terminal
	// paused is what the user asked for.
	paused
)

// backoff is the delay before the first retry, and the most that it doubles to.
// The zero value never retries: only a change of the inputs can help.
type backoff struct {
	first, most time.Duration
}

var (
	promptly = backoff{500 * time.Millisecond, 30 * time.Second}
	// slowly is for what a watch normally announces, but may not.
	slowly = backoff{5 * time.Second, 5 * time.Minute}
)

// failure is why a pass did not end Ready.
type failure struct {
	class  class
	reason string
	retry  backoff
	cause  error
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func stalled(reason string, cause error) error {
	return &failure{class: terminal, reason: reason, cause: cause}
}

func suspended(deleting bool) error {
	message := "spec.suspend is true, so nothing is written to Porch"
	if deleting {
		message += "; set it to false to let the deletion finish"
	}
	return &failure{class: paused, reason: v1alpha1.ReasonSuspended, cause: errors.New(message)}
}

var (
	errAwaitingReview    = errors.New("a change waits for the review")
	errHeld              = errors.New("its set lets it publish nothing")
	errRolledBack        = errors.New("rolled back")
	errMergeConflict     = errors.New("merge conflicts wait for a person")
	errPublishNotAllowed = errors.New("the controller may not publish")
)

// Porch does not tell a broken function from a function runner that is down, so renders are retried.
var knownFailures = []struct {
	cause error
	failure
}{
	{porch.ErrConflict, failure{class: conflict, reason: v1alpha1.ReasonError, retry: promptly}},
	{porch.ErrNotFound, failure{class: conflict, reason: v1alpha1.ReasonError, retry: promptly}},
	{porch.ErrNoRepository, failure{class: waiting, reason: v1alpha1.ReasonRepositoryNotFound, retry: slowly}},
	{porch.ErrRepositoryNotSynced, failure{class: waiting, reason: v1alpha1.ReasonRepositoryNotSynced, retry: slowly}},
	{porch.ErrBusy, failure{class: waiting, reason: v1alpha1.ReasonProgressing, retry: slowly}},
	{porch.ErrMigrating, failure{class: waiting, reason: v1alpha1.ReasonMigrating, retry: slowly}},
	{plan.ErrUpstreamNotFound, failure{class: waiting, reason: v1alpha1.ReasonUpstreamNotFound, retry: slowly}},
	{mutate.ErrMissingSource, failure{class: waiting, reason: v1alpha1.ReasonSourceNotFound, retry: slowly}},
	{errRecordFirst, failure{class: waiting, reason: v1alpha1.ReasonProgressing}},
	{errRecheckingOwners, failure{class: waiting, reason: v1alpha1.ReasonProgressing}},
	{errTerminating, failure{class: waiting, reason: v1alpha1.ReasonTerminating, retry: promptly}},
	{porch.ErrTerminating, failure{class: waiting, reason: v1alpha1.ReasonTerminating, retry: promptly}},
	{errAwaitingReview, failure{class: waiting, reason: v1alpha1.ReasonAwaitingReview}},
	{errHeld, failure{class: waiting, reason: v1alpha1.ReasonHeld}},
	{porch.ErrRender, failure{class: terminal, reason: v1alpha1.ReasonRenderFailed, retry: slowly}},
	{porch.ErrRejected, failure{class: terminal, reason: v1alpha1.ReasonInvalidPackage, retry: slowly}},
	{porch.ErrInvalidPackage, failure{class: terminal, reason: v1alpha1.ReasonInvalidPackage}},
	{porch.ErrNotText, failure{class: terminal, reason: v1alpha1.ReasonInvalidPackage}},
	{porch.ErrBranchHead, failure{class: terminal, reason: v1alpha1.ReasonDownstreamExists, retry: slowly}},
	{porch.ErrPackageInTheWay, failure{class: terminal, reason: v1alpha1.ReasonDownstreamExists, retry: slowly}},
	{plan.ErrForeignPackage, failure{class: terminal, reason: v1alpha1.ReasonDownstreamExists, retry: slowly}},
	{plan.ErrOwnedByOther, failure{class: terminal, reason: v1alpha1.ReasonDownstreamOwned, retry: slowly}},
	{errUpstreamCycle, failure{class: terminal, reason: v1alpha1.ReasonUpstreamCycle, retry: slowly}},
	{engine.ErrBaseNotFound, failure{class: terminal, reason: v1alpha1.ReasonBaseNotFound, retry: slowly}},
	{engine.ErrLocalChanges, failure{class: terminal, reason: v1alpha1.ReasonLocalChanges}},
	{porch.ErrBranchUnreadable, failure{class: terminal, reason: v1alpha1.ReasonPublishNotAllowed, retry: slowly}},
	{errMergeConflict, failure{class: terminal, reason: v1alpha1.ReasonMergeConflict}},
	{errRolledBack, failure{class: terminal, reason: v1alpha1.ReasonRolledBack}},
	{errPublishNotAllowed, failure{class: terminal, reason: v1alpha1.ReasonPublishNotAllowed, retry: slowly}},
}

// classify is the one place that decides what an error means.
func classify(err error) *failure {
	if err == nil {
		return nil
	}
	for _, known := range knownFailures {
		if errors.Is(err, known.cause) {
			known.failure.cause = err
			return &known.failure
		}
	}
	if _, forbidden := errors.AsType[*objects.ForbiddenError](err); forbidden {
		return &failure{class: terminal, reason: v1alpha1.ReasonSourceForbidden, retry: slowly, cause: err}
	}
	if given, found := errors.AsType[*failure](err); found {
		return &failure{class: given.class, reason: given.reason, retry: given.retry, cause: err}
	}
	if apierrors.IsConflict(err) {
		return &failure{class: conflict, reason: v1alpha1.ReasonError, retry: promptly, cause: err}
	}
	return &failure{class: transient, reason: v1alpha1.ReasonError, retry: promptly, cause: err}
}

// unreadable marks a failed read, so that the core's wrapping does not make it look like a bad package.
func unreadable(cause error) error {
	if _, marked := errors.AsType[*failure](cause); cause == nil || marked {
		return cause
	}
	return &failure{class: transient, reason: v1alpha1.ReasonError, retry: promptly, cause: cause}
}

// invalidPackage marks an error of the core as the user's to fix, unless it came from a read.
func invalidPackage(err error) error {
	if _, marked := errors.AsType[*failure](err); err == nil || marked {
		return err
	}
	return stalled(v1alpha1.ReasonInvalidPackage, err)
}
