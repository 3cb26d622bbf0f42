package porch

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// The failures that a caller can act on. After any other error of a write, its outcome is unknown.
var (
	// ErrNotFound means that Porch confirms the revision does not exist.
	ErrNotFound = errors.New("no such revision")
	// ErrNoRepository means that the repository is not registered.
	ErrNoRepository = errors.New("the repository is not registered")
	// ErrConflict means that the revision changed since it was read, or is being written.
	ErrConflict = errors.New("the revision changed meanwhile")
	// ErrWorkspaceTaken means that a package with the same last path segment has the workspace.
	ErrWorkspaceTaken = errors.New("the workspace is taken")
	// ErrPackageInTheWay means that the package exists already, or would be nested with another.
	ErrPackageInTheWay = errors.New("another package is in the way")
	// ErrRender means that the pipeline failed. Nothing was stored, except on v1alpha2 or under porchapi.PushOnRenderFailureAnnotation.
	ErrRender = errors.New("the render failed")
	// ErrBranchHead means that this Porch makes no draft from a branch head.
	ErrBranchHead = errors.New("a branch head cannot be cloned or edited")
	// ErrMigrating means that a repository's revisions exist, and that neither API shows them all yet.
	ErrMigrating = errors.New("the repository is migrating to v1alpha2")
	// ErrRepositoryNotSynced means that Porch has yet to read a repository from git, and shows it as empty meanwhile.
	ErrRepositoryNotSynced = errors.New("waiting for the sync")
	// ErrBusy means that Porch's controller has not done its work on a revision in time, or has given it up.
	ErrBusy = errors.New("waiting for Porch")
	// ErrStored marks an ErrRender after which the draft holds the files as they were sent.
	ErrStored = errors.New("the files were stored unrendered")
	// ErrInvalidPackage means that a revision's Kptfile cannot be read or edited.
	ErrInvalidPackage = errors.New("the package is invalid")
	// ErrBranchUnreadable means that a push to a branch cannot be ruled out.
	ErrBranchUnreadable = errors.New("a push cannot be ruled out, because Porch cannot clone the package")
	// ErrMayNotApprove means that the caller lacks the right to publish.
	ErrMayNotApprove = errors.New("no right to approve")
	// ErrNoAnswer means that an empty repository cannot be told from one that Porch cannot open.
	ErrNoAnswer = errors.New("the repository is empty or out of reach")
	// ErrNotInGit means that a clone by git address found no such commit, or no package at it.
	ErrNotInGit = errors.New("git has no such package")
	// ErrRejected means that Porch will never accept the request as it is.
	ErrRejected = errors.New("the request was refused")
	// ErrTerminating means that a write was not sent because Porch would delete the revision from git.
	ErrTerminating = errors.New("the revision is terminating, and Porch would take a write as its deletion")
	// ErrNotText means that a write was not sent because it would corrupt a file.
	ErrNotText = errors.New("the file is not UTF-8, and Porch would corrupt it on any write to the package")
)

// Porch answers all of these with 500; only the message tells them apart. Its case differs between versions.
var errorsByMessage = []struct {
	fragment string
	class    error
}{
	{"error rendering package", ErrRender},
	{"fn.render", ErrRender},
	{"pipeline.run", ErrRender},
	{"may not be the placeholder package revision", ErrBranchHead},
	{"the object has been modified", ErrConflict},
	{"cannot update a package revision with lifecycle", ErrConflict},
	{"workspacenames must be unique", ErrWorkspaceTaken},
	{"already exists in repo", ErrPackageInTheWay},
	{"cannot be nested", ErrPackageInTheWay},
	{":: cannot find ", ErrNotInGit},
	{":: cannot resolve git reference", ErrNotInGit},
}

// classified keeps Porch's own words, and matches both its class and its cause.
type classified struct {
	class, cause error
}

func (e classified) Error() string {
	return strings.TrimPrefix(e.cause.Error(), "Internal error occurred: ")
}

func (e classified) Unwrap() []error { return []error{e.class, e.cause} }

func invalidPackage(name string, cause error) error {
	return fmt.Errorf("%s: %w", name, classified{class: ErrInvalidPackage, cause: cause})
}

// errorWhile says what was being done, and attaches the class of a failure if it has one.
func errorWhile(action, subject string, err error) error {
	if err == nil {
		return nil
	}
	if class := classOf(err); class != nil {
		err = classified{class: class, cause: err}
	}
	return fmt.Errorf("%s %s: %w", action, subject, withoutCredentials{err})
}

// withoutCredentials is an error of Porch's, which quotes a Repository's address as it is.
type withoutCredentials struct{ cause error }

func (e withoutCredentials) Error() string { return kptfile.HideCredentials(e.cause.Error()) }
func (e withoutCredentials) Unwrap() error { return e.cause }

func classOf(err error) error {
	var status *apierrors.StatusError
	if !errors.As(err, &status) {
		return nil
	}
	switch {
	case apierrors.IsNotFound(err):
		return classOfNotFound(status)
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return ErrConflict
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		return ErrRejected
	case apierrors.IsResourceExpired(err) && strings.Contains(status.ErrStatus.Message, "managed by v1alpha2"):
		return ErrMigrating
	}
	return classOfMessage(status.ErrStatus.Message)
}

func classOfMessage(message string) error {
	message = strings.ToLower(message)
	for _, known := range errorsByMessage {
		if strings.Contains(message, known.fragment) {
			return known.class
		}
	}
	return nil
}

// classOfNotFound trusts only a 404 that Porch itself sent: kube-apiserver
// answers 404 for everything while Porch's APIService is missing.
func classOfNotFound(status *apierrors.StatusError) error {
	details := status.ErrStatus.Details
	switch {
	case details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(status):
		return nil
	case details.Kind == "repositories":
		return ErrNoRepository
	default:
		return ErrNotFound
	}
}
