package faults

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/watch"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func filterOf(key porch.PackageKey) porchdouble.Filter {
	return porchdouble.Filter{Namespace: key.Namespace, Repository: key.Repo, Package: key.Package}
}

func (a faultyAPI) GetObject(ctx context.Context, namespace, name string) (*porchapi.RevisionObject, error) {
	a.letPorchWork()
	return answer(a.world, "get object "+name, func() (*porchapi.RevisionObject, error) { return a.store.GetObject(ctx, namespace, name) })
}

func (a faultyAPI) ListObjects(_ context.Context, key porch.PackageKey) ([]porchapi.RevisionObject, error) {
	a.race()
	return answer(a.world, "list objects "+key.String(), func() ([]porchapi.RevisionObject, error) { return a.store.ListObjects(filterOf(key)), nil })
}

func (faultyAPI) WatchObjects(context.Context, string) (watch.Interface, error) {
	return nil, errors.New("the test delivers events itself")
}

func (a faultyAPI) CreateObject(ctx context.Context, object *porchapi.RevisionObject) (*porchapi.RevisionObject, error) {
	a.race()
	return answer(a.world, "create object "+object.Name, func() (*porchapi.RevisionObject, error) {
		// A clone by address is how the controller reads a branch.
		if source := object.Spec.Source; source == nil || source.CloneFrom == nil {
			a.wrote(object.Name)
		}
		// A new draft is empty, and a patch can publish it whatever its gates.
		isReady := a.variant != nil && a.variant.UID == a.served.UID && meta.IsStatusConditionTrue(a.variant.Status.Conditions, v1alpha1.ConditionReady)
		require.False(a, isReady && object.Spec.Source != nil && !plan.IsScratch(object.Spec.PackageName), "%s is opened while the variant is Ready", object.Name)
		_, overwrites := a.store.GetResources(ctx, namespace, object.Name)
		created, err := a.store.CreateObject(ctx, object)
		require.False(a, err == nil && overwrites == nil && object.Spec.Source != nil, "%s is made over a revision that exists", object.Name)
		return created, err
	})
}

func (a faultyAPI) PatchObject(ctx context.Context, namespace, name string, patch []byte) (*porchapi.RevisionObject, error) {
	publishes := strings.Contains(string(patch), `"path":"/spec/lifecycle","value":"Proposed"`) && strings.Contains(string(patch), `"value":"Published"`)
	if !publishes {
		a.race()
	}
	return answer(a.world, "patch "+name+" "+string(patch), func() (*porchapi.RevisionObject, error) {
		a.wrote(name)
		a.checkMayWrite(name)
		before, err := a.people.Get(ctx, namespace, name)
		var reverted []edit
		if publishes && err == nil {
			reverted = a.reverts(before)
			a.mayPublishHotfixFirst(before)
		}
		patched, err := a.store.PatchObject(ctx, namespace, name, patch)
		if publishes && err == nil {
			require.True(a, publishable(before), "%s was published through its gates", name)
			require.Empty(a, reverted, "%s reverts published work", name)
			a.checkPublishable(name)
			a.notePublished(before)
		}
		a.checkDrafts()
		return patched, err
	})
}

func (a faultyAPI) DeleteObject(ctx context.Context, namespace, name, resourceVersion string) error {
	a.race()
	return a.perform("delete object "+name, func() error {
		a.deleted(name)
		a.checkMayWrite(name)
		deleted, _ := a.people.Get(ctx, namespace, name)
		err := a.store.DeleteObject(ctx, namespace, name, resourceVersion)
		if err == nil && deleted != nil {
			a.checkDeletion(deleted)
		}
		return err
	})
}

// writeUnrendered is a write of files on v1alpha2, which Porch may overwrite or never render.
func (a faultyAPI) writeUnrendered(ctx context.Context, wanted *porchapi.PackageRevisionResources) (*porchapi.PackageRevisionResources, error) {
	repo := wanted.Spec.Repository
	// A write that is overwritten twice running cannot be told from one that the pipeline undoes.
	if a.overwrote = !a.overwrote && a.chance(10); a.overwrote {
		a.note("  Porch will overwrite the write")
		a.store.OverwriteWrites(namespace, repo, 1)
	} else if a.chance(8) {
		a.note("  the render request is lost")
		a.store.LoseRenderRequests(namespace, repo, 1)
	}
	written, err := a.store.UpdateResources(ctx, wanted)
	a.store.OverwriteWrites(namespace, repo, 0)
	a.store.LoseRenderRequests(namespace, repo, 0)
	if err == nil {
		a.unrendered[wanted.Name] = written.ResourceVersion
		a.checkDrafts()
	}
	return written, err
}

// letPorchWork has Porch's controller do some of its work, in any order, and reports whether it had any.
func (w *world) letPorchWork() (worked bool) {
	for w.version > porchdouble.V157 && !w.chance(25) && w.store.Step(w.random.IntN) {
		worked = true
		w.checkDrafts()
	}
	return worked
}

// checkDrafts fails if a draft that the controller has made or written passes its gates half-done.
func (w *world) checkDrafts() {
	for _, o := range w.store.ListObjects(porchdouble.Filter{}) {
		gated := &porchapi.PackageRevision{Spec: porchapi.RevisionSpec{ReadinessGates: o.Spec.ReadinessGates}, Status: porchapi.RevisionStatus{Conditions: o.Status.PackageConditions}}
		ours := o.Annotations[v1alpha1.MarkerAnnotation] != "" || o.Annotations[v1alpha1.WritingAnnotation] != ""
		// The first render of a clone replaces its gates, so nothing can gate a scratch draft that is one.
		if plan.IsScratch(o.Spec.PackageName) && o.Spec.Source != nil && o.Spec.Source.CloneFrom != nil && o.Annotations[porchapi.RenderRequestAnnotation] == "" {
			continue
		}
		if ours && w.migrated[o.Spec.Repository] && !w.unregistered && o.Spec.Lifecycle == porchapi.Draft && o.DeletionTimestamp == nil && publishable(gated) {
			w.checkPublishable(o.Name)
		}
	}
}

func (w *world) checkPublishable(name string) {
	stored, err := w.store.GetResources(w.Context(), namespace, name)
	require.NoError(w, err)
	files := stored.Spec.Resources
	require.NotEqual(w, w.unrendered[name], stored.ResourceVersion, "%s passes its gates before its render", name)
	require.NotContains(w, files[krm.KptfileName], "image: "+brokenImage, "%s passes its gates though its render failed", name)
	require.Contains(w, files, "app.yaml", "%s passes its gates before it is written", name)
	require.NotContains(w, w.checkWhole(files).Gates, v1alpha1.PendingGate)
}

// registry tells a client which API each repository is on.
type registry struct{ *world }

func (r registry) Repository(_ context.Context, _, name string) (*porchapi.Repository, error) {
	if r.unregistered {
		return nil, nil
	}
	return r.repository(name), nil
}

func (r registry) Repositories(context.Context, string) (all []porchapi.Repository, _ error) {
	for _, name := range repositories {
		if !r.unregistered {
			all = append(all, *r.repository(name))
		}
	}
	return all, nil
}

// migrate moves a repository to the other API, once. Its objects appear with a later sync.
func (w *world) migrate() {
	if len(w.toMigrate) == 0 {
		return
	}
	name := w.toMigrate[0]
	w.store.Settle()
	// The gate that holds a draft on v1alpha2 is not in its Kptfile, so docs/migrating.md has people wait before they go back.
	if slices.ContainsFunc(w.store.ListObjects(porchdouble.Filter{Repository: name}), func(o porchapi.RevisionObject) bool {
		return o.Annotations[v1alpha1.WritingAnnotation] != ""
	}) {
		return
	}
	w.toMigrate, w.migrated[name], w.oldHead = w.toMigrate[1:], !w.migrated[name], nil
	w.note("%s migrates; on v1alpha2: %t", name, w.migrated[name])
	w.store.AddRepository(w.repository(name))
}

func (w *world) sync() {
	w.note("Porch syncs")
	for _, name := range repositories {
		w.store.Sync(namespace, name)
	}
}

// plainAPI is Porch as people and the checks see it, with no faults.
type plainAPI struct{ *porchdouble.Store }

func (a plainAPI) GetRevision(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error) {
	return a.Get(ctx, namespace, name)
}

func (a plainAPI) ListRevisions(ctx context.Context, key porch.PackageKey) ([]porchapi.PackageRevision, error) {
	return a.List(ctx, filterOf(key))
}

func (a plainAPI) ListObjects(_ context.Context, key porch.PackageKey) ([]porchapi.RevisionObject, error) {
	return a.Store.ListObjects(filterOf(key)), nil
}

func (plainAPI) WatchRevisions(context.Context, string) (watch.Interface, error) {
	return nil, errors.ErrUnsupported
}

func (plainAPI) WatchObjects(context.Context, string) (watch.Interface, error) {
	return nil, errors.ErrUnsupported
}

func (a plainAPI) CreateRevision(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return a.Create(ctx, revision)
}

func (a plainAPI) UpdateRevision(ctx context.Context, _, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return a.Update(ctx, wanted)
}

func (a plainAPI) ApproveRevision(ctx context.Context, _, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return a.Approve(ctx, wanted)
}

func (a plainAPI) DeleteRevision(ctx context.Context, namespace, name string) error {
	_, err := a.Delete(ctx, namespace, name)
	return err
}

func (a plainAPI) UpdateResources(ctx context.Context, _, wanted *porchapi.PackageRevisionResources) (*porchapi.PackageRevisionResources, error) {
	return a.Store.UpdateResources(ctx, wanted)
}
