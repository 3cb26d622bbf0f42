package faults

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

var errFault = errors.New("injected fault")

// perform runs a call, which may fail before or after it takes effect. A crash fails every later one too.
func (w *world) perform(name string, call func() error) error {
	if w.crashed || w.chance(4) {
		w.crashed = w.crashed || w.chance(30)
		return errFault
	}
	err := call()
	w.note("  %s: %v", name, err)
	if w.chance(6) {
		w.crashed = w.chance(30)
		w.note("  the answer is lost; crashed: %t", w.crashed)
		return errFault
	}
	return err
}

func answer[T any](w *world, name string, call func() (T, error)) (result T, err error) {
	err = w.perform(name, func() error {
		result, err = call()
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return result, nil
}

// faultyAPI is Porch as the controller sees it. It checks each write as it takes effect.
type faultyAPI struct{ *world }

// race lets a person act in the middle of a pass. It is not called between the last read and a
// delete, where Porch offers no precondition that could close the gap.
func (a faultyAPI) race() {
	a.letPorchWork()
	if !a.crashed && a.chance(5) {
		a.actAsPerson()
	}
}

func (a faultyAPI) wrote(name string) {
	a.writes++
	require.False(a, a.served.Spec.Suspend, "a suspended variant wrote to %s", name)
}

// deleted leaves out scratch drafts, whose renders have been counted.
func (a faultyAPI) deleted(name string) {
	if !strings.Contains(name, ".pkgvar-render-") {
		a.wrote(name)
	}
}

func (a faultyAPI) GetRevision(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error) {
	return answer(a.world, "get "+name, func() (*porchapi.PackageRevision, error) { return a.store.Get(ctx, namespace, name) })
}

func (a faultyAPI) ListRevisions(ctx context.Context, key porch.PackageKey) ([]porchapi.PackageRevision, error) {
	a.race()
	return answer(a.world, "list "+key.String(), func() ([]porchapi.PackageRevision, error) {
		revisions, err := a.store.List(ctx, filterOf(key))
		revisions = a.oldHead.among(revisions)
		if a.chance(8) {
			unreachable := pick(a.world, repositories...)
			a.note("  the list lacks %s", unreachable)
			revisions = slices.DeleteFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Spec.Repository == unreachable })
		}
		return revisions, err
	})
}

func (faultyAPI) WatchRevisions(context.Context, string) (watch.Interface, error) {
	return nil, errors.New("the test delivers events itself")
}

func (a faultyAPI) CreateRevision(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	a.race()
	return answer(a.world, "create "+revision.Spec.WorkspaceName, func() (*porchapi.PackageRevision, error) {
		// A clone by address is how the controller reads a branch.
		if clone := revision.Spec.Tasks[0].Clone; clone == nil || clone.Upstream.Git == nil {
			a.wrote(revision.Spec.WorkspaceName)
		}
		if a.chance(15) {
			a.store.LoseOwners(namespace, revision.Spec.Repository, 1)
			defer a.store.LoseOwners(namespace, revision.Spec.Repository, 0)
		}
		created, err := a.store.Create(ctx, revision)
		if owner := metav1.GetControllerOf(revision); plan.IsScratch(revision.Spec.PackageName) {
			// They take a revision with no variant for its controller as one whose variant is Ready.
			require.True(a, owner != nil && owner.Kind == v1alpha1.Kind && owner.Name != a.name, "Nephio's specializers would act on a scratch draft")
			require.True(a, plan.Anchored(revision), "the garbage collector would take the scratch draft's controller off")
		}
		if err == nil {
			require.False(a, publishable(created), "%s is publishable before it has the variant's changes", created.Name)
		}
		return created, err
	})
}

func (a faultyAPI) UpdateRevision(ctx context.Context, _, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return answer(a.world, "update "+wanted.Name+" "+string(wanted.Spec.Lifecycle), func() (*porchapi.PackageRevision, error) {
		a.wrote(wanted.Name)
		a.checkMayWrite(wanted.Name)
		return a.store.Update(ctx, wanted)
	})
}

func (a faultyAPI) ApproveRevision(ctx context.Context, _, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return answer(a.world, "approve "+wanted.Name, func() (*porchapi.PackageRevision, error) {
		a.wrote(wanted.Name)
		if _, err := a.store.Get(ctx, namespace, wanted.Name); err != nil {
			return nil, err
		}
		reverted := a.reverts(wanted)
		a.mayPublishHotfixFirst(wanted)
		a.mayLagBehind(wanted)
		published, err := a.store.Approve(ctx, wanted)
		if err == nil {
			require.True(a, publishable(published), "%s was published through its gates", published.Name)
			require.Empty(a, reverted, "%s reverts published work", published.Name)
			a.notePublished(published)
		}
		return published, err
	})
}

// mayPublishHotfixFirst does what Porch has no precondition against, so that the controller must repair it afterwards.
func (a faultyAPI) mayPublishHotfixFirst(proposal *porchapi.PackageRevision) {
	if _, latest := a.newest(targetOf(proposal)); latest != nil && !a.peopleLeft && a.chance(15) {
		hotfix := a.openDraft(latest)
		a.addKey(hotfix)
		a.publishHotfix(hotfix)
	}
}

func (a faultyAPI) DeleteRevision(ctx context.Context, namespace, name string) error {
	return a.perform("delete "+name, func() error {
		a.deleted(name)
		a.checkMayWrite(name)
		deleted, err := a.store.Delete(ctx, namespace, name)
		if err == nil {
			a.checkDeletion(deleted)
		}
		return err
	})
}

func (a faultyAPI) GetResources(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error) {
	a.race()
	return answer(a.world, "read "+name, func() (*porchapi.PackageRevisionResources, error) {
		if old := a.oldHead; old != nil && old.revision.Name == name {
			return old.resources.DeepCopy(), nil
		}
		return a.store.GetResources(ctx, namespace, name)
	})
}

func (a faultyAPI) UpdateResources(ctx context.Context, _, wanted *porchapi.PackageRevisionResources) (*porchapi.PackageRevisionResources, error) {
	a.race()
	return answer(a.world, "write "+wanted.Name, func() (*porchapi.PackageRevisionResources, error) {
		a.wrote(wanted.Name)
		a.checkMayWrite(wanted.Name)
		update := a.store.UpdateResources
		if a.migrated[wanted.Spec.Repository] {
			update = a.writeUnrendered
		}
		written, err := update(ctx, wanted)
		if err == nil {
			a.checkWhole(written.Spec.Resources)
		} else if stored, err := a.store.Get(ctx, namespace, wanted.Name); err == nil && publishable(stored) {
			a.checkPublishable(stored.Name)
		}
		return written, err
	})
}
