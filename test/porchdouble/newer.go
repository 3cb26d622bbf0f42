package porchdouble

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Version is the Porch that a Store imitates.
type Version int

// The versions. Those after v1.5 make no draft from a branch head, can store a write whose render fails,
// answer 404 for a repository that they cannot open, and have v1alpha2.
const (
	V157 Version = iota
	June2026
	// August2026 adds the webhook of v1alpha2, the Repository as each object's controller, and the render's status in the Kptfile.
	August2026
)

// unrenderedContent takes a Kptfile that does not parse, as a write with no render does.
func unrenderedContent(files krm.Files) *content {
	if parsed, err := newContent(files); err == nil {
		return parsed
	}
	return &content{files: files}
}

// failedContent is what push-on-render-failure stores.
func (s *Store) failedContent(files krm.Files) *content {
	if withStatus, err := s.withRenderStatus(files, "False"); err == nil {
		files = withStatus
	}
	return unrenderedContent(files)
}

// withRenderStatus puts the condition Rendered last in the Kptfile, and a summary beside it.
func (s *Store) withRenderStatus(files krm.Files, status string) (krm.Files, error) {
	if s.options.Version < August2026 {
		return files, nil
	}
	conditions := slices.DeleteFunc(slices.Clone(unrenderedContent(files).kptfile.conditions), func(c porch.Condition) bool { return c.Type == porch.RenderedCondition })
	files = files.Clone()
	return files, editKptfile(files, setConditions(append(conditions, porch.Condition{Type: porch.RenderedCondition, Status: status})), func(kptfile *yaml.RNode) error {
		return setField(kptfile, "status", "renderStatus", map[string]string{"errorSummary": "Rendered is " + status})
	})
}

// storeUnrendered is a write of files on v1alpha2. The request for a render is lost if the client has hung up.
func (s *Store) storeUnrendered(ctx context.Context, rev *revision, files krm.Files) {
	repo := rev.repo
	if s.pausesAtWrite == repo.namespace {
		s.pausesAtWrite, s.paused[repo.namespace] = "", true
	}
	if rev.overwriteWith = nil; repo.writesToOverwrite > 0 {
		repo.writesToOverwrite--
		rev.overwriteWith = rev.content
	}
	s.commit(rev, unrenderedContent(files.Clone()))
	if repo.requestsToLose > 0 {
		repo.requestsToLose--
	} else if ctx.Err() == nil {
		s.requestRender(rev)
	}
}

// OverwriteWrites has the controller store the render of the earlier files over the next writes to a repository
// on v1alpha2, that many, and report them as rendered. It replaces an earlier count.
func (s *Store) OverwriteWrites(namespace, repository string, writes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).writesToOverwrite = writes
}

// LoseRenderRequests has the next writes to a repository on v1alpha2, that many, stored and never rendered. It replaces an earlier count.
func (s *Store) LoseRenderRequests(namespace, repository string, writes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).requestsToLose = writes
}

// ForgetSources has the controller drop status.creationSource from the next new drafts of a repository, that many,
// as it does when its cache lags. It makes their files anew when it is next woken. It replaces an earlier count.
func (s *Store) ForgetSources(namespace, repository string, drafts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).sourcesToForget = drafts
}

func (s *Store) refusesAsSource(rev *revision) bool {
	return s.options.Version > V157 && rev.number == porch.BranchHead
}
