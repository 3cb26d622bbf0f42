package fanout

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Expansion holds the children that a set wants and the targets that it cannot serve.
type Expansion struct {
	compiled *Compiled
	// digest identifies the set's own change: the upstream and the templates, whatever the targets.
	digest string
	// resolved is the upstream revision, and upstream is what the children get for it.
	resolved *porch.PackageRevision
	upstream *v1alpha1.Upstream
	// branch is that of each child.
	branch    string
	templates Snapshot
	children  []*child
	errors    []*TargetError
	empty     []*entry
	matched   sets.Set[*override]
}

// TargetError says why a target, or a whole entry of spec.targets, yields no child.
type TargetError struct {
	// Target names the target, or the entry.
	Target string
	// Err is the cause: the Lister's error, an *InvalidError, or a mistake in one target.
	Err error

	// unlisted is true for an entry, whose targets could be any.
	unlisted   bool
	wave       int
	downstream v1alpha1.Downstream
}

func (e *TargetError) Error() string {
	if _, namesItsFields := e.Err.(*InvalidError); namesItsFields { //nolint:errorlint // never wrapped
		return e.Err.Error()
	}
	return fmt.Sprintf("target %s: %v", e.Target, e.Err)
}

func (e *TargetError) Unwrap() error { return e.Err }

// InvalidError holds the mistakes in an entry of spec.targets.
type InvalidError struct {
	Mistakes field.ErrorList
}

func (e *InvalidError) Error() string { return e.Mistakes.ToAggregate().Error() }

// expander is the scope of one Expand.
type expander struct {
	*Compiled
	upstream         *v1alpha1.Upstream
	upstreamVariable map[string]any
	repositories     repositories
	matched          sets.Set[*override]
}

// Expand evaluates the templates for every target. A bad target spares the rest.
func (c *Compiled) Expand(in Inputs) *Expansion {
	x := &Expansion{compiled: c, resolved: in.Upstream, upstream: c.spec.Upstream, matched: sets.New[*override]()}
	switch given := c.spec.Upstream; {
	case given.Track != "":
		x.upstream = &v1alpha1.Upstream{Repo: given.Repo, Package: given.Package, WorkspaceName: in.Upstream.Spec.WorkspaceName}
		// Files in a folder have no commit to pin.
		if commit := in.Upstream.Commit(); given.Track == v1alpha1.TrackHead && commit != "" {
			x.upstream.WorkspaceName, x.upstream.Commit = "", commit
		}
	case c.spec.Rollout != nil && given.Commit == "" && in.Upstream.Spec.Revision == porch.BranchHead:
		x.branch = in.Upstream.Name
	}
	x.digest, x.templates = c.changeDigest(x.upstream), snapshotOf(templatesOf(c.spec, in.Upstream))
	repositories, err := listRepositories(in, c.readsRepository())
	if err != nil {
		x.errors = []*TargetError{{Target: "spec.targets", Err: err, unlisted: true}}
		return x
	}
	scope := expander{c, x.upstream, object{ObjectMeta: &in.Upstream.ObjectMeta}.variable(), repositories, x.matched}
	for _, entry := range c.entries {
		targets, err := entry.targets(in, c.readsTarget(entry), c.spec.Upstream.Package)
		if err != nil {
			x.errors = append(x.errors, &TargetError{Target: entry.at.String(), Err: err, unlisted: true})
		} else if len(targets) == 0 {
			x.empty = append(x.empty, entry)
		}
		for _, target := range targets {
			wanted := &child{target: target.String(), entry: entry, branch: x.branch}
			wanted.wave, wanted.labels = scope.place(target)
			if err := scope.fill(wanted, target); err != nil {
				x.errors = append(x.errors, wanted.failed(err))
			} else {
				x.children = append(x.children, wanted)
			}
		}
	}
	x.refuseDuplicates()
	return x
}

// Wants reports whether a variant has the spec that the set wants for its destination. It reads no source.
func (x *Expansion) Wants(variant *v1alpha1.PackageVariant) bool {
	i := slices.IndexFunc(x.children, func(c *child) bool { return *c.spec.Downstream == destination(variant) })
	if i < 0 {
		return false
	}
	want := x.children[i].spec
	want.Upstream = x.children[i].upstreamFor(variant, ArrivalsOf(variant))
	return hasSpec(variant, want)
}

// FollowsBranch reports whether new children are pinned to the commit at which the others took the upstream, unless that is its head.
func (x *Expansion) FollowsBranch() bool { return x.branch != "" }

// Templates returns the snapshot that the newest release refers to.
func (x *Expansion) Templates() Snapshot { return x.templates }

// place returns the index of a target's wave, and its labels. A listed target has those of its repository.
func (s expander) place(t target) (int, labels.Set) {
	labelled := t.object
	if labelled == nil {
		var err error
		if labelled, err = s.repositories.get(t.defaults.Repo); err != nil {
			return 0, nil // it could be a canary
		}
	}
	for i, wave := range s.waves {
		if wave.Matches(labels.Set(labelled.Labels)) {
			return i, labelled.Labels
		}
	}
	return len(s.waves), labelled.Labels
}

// fill sets the child's spec. After an error the spec has a downstream only if that is known.
func (s expander) fill(wanted *child, t target) error {
	variables := map[string]any{
		varRepoDefault: t.defaults.Repo, varPackageDefault: t.defaults.Package,
		varUpstream: s.upstreamVariable, varTarget: t.variable(),
	}
	var failure error
	resolverOf := func(e *entry) resolver {
		return func(at *field.Path, literal, expression string) string {
			if expression == "" || failure != nil {
				return literal
			}
			value, err := e.programs[expression].text(variables)
			if err != nil {
				failure = fmt.Errorf("%s: %w", at, err)
			}
			return value
		}
	}
	resolve := resolverOf(wanted.entry)
	at, template := wanted.entry.at.Child("template"), wanted.entry.template
	repo := resolve.repo(at, template, t.defaults.Repo)
	if failure != nil {
		return failure
	}
	repository, err := s.repositories.get(repo)
	if err != nil {
		return err
	}
	variables[varRepository] = repository.variable()
	downstream := &v1alpha1.Downstream{Repo: repo, Package: resolve.packageName(at, template, t.defaults.Package)}
	if failure != nil {
		return failure
	}
	wanted.spec = resolve.spec(at, template)
	for _, o := range s.overrides {
		if o.matches(wanted.labels, *downstream) {
			s.matched.Insert(o)
			wanted.spec = overridden(wanted.spec, resolverOf(o.entry).spec(o.at.Child("template"), o.template))
		}
	}
	wanted.spec.Upstream, wanted.spec.Downstream = s.upstream, downstream
	if failure != nil {
		return failure
	}
	if errs := validateSpec(wanted.spec); len(errs) > 0 {
		return fmt.Errorf("%s makes an invalid variant: %w", wanted.entry.at, errs.ToAggregate())
	}
	if len(s.checks) > 0 {
		wanted.variables = variables
	}
	return nil
}

// refuseDuplicates sorts the children and turns those that share a destination into errors.
func (x *Expansion) refuseDuplicates() {
	all := x.children
	slices.SortStableFunc(all, func(a, b *child) int {
		return cmp.Or(cmp.Compare(a.spec.Downstream.Repo, b.spec.Downstream.Repo), cmp.Compare(a.spec.Downstream.Package, b.spec.Downstream.Package))
	})
	x.children = nil
	for i, wanted := range all {
		var rival *child
		for _, j := range []int{i + 1, i - 1} {
			if j >= 0 && j < len(all) && *all[j].spec.Downstream == *wanted.spec.Downstream {
				rival = all[j]
			}
		}
		if rival == nil {
			x.children = append(x.children, wanted)
			continue
		}
		x.errors = append(x.errors, wanted.failed(fmt.Errorf("it (%s) and target %s (%s) both write package %q in repository %q",
			wanted.entry.at, rival.target, rival.entry.at, wanted.spec.Downstream.Package, wanted.spec.Downstream.Repo)))
	}
}
