package porchdouble

import (
	"context"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// UpdateResources replaces a draft's files. It renders and commits even if nothing changed.
func (s *Store) UpdateResources(ctx context.Context, sent *porch.PackageRevisionResources) (*porch.PackageRevisionResources, error) {
	return s.updateResources(ctx, sent.Namespace, sent.Name, replaceWith(sent))
}

// PatchResources is UpdateResources with a JSON merge patch.
func (s *Store) PatchResources(ctx context.Context, namespace, name string, patch []byte) (*porch.PackageRevisionResources, error) {
	return s.updateResources(ctx, namespace, name, patchWith[porch.PackageRevisionResources](patch))
}

func (s *Store) updateResources(ctx context.Context, namespace, name string, change edit[porch.PackageRevisionResources]) (*porch.PackageRevisionResources, error) {
	var updated *porch.PackageRevisionResources
	err := s.modify(ctx, namespace, name, s.findFiles, func(rev *revision) error {
		sent, err := change(rev.resources())
		if err != nil {
			return err
		}
		if err := checkVersion(filesResource, rev, sent.ResourceVersion); err != nil {
			return err
		}
		if rev.lifecycle != porch.Draft {
			return internalError("cannot update a package revision with lifecycle value %q; package must be Draft", rev.lifecycle)
		}
		if rev.repo.migrated {
			s.storeUnrendered(ctx, rev, sent.Spec.Resources)
			updated = rev.resources()
			return nil
		}
		files, err := reserialise(sent.Spec.Resources, rev.content.files)
		if err != nil {
			return internalError("failed to heal resources: %w", err)
		}
		if _, ok := files[krm.KptfileName]; !ok {
			return internalError("package must contain Kptfile at root: file does not exist")
		}
		if s.options.RendersLater {
			err = s.storeForLater(rev, files)
		} else {
			err = s.renderAndCommit(ctx, rev, files)
		}
		if err != nil {
			return err
		}
		s.announce(watch.Added, rev)
		updated = rev.resources()
		updated.Status.RenderStatus = renderStatus(rev.content.kptfile.images)
		return nil
	})
	return updated, err
}

// renderAndCommit stores files if they render. The caller holds s.mu.
func (s *Store) renderAndCommit(ctx context.Context, rev *revision, files krm.Files) (err error) {
	var rendered *content
	s.unlocked(func() { rendered, err = s.render(ctx, files) })
	switch {
	case err == nil:
		s.commit(rev, rendered)
		return nil
	case s.storesFailedWrites(rev):
		s.commit(rev, s.failedContent(files))
		s.announce(watch.Modified, rev)
		return internalError("error rendering package in kpt function pipeline. Package pushed to remote despite render failure. Details: %w", err)
	}
	return errRender(err)
}

func (s *Store) storesFailedWrites(rev *revision) bool {
	return s.options.Version > V157 && rev.annotations[porch.PushOnRenderFailureAnnotation] == "true"
}

func (s *Store) render(ctx context.Context, files krm.Files) (*content, error) {
	unrendered, err := newContent(files)
	if err != nil || s.options.Render == nil {
		return unrendered, err
	}
	if files, err = s.options.Render(ctx, files); err != nil {
		return nil, errFunctionFailure
	}
	if files, err = s.withRenderStatus(files, "True"); err == nil && s.options.RendersLater {
		files, err = withRenderFinished(files, "True")
	}
	if err != nil {
		return nil, err
	}
	return newContent(files)
}

// renderStatus reports that the functions succeeded.
func renderStatus(images []string) *v1alpha1.RenderStatus {
	result := &v1alpha1.ResultList{}
	for _, image := range images {
		result.APIVersion, result.Kind = "kpt.dev/v1", "FunctionResultList"
		result.Items = append(result.Items, v1alpha1.FunctionResult{Image: image})
	}
	return &v1alpha1.RenderStatus{Result: result}
}
