package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// ExplainInPorch answers for a package in a namespace, by reads alone. Unless the target names a
// workspace, that is for the highest published revision, which is what a site runs, or else for the draft.
func ExplainInPorch(ctx context.Context, config *rest.Config, namespace string, q Inquiry) (*engine.Explanation, error) {
	server, err := connect(ctx, config, manifests.Read(nil, nil))
	if err != nil {
		return nil, err
	}
	if server.namespaces[namespace], err = server.list(ctx, namespace); err != nil {
		return nil, fmt.Errorf("read the namespace %s: %w", namespace, err)
	}
	p := &porchStore{apiServer: server}
	path, workspace, _ := strings.Cut(q.Target, "@")
	at := packageRef{Namespace: namespace}
	at.Repo, at.Package, _ = strings.Cut(path, "/")
	all := p.namespaces[namespace].revisions
	// Porch lists nothing of a repository that it cannot reach.
	if p.namespaces[namespace].repositories[at.Repo] != nil {
		if _, err := p.repository(ctx, at); err != nil {
			return nil, err
		}
	}
	var there []string
	if len(all[at]) == 0 {
		for other := range all {
			there = append(there, other.String())
		}
		return nil, q.missing("package", there)
	}
	pkg := plan.Survey(cmp.Or(p.variantOf(at), &v1alpha1.PackageVariant{}), all[at])
	revision := cmp.Or(pkg.Latest, pkg.Head, pkg.Open)
	if revision == nil && len(all[at]) == 1 {
		revision = &all[at][0]
	}
	if workspace != "" {
		revision = nil
	}
	for _, r := range all[at] {
		if there = append(there, path+"@"+r.Spec.WorkspaceName); r.Spec.WorkspaceName == workspace {
			revision = &r
		}
	}
	if revision == nil {
		return nil, q.missing("revision", there)
	}
	link, err := p.link(ctx, revision)
	if err != nil {
		return nil, err
	}
	e, err := q.answer(ctx, link)
	if err != nil {
		return nil, err
	}
	own := &e.Layers[len(e.Layers)-1]
	own.Ref, own.Commit = revision.Spec.WorkspaceName, revision.Commit()
	if workspace == "" && pkg.Open != nil && pkg.Open != revision {
		e.Notes = append(e.Notes, fmt.Sprintf("this is the published revision; its draft is %s@%s", path, pkg.Open.Spec.WorkspaceName))
	}
	return e, nil
}

// variantOf returns the variant that writes a package, or nil.
func (p *porchStore) variantOf(at packageRef) *v1alpha1.PackageVariant {
	variants := p.namespaces[at.Namespace].variants
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		v := variants[name]
		if *v.Spec.Downstream == (v1alpha1.Downstream{Repo: at.Repo, Package: at.Package}) && v.Spec.Upstream != nil &&
			len(plan.Survey(v, p.namespaces[at.Namespace].revisions[at]).Owned) > 0 {
			return v
		}
	}
	return nil
}

func (p *porchStore) link(ctx context.Context, revision *porch.PackageRevision) (*engine.Link, error) {
	at := porchclient.KeyOf(revision)
	pkg, err := p.read(ctx, at, revision)
	if err != nil {
		return nil, err
	}
	link := &engine.Link{Path: at.String(), Files: pkg.Files, Variant: p.variantOf(at), Sources: p.sources(ctx)(at.Namespace)}
	if repo := p.namespaces[at.Namespace].repositories[at.Repo]; repo != nil {
		link.Deployment = repo.Spec.Deployment
	}
	link.Base = func(lock kptfile.Lock, digest string) (*engine.Link, error) {
		variant := jobAt(at.Namespace, link.Path, link.Variant).variant.PackageVariant
		base, missing := p.porch.Cached().Base(ctx, variant, lock)
		if missing == nil {
			return p.link(ctx, base)
		}
		if !errors.Is(missing, engine.ErrBaseNotFound) {
			return nil, missing
		}
		// The head of a branch moves with every other package in it.
		revisions, err := p.porch.Cached().RevisionsAt(ctx, variant, lock)
		for _, head := range revisions {
			if plan.IsBranchHead(&head) && digest != "" {
				if next, err := p.link(ctx, &head); err != nil || engine.UpstreamDigest(lock.Commit, next.Files) == digest {
					return next, err
				}
			}
		}
		return nil, cmp.Or(err, missing)
	}
	return link, nil
}
