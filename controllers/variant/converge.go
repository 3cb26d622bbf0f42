package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// maxSteps is well above the longest path: withdraw, merge, write, settle, propose and publish, and
// all that again for a revision that was published just before ours.
const maxSteps = 20

// converge takes steps until the package carries the variant's changes, or must wait.
func (p *pass) converge(ctx context.Context) error {
	if err := p.checkRepositories(ctx); err != nil {
		return err
	}
	if !p.progress.scratch.inUse {
		if err := p.deleteLeftScratch(ctx); err != nil {
			return err
		}
	}
	if err := p.releaseFormerTargets(ctx); err != nil {
		return err
	}
	if err := p.observe(ctx); err != nil {
		return err
	}
	if err := p.awaitOpen(ctx); err != nil {
		return err
	}
	stored, err := p.checkRender(ctx)
	if err != nil {
		return err
	}
	p.sources = &sources{ctx: ctx, objects: p.Objects, namespace: p.variant.Namespace}
	p.upstream, p.upstreamIsCurrent = nil, false
	for range maxSteps {
		switch current := p.pkg.Current(); {
		case current == nil:
			stored, err = p.createFirst(ctx)
		case stored == nil || stored.Name != current.Name || stored.version != current.ResourceVersion:
			stored, err = p.readCurrent(ctx)
		}
		if err != nil {
			return err
		}
		if done, err := p.step(ctx, stored); done || err != nil {
			return err
		}
		// Publishing or discarding the draft leaves another revision current, which may need what a draft did not.
		if p.pkg.Open == nil {
			if err := p.claim(ctx); err != nil {
				return err
			}
		}
		if p.unclaimed {
			return fmt.Errorf("%s has yet to be claimed: %w", stored.Name, porch.ErrConflict)
		}
	}
	return fmt.Errorf("%s keeps changing; does a function edit the Kptfile?", p.pkg.Current().Name)
}

// step takes one step with the current revision, whose files are stored. After a write, stored is what Porch made of it.
func (p *pass) step(ctx context.Context, stored *contents) (done bool, err error) {
	wanted, err := p.derive(ctx, stored)
	if isUnwritable(err) {
		return false, p.gateAfter(ctx, stored, err)
	}
	if err != nil {
		return false, err
	}
	if wanted.Action == engine.Stay {
		if err := porch.ContentError(p.pkg.Current()); err != nil {
			return false, err
		}
		if err := p.unhold(ctx, stored); err != nil {
			return false, err
		}
	}
	open := p.pkg.Open
	facts := plan.Facts{
		Differs: wanted.Action != engine.Stay, Reverts: wanted.Interim || wanted.RolledBack, Needless: wanted.Action == engine.Revert,
		Policy: p.variant.Spec.ApprovalPolicy, MayPublish: p.AllowPublish,
	}
	if !facts.Differs && len(wanted.Conflicts) > 0 {
		return false, fmt.Errorf("%w in %s; review them, then set its condition %s to True: %s",
			errMergeConflict, open.Name, v1alpha1.MergeConflictGate, strings.Join(wanted.Conflicts, "; "))
	}
	next := plan.Next(p.pkg, facts)
	if next != plan.Rest && open != nil && open.Busy() {
		return false, waitFor(open, nothing)
	}
	switch next {
	case plan.WriteDraft:
		if wanted.Action == engine.Revert {
			return false, p.discardOpen(ctx)
		}
		return false, p.write(ctx, stored, wanted)
	case plan.OpenDraft:
		return false, p.openDraft(ctx, stored, wanted)
	case plan.Withdraw:
		return false, p.move(ctx, "withdrew", porchapi.Draft)
	case plan.AwaitReview:
		return false, fmt.Errorf("%w of %s; approve or reject it", errAwaitingReview, open.Name)
	case plan.Propose:
		return false, p.propose(ctx)
	case plan.Publish:
		return false, p.publish(ctx)
	case plan.RefusePublish:
		return false, fmt.Errorf("%w; start it with --allow-publish, or publish %s by hand", errPublishNotAllowed, open.Name)
	}
	return true, nil
}

func (p *pass) checkRepositories(ctx context.Context) error {
	spec := p.variant.Spec
	if spec.Upstream == nil || spec.Downstream == nil {
		return nil
	}
	for _, name := range []string{spec.Downstream.Repo, spec.Upstream.Repo} {
		repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, name)
		if err != nil {
			return err
		}
		if repository == nil {
			return fmt.Errorf("%w: waiting for the Repository %q in namespace %s", porch.ErrNoRepository, name, p.variant.Namespace)
		}
	}
	return nil
}

// observe reads the downstream package's revisions live, and makes them the variant's.
func (p *pass) observe(ctx context.Context) error {
	target := p.target()
	expected := slices.Concat(plan.Remembered(p.status.Released, target), plan.Remembered(p.status.Owned, target))
	revisions, err := p.currentRevisions(ctx, expected)
	if err != nil {
		return err
	}
	if err := p.awaitNumbers(ctx, revisions); err != nil {
		return err
	}
	p.setRevisions(revisions)
	if len(revisions)+len(expected) == 0 && !p.distrustCaches {
		return nil
	}
	if err := p.discardHalfMade(ctx); err != nil {
		return err
	}
	return p.claim(ctx)
}

// currentRevisions lists the package, unless the cache will do.
func (p *pass) currentRevisions(ctx context.Context, expected []string) ([]porchapi.PackageRevision, error) {
	target := p.target()
	cached, err := p.cached(&target)
	trusted := err == nil && !p.distrustCaches
	repository, _ := p.Cluster.Repository(ctx, p.variant.Namespace, target.Repo)
	uncached := func(name string) bool {
		return !slices.ContainsFunc(cached, func(r porchapi.PackageRevision) bool { return r.Name == name && r.Status.Async != nil })
	}
	switch {
	case len(cached)+len(expected) > 0:
		// v1alpha2 has a watch that misses nothing, and preconditions.
		if trusted && p.resumed && repository.OnV1Alpha2() && len(expected) > 0 && !slices.ContainsFunc(expected, uncached) {
			return cached, nil
		}
	case trusted && (repository.OnV1Alpha2() || !strings.Contains(target.Package, "/")):
		// The first create confirms an empty cache for free, except on v1alpha1 if the path has a slash.
		return nil, nil
	default:
		if err := p.probe(ctx, target, plan.Package{}); err != nil && !errors.Is(err, porch.ErrConflict) {
			return nil, err
		}
	}
	return p.refresh(ctx, target, expected...)
}

// probe asks for the next draft by name. That fails if the repository is unreachable, as a list does not,
// and finds a draft whose create was never recorded.
func (p *pass) probe(ctx context.Context, target v1alpha1.Downstream, pkg plan.Package) error {
	name := plan.RevisionName(target.Repo, target.Package, pkg.NextWorkspace(0))
	_, err := p.Porch.Get(ctx, p.variant.Namespace, name)
	switch {
	case err == nil:
		return fmt.Errorf("%s has appeared: %w", name, porch.ErrConflict)
	case errors.Is(err, porch.ErrNotFound):
		return nil
	}
	return err
}

func (p *pass) claim(ctx context.Context) error {
	p.unclaimed = false
	changes, err := plan.Claim(p.withStatus(), p.revisions)
	if err != nil {
		p.setRevisions(nil)
		return err
	}
	if len(changes) > 0 {
		names := slices.Clone(p.pkg.Owned)
		for _, change := range changes {
			names = append(names, change.Read.Name)
			p.status.Adopted = p.status.Adopted || plan.Adopts(change)
		}
		if err := p.requireRecorded(names...); err != nil {
			return err
		}
	}
	for _, change := range changes {
		claimed, err := p.apply(ctx, change)
		// v1alpha1 renders a draft on every update, so one whose stored files fail must get new ones first.
		if errors.Is(err, porch.ErrRender) && change.Read.Spec.Lifecycle == porchapi.Draft {
			claimed, err, p.unclaimed = change.Wanted, nil, true
		}
		if err != nil {
			return err
		}
		p.updateRevision(claimed.Name, claimed)
	}
	if !p.unclaimed {
		p.recordClaim()
	}
	return nil
}

// withStatus is the variant with what this pass has learnt so far.
func (p *pass) withStatus() *v1alpha1.PackageVariant {
	variant := *p.variant
	variant.Status = *p.status
	return &variant
}

// discardHalfMade deletes drafts with no files at all. Porch refuses that while their create still runs.
func (p *pass) discardHalfMade(ctx context.Context) error {
	for _, r := range p.revisions {
		if !plan.MayBeHalfMade(&r) || (len(r.OwnerReferences) > 0 && !plan.OwnedBy(&r, p.variant.UID)) {
			continue
		}
		resources, err := p.Porch.Read(ctx, r.Namespace, r.Name)
		if err != nil {
			return err
		}
		if len(resources.Spec.Resources) == 0 {
			if _, err := p.apply(ctx, plan.Change{Verb: "deleted the half-made", Read: &r}); err != nil {
				return err
			}
			p.updateRevision(r.Name, nil)
		}
	}
	return nil
}
