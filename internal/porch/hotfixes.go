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
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Porch's database cache never moves a branch head for a push to git, and would publish over it.
// But Porch clones the branch by its address. The Store looks at it that way, and from then on
// shows the head with the push, as the other cache would.

// notPushed is the commit of a draft that is only in Porch's database.
const notPushed = "not-pushed"

// branchLook is what a package's branch held when the Store last looked.
type branchLook struct {
	// onto is the commit of the revision that it was compared with.
	onto string
	// commit and files are set only if they differed.
	commit string
	files  krm.Files
}

// hidesPushes recognises a revision from the database cache, whose versions start with the revision's name.
func hidesPushes(r *porchapi.PackageRevision) bool {
	return r != nil && (r.Status.Async != nil || strings.HasPrefix(r.ResourceVersion, r.Name+"."))
}

func (s *Store) lastLook(key PackageKey) branchLook {
	look, found := s.looks.Load(key)
	if !found {
		return branchLook{}
	}
	return look.(branchLook)
}

// LookForPush finds a push to the package's branch that Porch does not show. If there is news, Revisions shows it from then on.
// It fails with ErrBranchUnreadable if Porch cannot clone the package, pushed to or not.
func (s *Store) LookForPush(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision) (news bool, _ error) {
	pkg, key := plan.Survey(variant, revisions), DownstreamKey(variant)
	published := cmp.Or(pkg.Latest, pkg.Head)
	// What a deleted revision has left on the branch cannot be told from a push.
	if !hidesPushes(published) || plan.HeadIsOfDeletedRevision(variant, revisions) {
		return false, nil
	}
	last, look := s.lastLook(key), branchLook{onto: published.Commit()}
	if look.onto == last.commit {
		// The package is only on its branch, and its head is already shown with a push.
		published, look.onto = withCommit(published, last.onto), last.onto
	}
	var err error
	if look.commit, look.files, err = s.readBranch(ctx, variant, published, revisions); err != nil {
		return false, fmt.Errorf("looking for a push to the branch of %s: %w", key, err)
	}
	if last.onto == look.onto && maps.Equal(last.files, look.files) {
		return false, nil
	}
	s.looks.Store(key, look)
	return look.files != nil || last.files != nil && last.onto == look.onto, nil
}

// readBranch returns the branch's commit and files, if those differ from a published revision's.
func (s *Store) readBranch(ctx context.Context, variant *v1alpha1.PackageVariant, published *porchapi.PackageRevision, revisions []porchapi.PackageRevision) (commit string, files krm.Files, err error) {
	repository, err := s.Repository(ctx, variant.Namespace, published.Spec.Repository)
	if err != nil || repository == nil || repository.Spec.Git == nil {
		return "", nil, cmp.Or(err, ErrNoRepository)
	}
	git := repository.Spec.Git
	branch := porchapi.GitPackage{Repo: git.Repo, Ref: branchOf(repository), Directory: origin.PathIn(repository, published.Spec.PackageName), SecretRef: git.SecretRef}
	release := branch
	release.Ref = published.Commit()

	scratch := s.Scratch(ctx, variant, repository.Name)
	defer func() { err = errors.Join(err, scratch.Close()) }()
	now, commit, err := scratch.cloneWithCommit(branch)
	if commit == release.Ref || errors.Is(err, ErrNotInGit) {
		return "", nil, nil
	}
	if err != nil && !errors.Is(err, ErrRender) {
		return "", nil, err
	}
	if exact, exactErr := s.clonesExactly(ctx, variant, repository, revisions); exactErr != nil {
		return "", nil, exactErr
	} else if exact != repository.Name {
		if err := scratch.Close(); err != nil {
			return "", nil, err
		}
		scratch = s.Scratch(ctx, variant, exact)
		now, commit, err = scratch.cloneWithCommit(branch)
	}
	var before krm.Files
	if err == nil {
		before, err = scratch.cloneCommit(release)
	}
	if errors.Is(err, ErrRender) || errors.Is(err, ErrNotInGit) {
		// As text, because it is no failure of the draft's pipeline.
		return "", nil, fmt.Errorf("%w: %s", ErrBranchUnreadable, err.Error())
	}
	if err != nil {
		return "", nil, err
	}
	stored, err := s.LockedFiles(ctx, published)
	if err != nil {
		return "", nil, err
	}
	if files, err = withPush(stored, before, now); files == nil {
		return "", nil, err
	}
	return commit, files, nil
}

// clonesExactly returns the best repository to clone a package of another in. On v1alpha1 a clone into a deployment
// repository loses its package context. The upstream's will do instead, if drafts are known to stay out of git.
func (s *Store) clonesExactly(ctx context.Context, variant *v1alpha1.PackageVariant, own *porchapi.Repository, revisions []porchapi.PackageRevision) (string, error) {
	if !own.Spec.Deployment || own.OnV1Alpha2() || !slices.ContainsFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Commit() == notPushed }) {
		return own.Name, nil
	}
	upstream, err := s.Repository(ctx, variant.Namespace, variant.Spec.Upstream.Repo)
	if upstream == nil || upstream.Spec.Deployment {
		return own.Name, err
	}
	return upstream.Name, nil
}

func (s *Scratch) cloneWithCommit(address porchapi.GitPackage) (krm.Files, string, error) {
	files, err := s.clone(address)
	if err != nil {
		return nil, "", err
	}
	if s.draft.Kptfile.Lock == nil {
		return nil, "", fmt.Errorf("%w: its clone has no upstreamLock", ErrBranchUnreadable)
	}
	return files, s.draft.Kptfile.Lock.Commit, nil
}

// withPush returns a revision's files with what was pushed since, or nil if nothing was. A clone is no exact copy: it has
// its own name and lock, and is rendered once more. So the push is the difference of two clones, the revision's and the branch's.
func withPush(published, before, now krm.Files) (krm.Files, error) {
	before, now = before.Clone(), now.Clone()
	for _, clone := range []krm.Files{before, now} {
		err := kptfile.EditIn(clone, func(text string) (string, error) {
			return kptfile.SetLock(text, kptfile.Lock{Repo: "clone", Directory: "clone", Ref: "clone", Commit: "clone"})
		})
		if err != nil {
			return nil, err
		}
	}
	if krm.Equal(before, now) {
		return nil, nil
	}
	merged, err := merge.Rebase(before, now, published)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBranchUnreadable, err)
	}
	pushed := published.Clone()
	for _, path := range slices.Concat(before.Paths(), now.Paths()) {
		was, existed := before[path]
		is, exists := now[path]
		switch text, kept := merged.Files[path]; {
		case existed == exists && was == is:
		case !exists:
			delete(pushed, path)
		case kept:
			pushed[path] = text
		default:
			pushed[path] = is
		}
	}
	return pushed, nil
}

// withKnownPush moves the branch head of a package to the push that the Store has found. It changes the slice that it is given.
func (s *Store) withKnownPush(variant *v1alpha1.PackageVariant, key PackageKey, revisions []porchapi.PackageRevision) []porchapi.PackageRevision {
	pkg, look := plan.Survey(variant, revisions), s.lastLook(key)
	switch published := cmp.Or(pkg.Latest, pkg.Head); {
	case published == nil:
	case published.Commit() != look.onto:
		s.looks.Delete(key)
	case look.files != nil && pkg.Head != nil:
		*pkg.Head = *withCommit(pkg.Head, look.commit)
	}
	return revisions
}

func withCommit(r *porchapi.PackageRevision, commit string) *porchapi.PackageRevision {
	moved, lock := r.DeepCopy(), porchapi.GitLock(plan.SelfLock(r))
	lock.Commit = commit
	moved.Status.SelfLock = &porchapi.Lock{Type: "git", Git: &lock}
	return moved
}

// HasForgottenPush reports whether a draft has taken in a push that only an earlier process has seen.
func (s *Store) HasForgottenPush(pkg plan.Package, draft *Contents) bool {
	return hidesPushes(pkg.Head) && s.lastLook(KeyOf(pkg.Head)).onto == "" && pkg.Latest != nil &&
		strings.Contains(draft.Kptfile.Annotations[v1alpha1.MergedAnnotation], pkg.Head.Name+"@")
}
