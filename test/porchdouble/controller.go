package porchdouble

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	objectFinalizer = "porch.kpt.dev/packagerevisions"
	readyCondition  = "Ready"
	repositoryKind  = "Repository"
)

// RunController does the work of Porch's controller for v1alpha2 until ctx ends.
func (s *Store) RunController(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.work:
			s.Settle()
		}
	}
}

// Settle does all the work that Porch's controller has.
func (s *Store) Settle() {
	for s.Step(func(int) int { return 0 }) {
	}
}

// Step does one piece of the controller's work, for the object that choose picks of those that wait.
// It returns false if there is none.
func (s *Store) Step(choose func(waiting int) int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.toRender) > 0 {
		s.renderLater(s.toRender[0])
		s.toRender = s.toRender[1:]
		return true
	}
	waiting := slices.DeleteFunc(s.sortedObjects(), func(o *object) bool { return !o.woken || s.paused[o.Namespace] })
	if len(waiting) == 0 {
		return false
	}
	o := waiting[choose(len(waiting))]
	o.woken = false
	s.reconcile(o, s.repository(o.Namespace, o.Spec.Repository))
	return true
}

// PauseController leaves the objects of a namespace waiting, or undoes that.
func (s *Store) PauseController(namespace string, paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused[namespace] = paused
	s.signal()
}

// RestartController has the controller look at the objects of a namespace before it has opened their repositories.
// Each then reports a failure, and stays so until it is woken.
func (s *Store) RestartController(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.sortedObjects() {
		if o.Namespace == namespace && !o.woken && o.DeletionTimestamp == nil && !meta.IsStatusConditionFalse(o.Status.Conditions, porch.RenderedCondition) {
			s.fail(o, "Failed", fmt.Errorf("repository %s not found", o.Spec.Repository))
		}
	}
}

// PauseAtNextWrite is PauseController from the next write of files in a namespace, which so stays unrendered.
func (s *Store) PauseAtNextWrite(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pausesAtWrite = namespace
}

func (s *Store) wake(o *object) {
	o.woken = true
	s.signal()
}

func (s *Store) signal() {
	select {
	case s.work <- struct{}{}:
	default:
	}
}

func (s *Store) reconcile(o *object, repo *repository) {
	rev := repo.revisions[o.Name]
	if !repo.registered {
		rev = nil
	}
	switch {
	case o.DeletionTimestamp != nil:
		if o.Spec.Lifecycle == porch.Published && repo.registered {
			return
		}
		if rev != nil {
			s.destroy(rev)
		}
		s.removeObject(o)
	case !s.own(o, repo):
	case o.Spec.Source != nil && o.Status.CreationSource == "":
		s.applySource(o, repo)
	case rev == nil:
		s.fail(o, "Failed", fmt.Errorf("package revision %s not found", o.Name))
	case o.Spec.Lifecycle == porch.Draft && s.needsRender(o, rev):
		s.renderObject(o, rev)
	default:
		s.moveToLifecycle(o, rev)
	}
}

// own adds the finalizer and the Repository. From August that is the controller, of which Kubernetes allows one.
func (s *Store) own(o *object, repo *repository) bool {
	owners := o.OwnerReferences
	if repo.registered && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.Kind == repositoryKind }) {
		owner := metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: repositoryKind, Name: repo.name, UID: types.UID("repository-" + repo.name)}
		if s.options.Version >= August2026 {
			owner.Controller, owner.BlockOwnerDeletion = new(true), new(true)
		}
		owners = append(slices.Clone(owners), owner)
	}
	if len(controllersOf(owners)) > 1 {
		return false
	}
	s.change(o, func() { o.Finalizers, o.OwnerReferences = []string{objectFinalizer}, owners })
	return true
}

func (o *object) setCondition(kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&o.Status.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: o.Generation})
}

// fail reports a failure, and so drops the number and the locks.
func (s *Store) fail(o *object, reason string, cause error) {
	s.change(o, func() {
		o.Status.Revision, o.Status.SelfLock, o.Status.UpstreamLock = 0, nil, nil
		o.setCondition(readyCondition, metav1.ConditionFalse, reason, cause.Error())
	})
}

// applySource stores a new draft, over any revision of that name.
func (s *Store) applySource(o *object, repo *repository) {
	files, err := s.sourceFiles(o, repo)
	var made *content
	if err == nil {
		made, err = newContent(files)
	}
	if err != nil {
		s.change(o, func() { o.setCondition(porch.RenderedCondition, metav1.ConditionFalse, "Failed", err.Error()) })
		s.fail(o, "Failed", err)
		return
	}
	if old := repo.revisions[o.Name]; old != nil {
		repo.remove(old)
	}
	rev := newRevision(repo, o.Spec.PackageName, o.Spec.WorkspaceName)
	rev.tasks = []porch.Task{{Type: porch.TaskEdit}}
	s.commit(rev, made)
	repo.add(rev)
	s.change(o, func() {
		o.Status.CreationSource = "made"
		o.setCondition(readyCondition, metav1.ConditionFalse, "Pending", "awaiting render")
		o.setCondition(porch.RenderedCondition, metav1.ConditionUnknown, "Pending", "awaiting render")
	})
	s.wake(o)
}

// sourceFiles gives a clone no merge identities and no package context.
func (s *Store) sourceFiles(o *object, repo *repository) (files krm.Files, err error) {
	source := o.Spec.Source
	var lock *porch.GitLock
	switch {
	case !repo.registered:
		return nil, fmt.Errorf("create draft: repository %s not found", repo.name)
	case source.Init != nil:
		return initialFiles(o.Spec.PackageName, source.Init.Description), nil
	case source.CopyFrom != nil:
		from, err := s.publishedSource(o.Namespace, source.CopyFrom.Name)
		if err != nil {
			return nil, err
		}
		return from.content.files.Clone(), nil
	case source.CloneFrom != nil && source.CloneFrom.Git != nil:
		if files, lock, err = s.readByAddress(o.Namespace, source.CloneFrom.Git); err != nil {
			return nil, fmt.Errorf("failed to fetch from git: %w", err)
		}
	case source.CloneFrom != nil && source.CloneFrom.Ref != nil:
		from, err := s.publishedSource(o.Namespace, source.CloneFrom.Ref.Name)
		if err != nil {
			return nil, err
		}
		files, lock = from.content.files, from.selfLock()
	default:
		return nil, errors.New("the double has no such source")
	}
	files = files.Clone()
	files[krm.KptfileName], err = lockedKptfile(files[krm.KptfileName], o.Spec.PackageName, lock)
	return files, err
}

func (s *Store) publishedSource(namespace, name string) (*revision, error) {
	if _, err := s.findObject(namespace, name); err != nil {
		return nil, fmt.Errorf("failed to get source package: %w", err)
	}
	rev, err := s.findFiles(namespace, name)
	if err == nil && !rev.published() {
		err = fmt.Errorf("source package %q must be published", name)
	}
	return rev, err
}

// needsRender also has August's merge of spec.packageMetadata into the Kptfile, which asks for a render.
func (s *Store) needsRender(o *object, rev *revision) bool {
	if o.Annotations[porch.RenderRequestAnnotation] != o.Status.RenderedRequest ||
		o.Status.CreationSource != "" && !meta.IsStatusConditionTrue(o.Status.Conditions, porch.RenderedCondition) {
		return true
	}
	if s.options.Version < August2026 || o.Spec.PackageMetadata == nil {
		return false
	}
	merged := maps.Collect(maps.All(rev.content.kptfile.metadata.Annotations))
	if maps.Copy(merged, o.Spec.PackageMetadata.Annotations); maps.Equal(merged, rev.content.kptfile.metadata.Annotations) {
		return false
	}
	files := rev.content.files.Clone()
	if editKptfile(files, mergeMetadata(o.Spec.PackageMetadata)) != nil {
		return false
	}
	s.commit(rev, unrenderedContent(files))
	s.requestRender(rev)
	return true
}

func (s *Store) requestRender(rev *revision) {
	if o, err := s.findObject(rev.repo.namespace, rev.name); err == nil {
		s.change(o, func() { metav1.SetMetaDataAnnotation(&o.ObjectMeta, porch.RenderRequestAnnotation, rev.version()) })
	}
}

// renderObject leaves the files as they are if the render fails.
func (s *Store) renderObject(o *object, rev *revision) {
	request, files := o.Annotations[porch.RenderRequestAnnotation], rev.content.files
	if rev.overwriteWith != nil {
		files, rev.overwriteWith = rev.overwriteWith.files, nil
		s.commit(rev, unrenderedContent(files))
	}
	var rendered *content
	var err error
	commit := rev.commit
	s.unlocked(func() { rendered, err = s.render(context.Background(), files) })
	if rev.commit != commit {
		s.wake(o)
		return
	}
	if err != nil && o.Annotations[porch.PushOnRenderFailureAnnotation] == "true" {
		rendered = s.failedContent(files)
	}
	if rendered != nil {
		s.commit(rev, rendered)
		s.mirror(o, &rendered.kptfile, err == nil)
	}
	s.change(o, func() {
		if o.Status.RenderedRequest = request; err == nil {
			o.setCondition(porch.RenderedCondition, metav1.ConditionTrue, "Rendered", "")
		} else {
			o.setCondition(porch.RenderedCondition, metav1.ConditionFalse, "RenderFailed", err.Error())
		}
	})
	if err != nil {
		s.fail(o, "RenderFailed", errors.New("render failed"))
		return
	}
	s.wake(o)
}

// mirror skips what the Kptfile lacks. In August it drops package metadata that has not changed, if there are gates.
func (s *Store) mirror(o *object, kptfile *mirror, succeeded bool) {
	s.change(o, func() {
		if len(kptfile.gates) > 0 || o.mirrorsGates {
			o.Spec.ReadinessGates, o.mirrorsGates = slices.Clone(kptfile.gates), len(kptfile.gates) > 0
		}
		unchanged := o.Spec.PackageMetadata != nil && maps.Equal(o.Spec.PackageMetadata.Annotations, kptfile.metadata.Annotations)
		if o.Spec.PackageMetadata = kptfile.metadata.DeepCopy(); s.options.Version >= August2026 && succeeded && unchanged && len(kptfile.gates) > 0 {
			o.Spec.PackageMetadata = nil
		}
		if len(kptfile.conditions) > 0 {
			o.Status.PackageConditions = slices.Clone(kptfile.conditions)
		}
	})
}

// moveToLifecycle takes a revision to spec.lifecycle. Only one that was Proposed reaches git when it is published.
func (s *Store) moveToLifecycle(o *object, rev *revision) {
	from, to := rev.lifecycle, o.Spec.Lifecycle
	switch {
	case from == porch.Proposed && to == porch.Published:
		s.publish(rev)
	case rev.published() && to != porch.Published && to != porch.DeletionProposed:
		s.fail(o, "Failed", fmt.Errorf("invalid new lifecycle value: %q", to))
		return
	default:
		rev.lifecycle = to
	}
	s.change(o, func() {
		if repo := rev.repo; repo.sourcesToForget > 0 && o.Status.RenderedRequest == "" && to == porch.Draft && o.Spec.Source != nil {
			repo.sourcesToForget--
			o.Status.CreationSource = ""
		}
		shown := rev.object()
		o.Status.Revision, o.Status.PublishedAt, o.Status.SelfLock, o.Status.UpstreamLock = rev.number, rev.publishedAt, shown.Status.SelfLock, shown.Status.UpstreamLock
		o.setCondition(readyCondition, metav1.ConditionTrue, "Ready", "")
	})
}

// Sync does what a full sync of a repository on v1alpha2 does: it makes an object for each revision that has none.
// The owners that a revision had on v1alpha1 are lost, and before August its labels and annotations too.
func (s *Store) Sync(namespace, repository string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repository(namespace, repository)
	if !repo.registered || !repo.migrated {
		return
	}
	for _, rev := range repo.sorted() {
		o, err := s.findObject(namespace, rev.name)
		if err != nil {
			kptfile := &rev.content.kptfile
			discovered := &porch.RevisionObject{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: rev.name}, Spec: porch.ObjectSpec{
				Repository: repository, PackageName: rev.pkg, WorkspaceName: rev.workspace, Lifecycle: rev.lifecycle, ReadinessGates: kptfile.gates, PackageMetadata: &kptfile.metadata,
			}}
			if s.options.Version >= August2026 {
				discovered.Labels, discovered.Annotations = rev.labels, rev.annotations
			}
			o = s.addObject(discovered)
			s.change(o, func() { o.Status.PackageConditions = slices.Clone(kptfile.conditions) })
		}
		if o.Spec.Source == nil {
			s.change(o, func() { o.Status.Revision, o.Status.SelfLock = rev.number, rev.object().Status.SelfLock })
		}
	}
}
