package variant

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// scratchProgress lets a derivation on v1alpha2 be repeated until Porch has done each render and clone that it asks for.
type scratchProgress struct {
	// inUse is true while the scratch draft may exist.
	inUse bool
	// unwritten is true from its creation until the first write to it.
	unwritten bool
	// request is the render request of the last write to it.
	request string
	results map[string]scratchResult
}

type scratchResult struct {
	files krm.Files
	err   error
}

// remembered returns what work has returned for a key, unless it could not finish.
func (s *scratch) remembered(key string, work func() (*scratchResult, error)) (krm.Files, error) {
	known := &s.progress.scratch
	if result, found := known.results[key]; found {
		return result.files, result.err
	}
	if s.waiting != nil {
		return nil, s.waiting
	}
	result, err := work()
	if _, waits := errors.AsType[*wait](err); waits {
		s.waiting = err
	}
	if err != nil {
		return nil, err
	}
	if known.results == nil {
		known.results = map[string]scratchResult{}
	}
	known.results[key] = *result
	return result.files, result.err
}

// renderLater has Porch render files, whose Kptfile holds key. That tells their render from the one before.
func (s *scratch) renderLater(key string, files krm.Files) (*scratchResult, error) {
	draft, err := s.idleDraft(plan.NewScratch(s.variant))
	if err != nil {
		return nil, err
	}
	if draft.Content() == porchapi.CreateFailed {
		if draft.Spec.Tasks[0].Init != nil {
			return nil, porch.ContentError(draft)
		}
		return nil, s.discard(draft)
	}
	if s.stored == nil {
		if s.stored, err = s.Porch.Read(s.ctx, draft.Namespace, draft.Name); err != nil {
			return nil, err
		}
	}
	stored := s.stored
	known := &s.progress.scratch
	if known.request != "" && known.request == draft.Annotations[porchapi.RenderRequestAnnotation] && strings.Contains(stored.Spec.Resources[krm.KptfileName], key) {
		return &scratchResult{stored.Spec.Resources, porch.ContentError(draft)}, nil
	}
	known.unwritten = false
	written, _, err := s.Porch.StartWrite(s.ctx, stored, files)
	if err != nil {
		return nil, err
	}
	known.request = written.ResourceVersion
	return nil, waitFor(draft, writing)
}

// cloneLater has Porch make the scratch draft as a clone.
func (s *scratch) cloneLater(request *porchapi.PackageRevision) (*scratchResult, error) {
	draft, err := s.idleDraft(request)
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(draft.Spec.Tasks, request.Spec.Tasks) || !s.progress.scratch.unwritten {
		return nil, s.discard(draft)
	}
	if failed := porch.ContentError(draft); failed != nil {
		return &scratchResult{err: failed}, nil
	}
	stored, err := s.Porch.Read(s.ctx, draft.Namespace, draft.Name)
	if err != nil {
		return nil, err
	}
	return &scratchResult{files: stored.Spec.Resources}, nil
}

// idleDraft returns the scratch draft once Porch is done with it. If there is none, it asks for request.
func (s *scratch) idleDraft(request *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if s.idle != nil {
		return s.idle, nil
	}
	s.progress.scratch.inUse = true
	spec := request.Spec
	draft, err := s.Porch.Get(s.ctx, request.Namespace, plan.RevisionName(spec.Repository, spec.PackageName, spec.WorkspaceName))
	after := nothing
	if errors.Is(err, porch.ErrNotFound) {
		after, s.progress.scratch.unwritten = creating, true
		draft, err = s.Porch.StartCreate(s.ctx, request)
	}
	switch {
	case err != nil:
		return nil, err
	case draft.Status.Async == nil:
		return nil, fmt.Errorf("%s has left v1alpha2: %w", spec.Repository, porch.ErrConflict)
	case after == creating:
		return nil, waitFor(draft, creating)
	case draft.Busy():
		return nil, s.waitForBusy(s.ctx, draft)
	}
	s.idle = draft
	return draft, nil
}

func (s *scratch) discard(draft *porchapi.PackageRevision) error {
	if err := s.Porch.Delete(s.ctx, draft); err != nil {
		return err
	}
	return waitFor(draft, deleting)
}
