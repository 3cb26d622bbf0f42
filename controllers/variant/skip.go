package variant

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const syncPoll = 2 * time.Second

// glance is what the caches showed of a variant's world before a pass. Taking it sends no request.
type glance struct {
	// repositories are those of the downstream and the upstream. One that is not registered is nil.
	repositories []*porchapi.Repository
	revisions    []porchapi.PackageRevision
	// inputs is the inputsDigest, and obstacles one of whatever else can end a failure.
	inputs, obstacles string
	inCycle           bool
	nephioWarning     string
}

func (p *pass) glance(ctx context.Context) (glance, error) {
	g := glance{revisions: p.knownRevisions()}
	var discovering []bool
	for _, name := range p.repositoryNames() {
		repository, err := p.Store.Repository(ctx, p.variant.Namespace, name)
		if err != nil {
			return g, err
		}
		g.repositories, discovering = append(g.repositories, repository), append(discovering, porch.Discovering(repository))
	}
	if len(g.repositories) > 0 {
		g.nephioWarning = plan.NephioWarning(p.variant, g.repositories[0])
	}
	cycle := p.checkCycle(ctx)
	if g.inCycle = errors.Is(cycle, errUpstreamCycle); cycle != nil && !g.inCycle {
		return g, cycle
	}
	var upstream porch.Upstream
	if p.variant.Spec.Upstream != nil && !engine.FoundAsIs(p.variant.Spec, p.status) {
		upstream = p.Store.KnownUpstream(p.variant)
	}
	g.inputs = p.inputsDigest(g.repositories, upstream, p.sourceVersions(ctx))
	g.obstacles = fmt.Sprint(p.variant.Generation, p.variant.DeletionTimestamp != nil, p.hasFinalizer(), p.Store.Cache.Synced(p.variant.Namespace), cycle, discovering)
	return g, nil
}

func (p *pass) knownRevisions() []porchapi.PackageRevision {
	if p.variant.Spec.Downstream == nil {
		return nil
	}
	return p.Store.Cache.Known(p.key(p.target()))
}

// skip decides whether a pass would find nothing new.
func (p *pass) skip(now glance) (reconcile.Result, bool) {
	p.memory.warnedOfCRDs = false
	p.memory.count(stateOf(p.status))
	deleting := p.variant.DeletionTimestamp != nil
	if deleting && (!p.hasFinalizer() || p.memory.finalized == p.variant.UID) {
		return reconcile.Result{}, true
	}
	unchanged := p.status.ObservedGeneration == p.variant.Generation && !p.recheckRequested() && !deleting && p.hasFinalizer()
	if unchanged && p.variant.Spec.Downstream != nil && !p.Store.Cache.Synced(p.variant.Namespace) {
		// An outage of Porch at start-up is no reason to mark an idle fleet as failing.
		return reconcile.Result{RequeueAfter: syncPoll}, true
	}
	checked := digest(now.inputs, p.revisionsDigest(now.revisions, p.affectsVariant))
	if unchanged && p.status.Checked == checked && !now.inCycle && len(p.formerTargets())+len(p.Store.LeftScratch(p.variant)) == 0 && !p.stalledBeforeStart() {
		return reconcile.Result{}, true
	}
	if remaining := time.Until(p.memory.retryAt); remaining > 0 && p.failureDigest(now) == p.memory.failedOn {
		return reconcile.Result{RequeueAfter: remaining}, true
	}
	return reconcile.Result{}, false
}

// failureDigest identifies what a pass failed on. It is repeated early only if that changes.
func (p *pass) failureDigest(seen glance) string {
	return digest(seen.inputs, seen.obstacles, p.revisionsDigest(seen.revisions, func(r *porchapi.PackageRevision) bool { return r.Name != p.memory.failedDraft }))
}

// stalledBeforeStart reports whether the variant's stall is the verdict of another process. This one
// may be a version that has the cause fixed.
func (p *pass) stalledBeforeStart() bool {
	return !p.memory.reported && meta.IsStatusConditionTrue(p.status.Conditions, v1alpha1.ConditionStalled)
}

// sourceVersions gives a source that cannot be read its error for a version, so that its recovery is a change.
func (p *pass) sourceVersions(ctx context.Context) []string {
	versions := make([]string, len(p.status.Sources))
	for i, ref := range p.status.Sources {
		var err error
		if versions[i], err = p.objects().Version(ctx, p.variant.Namespace, ref); err != nil {
			versions[i] = err.Error()
		}
	}
	return versions
}

// inputsDigest covers all that decides the wanted files, apart from the package itself, and what is newer upstream.
func (p *pass) inputsDigest(repositories []*porchapi.Repository, upstream porch.Upstream, sourceVersions []string) string {
	spec, _ := json.Marshal(p.variant.Spec) // its types cannot fail to encode
	parts := []string{
		string(spec),
		p.variant.Annotations[v1alpha1.RequestedAtAnnotation],
		strconv.FormatBool(p.AllowPublish && p.variant.Spec.ApprovalPolicy == v1alpha1.ApprovalPublish),
	}
	if resumed := p.variant.Annotations[v1alpha1.ResumeAnnotation]; resumed != "" {
		parts = append(parts, resumed)
	}
	if p.variant.Spec.Release != nil {
		parts = append(parts, string(p.set()))
	}
	for _, repository := range repositories {
		parts = append(parts, porch.Served(repository))
	}
	if resolved := upstream.Revision; resolved != nil && len(repositories) > 0 {
		named := *p.variant.Spec.Upstream
		parts = append(parts, resolved.Name, resolved.Commit(), origin.PathIn(repositories[1], named.Package), origin.NewerTag(named, upstream.Among))
		if head := origin.HeadToWatch(named, upstream.Among); head != nil {
			parts = append(parts, head.Commit())
		}
	}
	return digest(append(parts, sourceVersions...)...)
}

// affectsVariant leaves out what the variant ignores: other people's drafts.
func (p *pass) affectsVariant(r *porchapi.PackageRevision) bool {
	return plan.IsPublished(r) || len(r.OwnerReferences) > 0 || plan.Creator(r) == p.variant.UID
}

// revisionsDigest names more than the resourceVersion, which Porch keeps through changes of lifecycle and metadata.
func (p *pass) revisionsDigest(revisions []porchapi.PackageRevision, include func(*porchapi.PackageRevision) bool) string {
	var parts []string
	for i := range revisions {
		r := &revisions[i]
		if !include(r) {
			continue
		}
		var owner metav1.OwnerReference
		if controller := metav1.GetControllerOfNoCopy(r); controller != nil {
			owner = *controller
		}
		parts = append(parts, fmt.Sprintln(r.Name, r.ResourceVersion, r.Spec.Lifecycle, owner.UID, r.DeletionTimestamp != nil,
			plan.Anchored(r), plan.LacksMetadata(p.variant, r), plan.ApprovedByMachine(r)))
	}
	slices.Sort(parts)
	return digest(parts...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
