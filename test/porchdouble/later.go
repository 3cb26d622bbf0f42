package porchdouble

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// withRenderFinished sets the condition by which a v1alpha1 with Options.RendersLater says whether a draft is rendered.
func withRenderFinished(files krm.Files, status string) (krm.Files, error) {
	conditions := slices.DeleteFunc(slices.Clone(unrenderedContent(files).kptfile.conditions), func(c porch.Condition) bool { return c.Type == porch.RenderFinishedCondition })
	files = files.Clone()
	return files, editKptfile(files, setConditions(append(conditions, porch.Condition{Type: porch.RenderFinishedCondition, Status: status})))
}

// storeForLater stores a write as it was sent, and leaves its render to Step.
func (s *Store) storeForLater(rev *revision, files krm.Files) error {
	files, err := withRenderFinished(files, "False")
	if err == nil {
		s.commit(rev, unrenderedContent(files))
		s.toRender = append(s.toRender, rev)
		s.signal()
	}
	return err
}

func (s *Store) renderLater(rev *revision) {
	rendered, err := s.render(context.Background(), rev.content.files)
	if err != nil {
		files, _ := withRenderFinished(s.failedContent(rev.content.files).files, "True") // The Kptfile has been edited before.
		rendered = unrenderedContent(files)
	}
	s.commit(rev, rendered)
	s.announce(watch.Modified, rev)
}
