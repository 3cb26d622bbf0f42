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
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const syncPoll = 2 * time.Second

// skip decides from the caches alone, with no request, whether a pass would find nothing new.
func (p *pass) skip(ctx context.Context) (reconcile.Result, bool) {
	p.memory.warnedOfCRDs = false
	p.memory.count(stateOf(p.status))
	deleting := p.variant.DeletionTimestamp != nil
	if deleting && (!p.hasFinalizer() || p.memory.finalized == p.variant.UID) {
		return reconcile.Result{}, true
	}
	unchanged := p.status.ObservedGeneration == p.variant.Generation && !p.forced && !deleting && p.hasFinalizer()

	downstream, err := p.cached(p.variant.Spec.Downstream)
	if errors.Is(err, porch.ErrNotSynced) && unchanged {
		// An outage of Porch at start-up is no reason to mark an idle fleet as failing.
		return reconcile.Result{RequeueAfter: syncPoll}, true
	}
	if p.progress.wait != nil {
		remaining := p.stillWaiting(ctx)
		if remaining == 0 {
			p.digestCaches(ctx)
		}
		return reconcile.Result{RequeueAfter: remaining}, remaining > 0
	}
	checked := digest(p.inputsDigest(ctx, p.cachedUpstream(), p.sourceVersions(ctx)), p.revisionsDigest(downstream, p.affectsVariant))
	if unchanged && p.status.Checked == checked && p.checkCycle(ctx) == nil && len(p.formerTargets())+len(p.leftScratch()) == 0 && !p.stalledBeforeStart() {
		return reconcile.Result{}, true
	}

	p.digestCaches(ctx)
	if remaining := time.Until(p.memory.retryAt); p.seen == p.memory.failedOn && remaining > 0 {
		return reconcile.Result{RequeueAfter: remaining}, true
	}
	return reconcile.Result{}, false
}

// digestCaches digests what the caches show. A failed pass is repeated early only if that changes.
func (p *pass) digestCaches(ctx context.Context) {
	downstream, err := p.cached(p.variant.Spec.Downstream)
	notAttempted := func(r *porchapi.PackageRevision) bool { return r.Name != p.memory.attempted }
	p.seen = digest(p.inputsDigest(ctx, p.cachedUpstream(), p.sourceVersions(ctx)), p.revisionsDigest(downstream, notAttempted),
		fmt.Sprint(versionOf(p.variant), p.hasFinalizer(), err, p.checkCycle(ctx), p.syncing(ctx)))
}

// repositoriesOfSpec returns those of the downstream and the upstream that are registered.
func (p *pass) repositoriesOfSpec(ctx context.Context) (repositories []*porchapi.Repository) {
	if spec := p.variant.Spec; spec.Upstream != nil && spec.Downstream != nil {
		for _, name := range []string{spec.Downstream.Repo, spec.Upstream.Repo} {
			if repository, _ := p.Cluster.Repository(ctx, p.variant.Namespace, name); repository != nil {
				repositories = append(repositories, repository)
			}
		}
	}
	return repositories
}

// syncing reports whether Porch may be making objects that the variant waits for.
func (p *pass) syncing(ctx context.Context) bool {
	return slices.ContainsFunc(p.repositoriesOfSpec(ctx), func(r *porchapi.Repository) bool { return r.OnV1Alpha2() && r.Syncing() })
}

// stalledBeforeStart reports whether the variant's stall is the verdict of another process. This one
// may be a version that has the cause fixed.
func (p *pass) stalledBeforeStart() bool {
	return !p.memory.reported && meta.IsStatusConditionTrue(p.status.Conditions, v1alpha1.ConditionStalled)
}

func (p *pass) cached(target *v1alpha1.Downstream) ([]porchapi.PackageRevision, error) {
	if target == nil {
		return nil, nil
	}
	return p.Revisions.Package(p.variant.Namespace, target.Repo, target.Package)
}

// cachedUpstream returns nil when there is none, which no complete check's digest has, unless it needs none.
func (p *pass) cachedUpstream() *porchapi.PackageRevision {
	upstream := p.variant.Spec.Upstream
	if upstream == nil || engine.FoundAsIs(p.variant.Spec, p.status) {
		return nil
	}
	revisions, err := p.Revisions.Package(p.variant.Namespace, upstream.Repo, upstream.Package)
	if err != nil {
		return nil
	}
	resolved, err := plan.ResolveUpstream(*upstream, revisions)
	if err != nil {
		return nil
	}
	return resolved
}

func (p *pass) sourceVersions(ctx context.Context) []string {
	versions := make([]string, len(p.status.Sources))
	for i, ref := range p.status.Sources {
		var err error
		if versions[i], err = p.Objects.Version(ctx, p.variant.Namespace, ref); err != nil {
			versions[i] = err.Error()
		}
	}
	return versions
}

// inputsDigest covers all that decides the wanted files, apart from the package itself.
func (p *pass) inputsDigest(ctx context.Context, upstream *porchapi.PackageRevision, sourceVersions []string) string {
	spec, _ := json.Marshal(p.variant.Spec) // its types cannot fail to encode
	parts := []string{
		string(spec),
		p.variant.Annotations[v1alpha1.RequestedAtAnnotation],
		strconv.FormatBool(p.AllowPublish && p.variant.Spec.ApprovalPolicy == v1alpha1.ApprovalPublish),
		fmt.Sprint(p.checkRepositories(ctx)),
	}
	for _, repository := range p.repositoriesOfSpec(ctx) {
		if repository.OnV1Alpha2() {
			parts = append(parts, repository.Name)
		}
	}
	if upstream != nil {
		parts = append(append(parts, upstream.Name, upstream.Commit()), p.upstreamNews(ctx)...)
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
