package porch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// CreateError is the failure to make a draft. Porch may announce that draft all the same.
type CreateError struct {
	Name  string
	cause error
}

func (e *CreateError) Error() string { return e.cause.Error() }
func (e *CreateError) Unwrap() error { return e.cause }

// DraftRequest asks for a variant's next draft.
type DraftRequest struct {
	Variant *v1alpha1.PackageVariant
	Package plan.Package
	// Step is what the draft is for.
	Step *engine.Step
	// Current is the published package that the draft continues. It is nil for a first draft.
	Current *Contents
	// Upstream is what a first draft is cloned from, where Porch can.
	Upstream Upstream
	// Announce is called with the draft's name before the request, because a create that seems to fail may succeed.
	Announce func(name string)
}

// OpenDraft makes a draft. It is Unfinished and gated, unless Porch's clone has made the step's files by itself.
func (s *Store) OpenDraft(ctx context.Context, request DraftRequest) (*Contents, error) {
	created, err := s.createFor(ctx, request)
	if err != nil {
		return nil, err
	}
	if !plan.OwnedBy(created, request.Variant.UID) {
		return nil, fmt.Errorf("%s lost its owner: %w", created.Name, ErrConflict)
	}
	request.Package.Open = created
	draft, err := s.Live().Current(ctx, request.Package)
	if err == nil && created.Status.Async != nil && (!awaitsWrite(created) || len(addedToEmpty(draft.stored.Spec.Resources)) > 0) {
		err = fmt.Errorf("somebody has written to %s already: %w", created.Name, ErrConflict)
	}
	return draft, err
}

func (s *Store) createFor(ctx context.Context, request DraftRequest) (*porchapi.PackageRevision, error) {
	variant, step := request.Variant, request.Step
	repository, err := s.Repository(ctx, variant.Namespace, variant.Spec.Downstream.Repo)
	if err != nil {
		return nil, err
	}
	upstream, err := s.cloneSource(ctx, request)
	if err != nil {
		return nil, err
	}
	cloneSuffices := request.Current == nil && step.CloneSuffices && upstream != nil && !repository.OnV1Alpha2()
	unwritable := CheckWritable(step.Files)
	switch {
	case unwritable != nil && !cloneSuffices:
		return nil, unwritable
	case repository.OnV1Alpha2():
		return s.createEmpty(ctx, request, repository)
	case request.Current != nil:
		created, err := s.createFrom(ctx, request, request.Current.Revision, request.Current.Kptfile.Gates, true)
		if errors.Is(err, ErrBranchHead) {
			return s.createFromTagged(ctx, request, err)
		}
		return created, err
	}
	parsed, err := kptfile.Of(step.Files)
	if err != nil {
		return nil, invalidPackage(variant.Spec.Downstream.Package, err)
	}
	created, err := s.createFrom(ctx, request, upstream, engine.OwnGates(parsed), !cloneSuffices)
	// Porch renders a clone before it has the variant's inputs, which the pipeline may demand.
	if errors.Is(err, ErrBranchHead) || errors.Is(err, ErrRender) && !cloneSuffices {
		if unwritable != nil {
			return nil, unwritable
		}
		return s.createFrom(ctx, request, nil, engine.OwnGates(parsed), true)
	}
	return created, err
}

// cloneSource returns the revision that Porch may clone for a first draft, or nil if the draft must start empty.
func (s *Store) cloneSource(ctx context.Context, request DraftRequest) (*porchapi.PackageRevision, error) {
	upstream := request.Upstream.Revision
	if commit := request.Variant.Spec.Upstream.Commit; commit != "" {
		upstream = origin.AtCommit(commit, request.Upstream.Among)
	}
	// v1alpha1 cannot see an upstream on v1alpha2. A clone stamps every resource, which breaks the MAC of an encrypted file.
	if request.Current != nil || upstream == nil || upstream.Status.Async != nil || request.Step.Moved ||
		slices.ContainsFunc(slices.Collect(maps.Values(request.Step.Files)), kpt.IsEncrypted) {
		return nil, nil
	}
	// A clone commits the Repository's address as it is.
	repository, err := s.Repository(ctx, request.Variant.Namespace, upstream.Spec.Repository)
	if repository != nil && repository.Spec.Git != nil {
		if _, secret := kptfile.CutCredentials(repository.Spec.Git.Repo); secret != "" {
			return nil, nil
		}
	}
	return upstream, err
}

// createFrom makes a draft from source, or with nil an empty one.
func (s *Store) createFrom(ctx context.Context, request DraftRequest, source *porchapi.PackageRevision, gates []string, pending bool) (*porchapi.PackageRevision, error) {
	var annotations map[string]string
	if !pending {
		// No write follows, so the clone gets its record at once.
		parsed, err := kptfile.Of(request.Step.Files)
		if err != nil {
			return nil, err
		}
		annotations = map[string]string{v1alpha1.RecordAnnotation: parsed.Annotations[v1alpha1.RecordAnnotation]}
	}
	return s.createInFreeWorkspace(ctx, request, func(workspace string) *porchapi.PackageRevision {
		draft := plan.NewDraft(request.Variant, workspace, source, gates, pending)
		maps.Copy(draft.Spec.PackageMetadata.Annotations, annotations)
		return draft
	})
}

// createEmpty makes a draft on v1alpha2. It is never a clone or a copy: the first render would replace
// its gate with those of the source, which may all be met, before it has the variant's changes.
func (s *Store) createEmpty(ctx context.Context, request DraftRequest, repository *porchapi.Repository) (*porchapi.PackageRevision, error) {
	if request.Current == nil {
		if err := s.checkRoom(ctx, DownstreamKey(request.Variant), repository); err != nil {
			return nil, err
		}
	}
	return s.createInFreeWorkspace(ctx, request, func(workspace string) *porchapi.PackageRevision {
		draft := plan.NewDraft(request.Variant, workspace, nil, nil, true)
		draft.Spec.Tasks[0].Init.Description = emptyDescription
		return gatedForWrite(draft, nil)
	})
}

// checkRoom does before a first draft on v1alpha2 what v1alpha1 does by itself: it refuses a package that exists, or is nested with another.
func (s *Store) checkRoom(ctx context.Context, key PackageKey, repository *porchapi.Repository) error {
	other, nested := s.Cache.Find(key.Namespace, func(r *porchapi.PackageRevision) bool {
		name := r.Spec.PackageName
		return r.Spec.Repository == key.Repo && (strings.HasPrefix(name, key.Package+"/") || strings.HasPrefix(key.Package, name+"/"))
	})
	if nested {
		return fmt.Errorf("%w: %s and %s cannot be nested", ErrPackageInTheWay, key, other)
	}
	head := plan.RevisionName(key.Repo, key.Package, branchOf(repository))
	err := s.checkNoFiles(ctx, key.Namespace, head)
	if errors.Is(err, ErrMigrating) && !Discovering(repository) {
		// The watch may only have been late with the package's objects.
		switch listed, listErr := s.Cache.Refresh(ctx, key); {
		case listErr != nil:
			return listErr
		case len(listed) > 0:
			err = ErrPackageInTheWay
		}
	}
	return errorWhile("looking for", head, err)
}

func branchOf(repository *porchapi.Repository) string {
	return cmp.Or(cmp.Or(repository.Spec.Git, &porchapi.GitRepository{}).Branch, porchapi.DefaultBranch)
}

// createFromTagged makes the draft of a package that is only on its branch. A Porch after v1.5 refuses the tasks edit, clone and
// init for that, and leaves an upgrade that merges nothing. It starts from a tagged revision of the upstream or of the same
// repository, so that no other site's files get into git.
func (s *Store) createFromTagged(ctx context.Context, request DraftRequest, refusal error) (*porchapi.PackageRevision, error) {
	variant := request.Variant
	var tagged *porchapi.PackageRevision
	for _, repo := range []string{variant.Spec.Downstream.Repo, variant.Spec.Upstream.Repo} {
		s.Cache.Find(variant.Namespace, func(r *porchapi.PackageRevision) bool {
			usable := r.Spec.Repository == repo && r.Status.Async == nil && r.Spec.Lifecycle == porchapi.Published && !plan.IsBranchHead(r)
			if usable && (tagged == nil || KeyOf(r) == UpstreamKey(variant)) {
				tagged = r
			}
			return false
		})
	}
	if tagged == nil {
		return nil, fmt.Errorf("%w; tag the package in git as %s/v1", refusal, variant.Spec.Downstream.Package)
	}
	return s.createInFreeWorkspace(ctx, request, func(workspace string) *porchapi.PackageRevision {
		draft, ref := plan.NewDraft(variant, workspace, request.Current.Revision, request.Current.Kptfile.Gates, true), porchapi.RevisionRef{Name: tagged.Name}
		draft.Spec.Tasks = []porchapi.Task{{Type: porchapi.TaskUpgrade, Upgrade: &porchapi.UpgradeTask{OldUpstream: ref, NewUpstream: ref, Local: ref}}}
		return draft
	})
}

func (s *Store) createInFreeWorkspace(ctx context.Context, request DraftRequest, newDraft func(workspace string) *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	key := DownstreamKey(request.Variant)
	for skip := range plan.MaxWorkspaceSkips {
		draft := newDraft(request.Package.NextWorkspace(skip))
		name := plan.RevisionName(key.Repo, key.Package, draft.Spec.WorkspaceName)
		request.Announce(name)
		created, err := s.Create(ctx, draft)
		switch {
		case err == nil:
			return created, nil
		case created != nil:
			// Porch does not try again.
			return nil, &CreateError{name, errors.Join(err, s.Delete(ctx, created))}
		case errors.Is(err, ErrBusy):
			return nil, err
		case !errors.Is(err, ErrWorkspaceTaken):
			return nil, &CreateError{name, err}
		}
		if _, err := s.Get(ctx, key.Namespace, name); !errors.Is(err, ErrNotFound) {
			return nil, errors.Join(err, fmt.Errorf("%s exists already: %w", name, ErrConflict))
		}
	}
	return nil, fmt.Errorf("%w: Porch refuses every workspace name for %s", ErrPackageInTheWay, key)
}
