package porchdouble

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Create makes a draft by its one task and renders it. If ctx ends meanwhile, or another write
// to the repository overlaps it, the draft is made without owners, labels and annotations.
func (s *Store) Create(ctx context.Context, request *porch.PackageRevision) (*porch.PackageRevision, error) {
	request = request.DeepCopy()
	spec := &request.Spec
	if err := validateCreate(request); err != nil {
		return nil, err
	}
	if len(spec.Tasks) == 0 {
		spec.Tasks = []porch.Task{{Type: porch.TaskInit, Init: &porch.InitTask{Description: spec.PackageName + " description"}}}
	}
	var created *porch.PackageRevision
	name := RevisionName(spec.Repository, spec.PackageName, spec.WorkspaceName)
	err := s.write(ctx, request.Namespace, name, func(repo *repository) error {
		if repo.migrated {
			return apierrors.NewResourceExpired(fmt.Sprintf("repository %q is managed by v1alpha2; use the v1alpha2 API", repo.name))
		}
		rev, err := s.create(ctx, repo, request)
		if err != nil {
			return apierrors.NewInternalError(err)
		}
		created = rev.object()
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return created, nil
}

func validateCreate(request *porch.PackageRevision) error {
	spec, at := &request.Spec, field.NewPath("spec")
	if spec.Repository == "" {
		return apierrors.NewBadRequest("spec.repositoryName is required")
	}
	var mistakes field.ErrorList
	if _, ok := request.Labels[porch.LatestLabel]; ok {
		mistakes = append(mistakes, field.Forbidden(latestLabelPath, "label is managed by porch and cannot be set by users"))
	}
	for segment := range strings.SplitSeq(spec.PackageName, "/") {
		for _, why := range validation.IsDNS1123Label(segment) {
			mistakes = append(mistakes, field.Invalid(at.Child("packageName"), spec.PackageName, why))
		}
	}
	for _, why := range validation.IsDNS1123Label(spec.WorkspaceName) {
		mistakes = append(mistakes, field.Invalid(at.Child("workspaceName"), spec.WorkspaceName, why))
	}
	if spec.Lifecycle != "" && spec.Lifecycle != porch.Draft {
		mistakes = append(mistakes, field.Invalid(lifecyclePath, spec.Lifecycle, "value can be only created as Draft"))
	}
	if len(mistakes) > 0 {
		return errInvalid(request.Name, mistakes...)
	}
	return nil
}

func (s *Store) create(ctx context.Context, repo *repository, request *porch.PackageRevision) (*revision, error) {
	spec := &request.Spec
	if err := repo.checkRoomFor(spec); err != nil {
		return nil, err
	}
	rev := newRevision(repo, spec.PackageName, spec.WorkspaceName)
	rev.tasks = spec.Tasks
	made, err := s.firstContent(context.WithoutCancel(ctx), rev, spec)
	if err != nil {
		// Porch rolls back by storing the empty draft and deleting it.
		s.commit(rev, &content{})
		s.announce(watch.Added, rev)
		s.announce(watch.Deleted, rev)
		return nil, err
	}
	if repo.revisions[rev.name] != nil {
		return nil, fmt.Errorf("failed to close package revision draft: non-fast-forward update: refs/heads/%s", rev.selfLock().Ref)
	}
	s.commit(rev, made)
	repo.add(rev)
	switch {
	case repo.ownersToLose > 0:
		repo.ownersToLose--
	case ctx.Err() == nil && len(repo.writing) == 1:
		s.setMetadata(rev, &request.ObjectMeta)
	}
	s.announce(watch.Added, rev)
	return rev, nil
}

// checkRoomFor compares the new package's whole path with the last segment of the others, as Porch does.
// So "team/x" can be cloned twice, and only git refuses the same workspace again.
func (r *repository) checkRoomFor(spec *porch.RevisionSpec) error {
	if len(spec.Tasks) > 1 {
		return errors.New("task list must not contain more than one task")
	}
	namesakes := r.bySegment[spec.PackageName]
	taken := slices.ContainsFunc(namesakes, func(rev *revision) bool { return rev.workspace == spec.WorkspaceName })
	task := spec.Tasks[0].Type
	parent, _, nested := strings.Cut(spec.PackageName, "/")
	switch {
	case taken:
		return fmt.Errorf("package revision workspaceNames must be unique; package revision with name %s in repo %s "+
			"with workspaceName %s already exists", spec.PackageName, r.name, spec.WorkspaceName)
	case task != porch.TaskClone && task != porch.TaskInit:
		return nil
	case len(namesakes) > 0 && task == porch.TaskClone:
		return fmt.Errorf("`clone` cannot create a new revision for package %q that already exists in repo %q; "+
			"make subsequent revisions using `copy`", spec.PackageName, r.name)
	case len(namesakes) > 0:
		return fmt.Errorf("package %q already exists in repository %q", spec.PackageName, r.name)
	case nested && len(r.bySegment[parent]) > 0:
		return fmt.Errorf("package path %q conflicts with existing package %q: packages cannot be nested", spec.PackageName, parent)
	}
	return nil
}

// firstContent runs a new revision's task, puts its gates and metadata in the Kptfile, and renders.
func (s *Store) firstContent(ctx context.Context, rev *revision, spec *porch.RevisionSpec) (made *content, err error) {
	run, err := s.prepareTask(rev, spec.Tasks[0])
	if err != nil {
		return nil, err
	}
	s.unlocked(func() {
		var files krm.Files
		if files, err = run(); err != nil {
			return
		}
		if err = editKptfile(files, mergeMetadata(spec.PackageMetadata), setGates(spec.ReadinessGates)); err != nil {
			return
		}
		made, err = s.render(ctx, files)
	})
	return made, err
}

// prepareTask reads a task's source under s.mu, and returns the work that needs no lock.
func (s *Store) prepareTask(rev *revision, task porch.Task) (func() (krm.Files, error), error) {
	namespace := rev.repo.namespace
	switch {
	case task.Type == porch.TaskInit && task.Init != nil:
		return func() (krm.Files, error) { return initialFiles(rev.pkg, task.Init.Description), nil }, nil

	case task.Type == porch.TaskClone && task.Clone != nil && task.Clone.Upstream.Ref != nil:
		name := task.Clone.Upstream.Ref.Name
		source, err := s.find(namespace, name)
		if err != nil {
			return nil, fmt.Errorf("failed to fetch package revision %q: cannot find package revision %q", name, name)
		}
		if s.refusesAsSource(source) {
			return nil, fmt.Errorf("upstream revision may not be the placeholder package revision %s", name)
		}
		files, lock, deployment := source.content.files, source.selfLock(), rev.repo.deployment
		return func() (krm.Files, error) { return clone(files, rev.pkg, lock, deployment) }, nil

	case task.Type == porch.TaskClone && task.Clone != nil && task.Clone.Upstream.Git != nil:
		files, lock, err := s.readByAddress(namespace, task.Clone.Upstream.Git)
		deployment := rev.repo.deployment
		return func() (krm.Files, error) { return clone(files, rev.pkg, lock, deployment) }, err

	case task.Type == porch.TaskEdit && task.Edit != nil && task.Edit.Source != nil:
		name := task.Edit.Source.Name
		source, err := s.find(namespace, name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("failed to fetch package %q: cannot find package revision %q", name, name)
		case source.repo != rev.repo || source.pkg != rev.pkg:
			return nil, fmt.Errorf("source revision must be from same package %s/%s", rev.repo.name, rev.pkg)
		case s.refusesAsSource(source):
			return nil, fmt.Errorf("source revision may not be the placeholder package revision %s", name)
		case !source.published():
			return nil, errors.New("source revision must be published")
		}
		files := source.content.files
		return func() (krm.Files, error) { return files.Clone(), nil }, nil

	// The double has no merge, and takes only an upgrade that needs none.
	case task.Upgrade != nil && task.Upgrade.OldUpstream == task.Upgrade.Local && task.Upgrade.NewUpstream == task.Upgrade.Local:
		source, err := s.find(namespace, task.Upgrade.Local.Name)
		if err != nil || s.refusesAsSource(source) {
			return nil, fmt.Errorf("cannot upgrade from %q", task.Upgrade.Local.Name)
		}
		files, pkg, lock := source.content.files, source.pkg, source.selfLock()
		return func() (krm.Files, error) { return clone(files, pkg, lock, false) }, nil
	}
	return nil, fmt.Errorf("task of type %q not supported", task.Type)
}

// Push publishes files as a package's next revision, as a person does with git:
// nothing is rendered or re-serialised, and bytes that are not UTF-8 are stored.
func (s *Store) Push(namespace, repository, pkg, workspace string, files krm.Files) (*porch.PackageRevision, error) {
	pushed, err := newContent(files.Clone())
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	repo, err := s.open(namespace, repository)
	if err != nil {
		return nil, err
	}
	rev := newRevision(repo, pkg, workspace)
	if repo.revisions[rev.name] != nil {
		return nil, apierrors.NewAlreadyExists(groupResource(revisionsResource), rev.name)
	}
	rev.content = pushed
	repo.add(rev)
	s.publish(rev)
	s.announce(watch.Added, rev)
	return rev.object(), nil
}
