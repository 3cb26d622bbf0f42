package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
	"github.com/pkgvar/pkgvar/pkg/upgrade"
)

// maxWorkspaceSkips bounds the search for a workspace that no package with the same last path segment has.
const maxWorkspaceSkips = 100

// clone creates the package's first draft. It rehearses the changes first, so that a mistake
// creates nothing and a package that needs none is not rewritten.
func (p *pass) clone(ctx context.Context) error {
	if err := p.resolveUpstream(ctx, true); err != nil {
		return err
	}
	if err := p.requireRecorded(); err != nil {
		return err
	}
	files, err := p.filesOf(ctx, p.upstream)
	if err != nil {
		return err
	}
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.target().Repo)
	if err != nil {
		return err
	}
	parsed, err := parseKptfile(files)
	if err != nil {
		return invalidPackage(fmt.Errorf("%s: %w", p.upstream.Name, err))
	}
	changed, err := p.rehearseClone(files, repository != nil && repository.Spec.Deployment)
	if err != nil {
		return invalidPackage(err)
	}
	if err := porch.CheckWritable(files); changed && err != nil {
		return err
	}
	err = p.create(ctx, p.upstream, parsed, changed)
	if errors.Is(err, porch.ErrPackageInTheWay) && !p.distrustCaches {
		return fmt.Errorf("%w: %s", porch.ErrConflict, err.Error())
	}
	return err
}

func (p *pass) rehearseClone(upstream krm.Files, deployment bool) (changed bool, err error) {
	if p.onlyAddsFunctions(upstream) {
		return true, nil
	}
	// Most variants plainly change the upstream, and imitating the clone would cost more than all else.
	if mutated, err := mutate.ApplyToParsed(upstream, p.variant, p.sources); err == nil && len(mutated.Changes) > 0 {
		return true, nil
	}
	cloned, err := upgrade.Clone(upstream, upgrade.CloneOptions{Package: p.target().Package, Lock: plan.SelfLock(p.upstream), Deployment: deployment})
	if err != nil {
		return false, err
	}
	restored, changes, err := mutate.RestoreContext(cloned, upstream)
	if err != nil {
		return false, err
	}
	mutated, err := mutate.Apply(restored, p.variant, p.sources)
	return len(changes)+len(mutated.Changes) > 0, err
}

// onlyAddsFunctions reports whether the variant surely changes the upstream, and refers to nothing that could be missing.
func (p *pass) onlyAddsFunctions(upstream krm.Files) bool {
	spec := p.variant.Spec
	if spec.Pipeline == nil || len(spec.Injectors)+len(spec.Resources)+len(spec.NamespaceLabels) > 0 {
		return false
	}
	functions := slices.Concat(spec.Pipeline.Mutators, spec.Pipeline.Validators)
	return len(functions) > 0 && !slices.ContainsFunc(functions, func(f v1alpha1.Function) bool { return f.ConfigPath != "" }) &&
		!strings.Contains(upstream[krm.KptfileName], "."+p.variant.Name+".")
}

// edit opens a draft from the highest published revision.
func (p *pass) edit(ctx context.Context, stored *contents, wanted *draft) error {
	if err := porch.CheckWritable(wanted.files); err != nil {
		return err
	}
	return p.create(ctx, p.pkg.Current(), stored.kptfile, true)
}

func (p *pass) create(ctx context.Context, source *porchapi.PackageRevision, sourceKptfile *kptfile.Kptfile, pending bool) error {
	if err := p.requireRecorded(p.pkg.Owned...); err != nil {
		return err
	}
	target := p.target()
	for skip := range maxWorkspaceSkips {
		request := plan.NewDraft(p.variant, p.pkg.NextWorkspace(skip), source, sourceKptfile.Gates, pending)
		name := plan.RevisionName(target.Repo, target.Package, request.Spec.WorkspaceName)
		// Recorded first, because the draft may exist even if the create seems to fail.
		remember(&p.status.Owned, target, append([]string{name}, p.pkg.Owned...))
		created, err := p.Porch.Create(ctx, request)
		if err == nil {
			p.did("created %s from %s", name, source.Name)
			p.updateRevision(name, created)
			p.rendered = created.ResourceVersion
			if !plan.OwnedBy(created, p.variant.UID) {
				return fmt.Errorf("%s lost its owner: %w", name, porch.ErrConflict)
			}
			return nil
		}
		p.memory.attempted = name
		if !errors.Is(err, porch.ErrWorkspaceTaken) {
			return err
		}
		if _, err := p.Porch.Get(ctx, p.variant.Namespace, name); !errors.Is(err, porch.ErrNotFound) {
			return errors.Join(err, fmt.Errorf("%s exists already: %w", name, porch.ErrConflict))
		}
	}
	return fmt.Errorf("%w: Porch refuses every workspace name for %s", porch.ErrPackageInTheWay, p.key(target))
}
