package porchdouble

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

var (
	lifecyclePath   = field.NewPath("spec", "lifecycle")
	latestLabelPath = field.NewPath("metadata", "labels", porch.LatestLabel)
)

// rule says what is wrong with an update, or nil.
type rule func(old, sent *porch.PackageRevision) *field.Error

// Update replaces a revision. It cannot publish one. An update of a Draft renders and commits,
// and one of a terminating revision destroys it.
func (s *Store) Update(ctx context.Context, sent *porch.PackageRevision) (*porch.PackageRevision, error) {
	return s.update(ctx, sent.Namespace, sent.Name, replaceWith(sent.DeepCopy()), updateRule)
}

// Approve replaces a revision through the approval subresource.
func (s *Store) Approve(ctx context.Context, sent *porch.PackageRevision) (*porch.PackageRevision, error) {
	return s.update(ctx, sent.Namespace, sent.Name, replaceWith(sent.DeepCopy()), approvalRule)
}

// Patch is Update with a JSON patch or merge patch.
func (s *Store) Patch(ctx context.Context, namespace, name string, patch []byte) (*porch.PackageRevision, error) {
	return s.update(ctx, namespace, name, patchWith[porch.PackageRevision](patch), updateRule)
}

// PatchApproval is Approve with a JSON patch or merge patch.
func (s *Store) PatchApproval(ctx context.Context, namespace, name string, patch []byte) (*porch.PackageRevision, error) {
	return s.update(ctx, namespace, name, patchWith[porch.PackageRevision](patch), approvalRule)
}

func (s *Store) update(ctx context.Context, namespace, name string, change edit[porch.PackageRevision], check rule) (*porch.PackageRevision, error) {
	var updated *porch.PackageRevision
	err := s.modify(ctx, namespace, name, s.find, func(rev *revision) error {
		old := rev.object()
		sent, err := change(old)
		if err != nil {
			return err
		}
		sent.Spec.Lifecycle = cmp.Or(sent.Spec.Lifecycle, porch.Draft)
		if mistake := check(old, sent); mistake != nil {
			return errInvalid(name, mistake)
		}
		if err := checkVersion(revisionsResource, rev, sent.ResourceVersion); err != nil {
			return err
		}
		if rev.terminating != nil {
			updated = old
			s.destroy(rev)
			return nil
		}
		if err := s.advance(ctx, rev, sent); err != nil {
			return err
		}
		s.setMetadata(rev, &sent.ObjectMeta)
		s.announce(watch.Modified, rev)
		updated = rev.object()
		return nil
	})
	return updated, err
}

// advance makes the changes in git that an update asks for.
func (s *Store) advance(ctx context.Context, rev *revision, sent *porch.PackageRevision) error {
	if rev.published() {
		if to := sent.Spec.Lifecycle; to != porch.Published && to != porch.DeletionProposed {
			return internalError("invalid new lifecycle value: %q", to)
		}
		rev.lifecycle = sent.Spec.Lifecycle
		return nil
	}
	if rev.lifecycle == porch.Draft {
		if err := s.rewriteKptfile(ctx, rev, sent); err != nil {
			return err
		}
	}
	rev.lifecycle = sent.Spec.Lifecycle
	if rev.lifecycle == porch.Published {
		s.publish(rev)
	}
	s.announce(watch.Added, rev)
	return nil
}

// rewriteKptfile commits a draft with the metadata, gates and conditions that were sent.
func (s *Store) rewriteKptfile(ctx context.Context, rev *revision, sent *porch.PackageRevision) error {
	files := rev.content.files.Clone()
	err := editKptfile(files, replaceMetadata(sent.Spec.PackageMetadata),
		setGates(sent.Spec.ReadinessGates), setConditions(sent.Status.Conditions))
	if err != nil {
		return internalError("%w", err)
	}
	if err := s.renderAndCommit(ctx, rev, files); err != nil && !s.storesFailedWrites(rev) {
		return err
	}
	return nil
}

// publish tags a revision and moves the branch head to it.
func (s *Store) publish(rev *revision) {
	repo := rev.repo
	rev.lifecycle, rev.number = porch.Published, repo.highest(rev.pkg)+1
	rev.publishedAt = metav1.Now().Rfc3339Copy()
	s.commit(rev, rev.content)
	head := repo.revisions[RevisionName(repo.name, rev.pkg, repo.branch)]
	if head == nil {
		head = newRevision(repo, rev.pkg, repo.branch)
		head.lifecycle, head.number = porch.Published, porch.BranchHead
		repo.add(head)
	}
	head.commit, head.content, head.tasks, head.holds = rev.commit, rev.content, rev.tasks, rev.number
	head.pushed = ""
	repo.history[gitPlace{rev.pkg, rev.commit}] = rev.content
}

func updateRule(old, sent *porch.PackageRevision) *field.Error {
	if old.Labels[porch.LatestLabel] != sent.Labels[porch.LatestLabel] {
		return field.Forbidden(latestLabelPath, "label is managed by porch and cannot be modified by users")
	}
	from, to := old.Spec.Lifecycle, sent.Spec.Lifecycle
	if from == porch.Draft || from == porch.Proposed {
		if to != porch.Draft && to != porch.Proposed {
			return field.Invalid(lifecyclePath, from, "value can be only updated to Draft,Proposed")
		}
		return nil
	}
	spec := sent.Spec
	if to == porch.Published || to == porch.DeletionProposed {
		spec.Lifecycle = from
	}
	if !equality.Semantic.DeepEqual(old.Spec, spec) {
		return field.Invalid(field.NewPath("spec"), sent.Spec, "spec can only update package with lifecycle value one of Draft,Proposed")
	}
	return nil
}

func approvalRule(old, sent *porch.PackageRevision) *field.Error {
	from, to := old.Spec.Lifecycle, sent.Spec.Lifecycle
	var why string
	switch {
	case from == porch.Draft:
		why = fmt.Sprintf("cannot approve package with %s lifecycle value; only Proposed packages can be approved", from)
	case from == porch.Published && to != porch.DeletionProposed:
		why = fmt.Sprintf("package with %s lifecycle value can only be updated to 'ProposeDeletion'", from)
	case from == porch.DeletionProposed && to != porch.Published:
		why = fmt.Sprintf("package with %s lifecycle value can only be updated to 'Published'", from)
	case from == porch.Proposed && to != porch.Draft && to != porch.Published:
		why = "value for approval can be only one of Draft,Published"
	default:
		return nil
	}
	return field.Invalid(lifecyclePath, from, why)
}
