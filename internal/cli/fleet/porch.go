package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/folder"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Preview reports what the controller would do to the packages in a Porch if the inputs were
// applied in namespace. It only reads.
func Preview(ctx context.Context, inputs *manifests.Inputs, config *rest.Config, namespace string, options Options) error {
	if err := checkInputs(inputs); err != nil {
		return err
	}
	if options.Recursive {
		return errors.New("--recursive needs --repos; with --cluster, the variants inside applied packages are objects already")
	}
	inputs.SetNamespace(namespace)
	server, err := connect(ctx, config, inputs)
	if err != nil {
		return err
	}
	p := &porchStore{apiServer: server, asReleased: options.edits || options.resolving}
	r := &runner{Options: options, store: p}
	around := manifests.Surroundings{List: server.lister(ctx), ListWhole: server.wholeLister(ctx)}
	variants, mistakes := expand(ctx, p, inputs, around)
	for _, variant := range variants {
		p.identify(variant)
	}
	if err := options.Choice.check(variants, inputs.Sets, p.variantIDs()); err != nil {
		return errors.Join(mistakes.Err(), err)
	}
	jobs := r.runAll(ctx, variants, mistakes, server.sources(ctx))
	if !r.edits && !r.resolving && !hasMistakes(jobs, mistakes) && ctx.Err() == nil {
		p.reportRemovals(ctx, guard{r, inputs, around}, jobs)
	}
	return ctx.Err()
}

// porchStore is the store of the packages in a Porch.
type porchStore struct {
	*apiServer
	// asReleased is true for a command about the packages as they are, and false for a preview of what they will become.
	asReleased bool
}

// identify gives a variant the UID and status that it has on the API server, and a set's child also
// its name and a person's suspension.
func (p *porchStore) identify(variant *manifests.Variant) {
	namespace := p.namespaces[variant.Namespace]
	if variant.Set != nil {
		if child := namespace.children[childKey{variant.Set.Name, *variant.Spec.Downstream}]; child != nil {
			variant.Name = child.Name
			variant.Spec.Suspend = variant.Spec.Suspend || fanout.SuspendedByPerson(child)
			if variant.Set.Spec.Suspend {
				// A suspended set changes no child, and each carries on with the spec that it has.
				resumed := *variant.Set
				resumed.PackageVariantSet = resumed.DeepCopy()
				resumed.Spec.Suspend = false
				variant.Set, variant.Spec = &resumed, child.Spec
			}
		}
	}
	variant.UID = "not created yet"
	if existing := namespace.variants[variant.Name]; existing != nil {
		variant.UID, variant.Status = existing.UID, existing.Status
		engine.NoteTakeover(existing.Spec, &variant.Status)
	}
}

func (p *porchStore) repository(ctx context.Context, at packageRef) (*porch.Repository, error) {
	repo := p.namespaces[at.Namespace].repositories[at.Repo]
	if repo == nil {
		if repo = p.inputs.Repository(at.Namespace, at.Repo); repo == nil {
			return nil, fmt.Errorf("there is no Repository %q in the namespace %s", at.Repo, at.Namespace)
		}
		return repo, nil
	}
	// Porch lists no revisions of a repository that it cannot reach, and gives no error.
	if ready := meta.FindStatusCondition(repo.Status.Conditions, "Ready"); ready != nil && ready.Status == metav1.ConditionFalse && ready.Reason != "Reconciling" {
		return nil, fmt.Errorf("the Repository %q is not ready: %s", at.Repo, kptfile.HideCredentials(ready.Message))
	}
	return cmp.Or(p.inputs.Repository(at.Namespace, at.Repo), repo), p.porch.CheckSynced(ctx, at.Namespace, at.Repo)
}

func (p *porchStore) locate(ctx context.Context, at packageRef) (string, error) {
	_, err := p.repository(ctx, at)
	return p.pathOf(at), err
}

func (p *porchStore) pathOf(at packageRef) string {
	if len(p.namespaces) > 1 {
		return at.Namespace + ":" + at.String()
	}
	return at.String()
}

func (p *porchStore) open(ctx context.Context, j *job) (*target, error) {
	at := j.downstreamRef()
	repo, err := p.repository(ctx, at)
	if err != nil {
		return nil, err
	}
	variant, revisions := j.variant.PackageVariant, slices.Clone(p.namespaces[at.Namespace].revisions[at])
	revisions = slices.DeleteFunc(revisions, func(r porch.PackageRevision) bool { return porchclient.IsEmptyDraft(&r) })
	if child := p.namespaces[at.Namespace].variants[variant.Name]; p.asReleased && child != nil && setOf(child) != "" {
		j.sources = onlyReleased(j.sources, child.Spec.Release)
	}
	claims, err := plan.Claim(variant, revisions)
	if err != nil {
		return nil, err
	}
	for _, claim := range claims {
		*claim.Read = *claim.Wanted
		variant.Status.Adopted = variant.Status.Adopted || claim.Kind == plan.Adopt
	}
	t := &target{request: engine.Request{Variant: variant, Deployment: repo.Spec.Deployment}}
	read := func(revision *porch.PackageRevision) (krm.Files, error) {
		pkg, err := p.read(ctx, at, revision)
		if err != nil {
			return nil, err
		}
		return pkg.Files, nil
	}
	if err := t.request.SetPackages(revisions, read); err != nil {
		return nil, err
	}
	if t.request.Current == nil {
		if from := engine.MovedFrom(variant); from != nil {
			err = t.request.SetMoved(from, p.namespaces[at.Namespace].revisions[packageRef{Namespace: at.Namespace, Repo: from.Repo, Package: from.Package}], read)
		}
		return t, cmp.Or(err, p.confirmAbsent(ctx, at, revisions))
	}
	t.current = &folder.Package{Files: t.request.Current.Files}
	parsed, err := kptfile.Of(t.current.Files)
	if err == nil {
		variant.Status.ClonedFrom = cmp.Or(engine.ClonedFrom(variant, parsed), origin.ClonedFrom(variant, parsed.Lock, p.repositoriesIn(at.Namespace)))
	}
	return t, err
}

// confirmAbsent asks by name, because a list leaves out a repository that Porch cannot reach.
func (p *porchStore) confirmAbsent(ctx context.Context, at packageRef, listed []porch.PackageRevision) error {
	if len(listed) > 0 {
		return nil
	}
	first, err := p.porch.Get(ctx, at.Namespace, porchclient.FirstDraftName(at))
	switch {
	case err == nil && porchclient.IsEmptyDraft(first):
		return nil
	case err == nil:
		return errors.New("the package was created just now; try again")
	case errors.Is(err, porchclient.ErrNotFound), errors.Is(err, porchclient.ErrNoRepository):
		return nil
	}
	return err
}

// finish hides differences of formatting, which Porch would not keep.
func (p *porchStore) finish(_ *job, t *target, wanted *derived) (before, after *folder.Package, err error) {
	if wanted.Action != engine.Stay && wanted.Action != engine.Revert && !wanted.CloneSuffices {
		if err := porchclient.CheckWritable(wanted.Files); err != nil {
			return nil, nil, err
		}
	}
	if t.current == nil {
		return nil, &folder.Package{Files: wanted.Files}, nil
	}
	// The markers are the revision's, and no part of the change.
	parsed, err := kptfile.Of(t.current.Files)
	if err != nil {
		return nil, nil, err
	}
	t.current, after = shown(t.current), &folder.Package{}
	if after.Files, err = record.Marked(record.Hidden(wanted.Files), parsed.Annotations); err != nil {
		return nil, nil, err
	}
	for _, path := range t.current.ChangedPaths(after) {
		if text, existed := t.current.Files[path]; existed && krm.Equal(only(t.current.Files, path), only(after.Files, path)) {
			after.Files[path] = text
		}
	}
	if len(t.current.ChangedPaths(after)) == 0 {
		wanted.action = Unchanged
	}
	return t.current, after, nil
}

// reportRemovals reports the packages that their variant or set would leave.
func (p *porchStore) reportRemovals(ctx context.Context, g guard, jobs []*job) {
	var unwanted []removal
	want := wantedBy(jobs, p.inputs.Sets)
	given := map[string]bool{}
	for _, j := range jobs {
		given[manifests.ID(j.variant)] = true
	}
	for _, namespace := range slices.Sorted(maps.Keys(p.namespaces)) {
		seen := p.namespaces[namespace]
		for _, name := range slices.Sorted(maps.Keys(seen.variants)) {
			variant := seen.variants[name]
			at := packageRef{Namespace: namespace, Repo: variant.Spec.Downstream.Repo, Package: variant.Spec.Downstream.Package}
			id, path, pkg := manifests.ID(variant), p.pathOf(at), plan.Survey(variant, seen.revisions[at])
			setHolds, setGiven := want.sets[namespace+"/"+setOf(variant)]
			left := (given[id] || setGiven) && !want.paths[placeKey(path)]
			held := want.variants[id] || setHolds || variant.Spec.Suspend || variant.Spec.DeletionPolicy == v1alpha1.DeletionOrphan
			if !left || held || len(pkg.Owned) == 0 {
				continue
			}
			doomed := removal{Result: Result{Target: path, Variant: id, Action: Removed}}
			if setGiven {
				doomed.set = namespace + "/" + setOf(variant)
			}
			current, err := p.read(ctx, at, pkg.Current())
			if doomed.Diff = compare(current, nil); err != nil {
				doomed.Result = doomed.failed(err)
			}
			unwanted = append(unwanted, doomed)
		}
	}
	if unwanted = g.chosenAmong(unwanted, jobs, p.inputs.Sets); g.Strict {
		unwanted, _ = g.sift(ctx, unwanted) // It has reported those that it holds.
	}
	g.total += len(unwanted)
	for _, doomed := range unwanted {
		g.Report(doomed.Result, g.total)
	}
}

func (p *porchStore) variantIDs() (ids []string) {
	for _, seen := range p.namespaces {
		for _, variant := range seen.variants {
			ids = append(ids, manifests.ID(variant))
		}
	}
	return ids
}
