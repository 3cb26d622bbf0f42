package variant

import (
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// pass is the data that the phases of one reconciliation share.
type pass struct {
	*Reconciler
	variant *v1alpha1.PackageVariant
	// status is the status to report; variant.Status stays as it was read.
	status *v1alpha1.PackageVariantStatus
	// stored is the status as it was read, or as the pass has written it since.
	stored *v1alpha1.PackageVariantStatus
	memory *memory
	reader porch.Reader

	downstream
	// inputs is nil until the pass has observed the package.
	inputs *inputs
	journal
}

// downstream is the package as the pass last saw it.
type downstream struct {
	revisions []porchapi.PackageRevision
	pkg       plan.Package
	// current is pkg.Current() with its files, or nil until they are read.
	current *porch.Contents
}

// inputs are what the package is derived from, each read when the engine first asks for it.
type inputs struct {
	upstreams *upstreams
	sources   *sources
}

// journal is what the pass has to tell.
type journal struct {
	started time.Time
	actions []action
	// finding is the engine's last word on the package, or nil.
	finding *engine.Step
	// notice is what a person should know of the pass's changes to the files. It is nil if it made none.
	notice []string
}

// action is something that the pass did. Its details can quote a package's contents, and stay out of the log.
type action struct{ summary, details string }

func (r *Reconciler) newPass(variant *v1alpha1.PackageVariant) *pass {
	p := &pass{
		Reconciler: r, variant: variant, status: variant.Status.DeepCopy(), stored: &variant.Status, memory: r.memories.of(client.ObjectKeyFromObject(variant)),
		reader: r.Store.Cached(), journal: journal{started: time.Now()},
	}
	if p.recheckRequested() || p.memory.failures > 0 {
		p.reader = r.Store.Live()
	}
	return p
}

func (p *pass) recheckRequested() bool {
	return p.variant.Annotations[v1alpha1.RequestedAtAnnotation] != p.variant.Status.LastHandledReconcileAt
}

func (p *pass) hasFinalizer() bool {
	return slices.Contains(p.variant.Finalizers, v1alpha1.Finalizer)
}

// withStatus is the variant with what this pass has learnt so far.
func (p *pass) withStatus() *v1alpha1.PackageVariant {
	variant := *p.variant
	variant.Status = *p.status
	return &variant
}

func (p *pass) key(target v1alpha1.Downstream) porch.PackageKey {
	return porch.PackageKey{Namespace: p.variant.Namespace, Repo: target.Repo, Package: target.Package}
}

func (p *pass) target() v1alpha1.Downstream {
	return *p.variant.Spec.Downstream
}

func (j *journal) did(format string, args ...any) {
	j.actions = append(j.actions, action{summary: fmt.Sprintf(format, args...)})
}

// setRevision puts Porch's answer to a write into the pass's picture of the package. Nil removes the revision.
func (p *pass) setRevision(name string, revision *porchapi.PackageRevision) {
	revisions := slices.DeleteFunc(slices.Clone(p.revisions), func(r porchapi.PackageRevision) bool { return r.Name == name })
	if revision != nil {
		revisions = append(revisions, *revision)
	}
	p.setRevisions(revisions)
}

// setRevisions keeps the current files only if they are still those of the current revision.
func (p *pass) setRevisions(revisions []porchapi.PackageRevision) {
	read := p.current
	p.downstream = downstream{revisions: revisions, pkg: plan.Survey(p.variant, revisions)}
	if now := p.pkg.Current(); read != nil && now != nil && now.Name == read.Revision.Name && now.ResourceVersion == read.Revision.ResourceVersion {
		read.Revision, p.current = now, read
	}
}

// setCurrent takes what the store has read or written.
func (p *pass) setCurrent(current *porch.Contents) {
	p.current = current
	p.setRevision(current.Revision.Name, current.Revision)
}
