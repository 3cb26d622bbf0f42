package engine

import (
	"errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// The failures that the engine and its callers tell each other.
var (
	// ErrPipeline marks a render that the package's own pipeline failed, unlike one that could not be tried.
	ErrPipeline = errors.New("the pipeline failed")
	// ErrBaseNotFound means that the upstream revision which the package was made from cannot be had.
	ErrBaseNotFound = errors.New("no base to merge from")
	// ErrLocalChanges means that the package has edits which the change may not overwrite.
	ErrLocalChanges = merge.ErrLocalChanges
)

// PipelineError returns an error with the words of cause that also matches ErrPipeline.
func PipelineError(cause error) error { return pipelineError{cause} }

type pipelineError struct{ error }

func (e pipelineError) Unwrap() []error { return []error{ErrPipeline, e.error} }

// Request is all that decides a package's files.
type Request struct {
	// Variant has the spec, and in its status what is known of a package that has no record.
	Variant *v1alpha1.PackageVariant
	Sources mutate.Sources
	// Upstreams is asked only for what the derivation needs.
	Upstreams Upstreams
	// Renderer must be the one that renders what is written, or its quirks count as edits. It may be nil.
	Renderer Renderer
	// Cloner may be nil. It needs the Renderer.
	Cloner Cloner
	// Deployment is true if the package is in a deployment repository.
	Deployment bool
	// InFolder is true where files are edited and stored with no render. Porch renders every write.
	InFolder bool
	// FollowsFiles is true if the upstream is files as they stand, and each change to them is a new version.
	FollowsFiles bool

	// Current is the package as it is, or nil before its first revision.
	Current *Package
	// Published is the package that Current, a draft, would replace. It may be nil.
	Published *Package
	// Overtaken is true if Published appeared after the draft was opened from StartedFrom, which may be nil.
	Overtaken   bool
	StartedFrom *Package

	// Moved is the package at the variant's former spec.downstream, whose edits a first revision gets. It may be nil.
	Moved *Package

	// Hotfixes are to be merged into the draft. SetPackages finds them.
	Hotfixes []Hotfix
	// BranchDiffers is true if the branch lacks the highest revision, or holds something else.
	BranchDiffers bool
	// Rollback is the package's last rollback, or nil.
	Rollback *v1alpha1.Rollback
	// Hold, if set, says why the variant's set lets no draft be published.
	Hold string
	// copiedHead identifies the branch head of a package that has no revision.
	copiedHead string

	// Owner goes into the record. If it is empty, it is taken from the Variant.
	Owner record.Owner
	// Clones, if set, is shared by requests that have the same Upstreams.
	Clones *Clones
}

// Package is a downstream package as it is stored.
type Package struct {
	Files krm.Files
	// Name is the package's name in its repository, if that is not the one in spec.downstream.
	Name string
	// Seen is what status caches of it, or nil.
	Seen *v1alpha1.SeenRevision
	// Draft is true for a package that may still be changed, and whose conflicts wait for a person.
	Draft bool
	// First is true for a draft that was not copied from an earlier revision.
	First bool
	// Unfinished is true for a draft that needs a write whatever it holds. Its last write may not have been rendered.
	Unfinished bool

	// The rest is for a package that has no record. ByStock is true if Porch's own controller wrote it.
	ByStock bool
	// Sources are those that format version 2 kept beside a package in a folder.
	Sources krm.Files
}

// Upstreams is where upstream revisions are found. Their locks have the whole path in git.
type Upstreams interface {
	// Wanted returns the revision that spec.upstream names. Unless taking is set, it may be a little out of date.
	Wanted(taking bool) (*porchapi.PackageRevision, error)
	// Revisions returns those of the package that a lock points into, or none if no repository shows it.
	Revisions(lock kptfile.Lock) ([]porchapi.PackageRevision, error)
	// Read returns the files of a revision that Wanted or Revisions gave.
	Read(revision *porchapi.PackageRevision) (krm.Files, error)
	// ReadLocked returns the files at a lock's commit, or an error that matches ErrBaseNotFound.
	ReadLocked(lock kptfile.Lock) (krm.Files, error)
}

// Renderer runs a package's pipeline once.
//
// Any error but one that matches ErrPipeline ends the derivation, and is wrapped in its error.
type Renderer interface {
	Render(files krm.Files) (krm.Files, error)
}
