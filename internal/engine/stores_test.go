package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	k8syaml "sigs.k8s.io/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// store keeps one package as a shell does.
type store interface {
	// request fills in what is stored.
	request(engine.Request) (engine.Request, error)
	// step derives the package and stores the result.
	step(engine.Request) (*engine.Step, error)
	files() krm.Files
	// write is a person's change of the files.
	write(krm.Files)
	publish()
}

// site is a variant with its upstream and its package.
type site struct {
	*testing.T
	catalog
	store
	inFolder bool
	sources  objects
	variant  *v1alpha1.PackageVariant
	noRender bool
	renders  int
}

var renderer = render.New(render.Options{})

func newSite(t *testing.T, inFolder bool, spec string, versions ...krm.Files) *site {
	s := &site{T: t, catalog: catalog{versions: versions, wanted: 1}, inFolder: inFolder, sources: objects{}, variant: &v1alpha1.PackageVariant{}, store: &folderStore{}}
	s.variant.Name, s.variant.Namespace, s.variant.UID = "v", "default", "uid"
	if !inFolder {
		s.store = &porchStore{T: t, variant: s.variant, contents: map[string]krm.Files{}}
	}
	s.setSpec(spec)
	return s
}

// inBothShells runs a test on a folder and as on Porch.
func inBothShells(t *testing.T, test func(t *testing.T, inFolder bool)) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, true) })
	t.Run("porch", func(t *testing.T) { test(t, false) })
}

func (s *site) porch() *porchStore { return s.store.(*porchStore) }

func (s *site) setSpec(text string) {
	spec := v1alpha1.PackageVariantSpec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}, Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "site"}}
	require.NoError(s, k8syaml.UnmarshalStrict([]byte(text), &spec))
	s.variant.Spec = spec
}

func (s *site) Render(files krm.Files) (krm.Files, error) {
	s.renders++
	rendered, err := renderer.Render(s.Context(), files)
	if err != nil {
		return nil, engine.PipelineError(err)
	}
	return rendered, nil
}

func (s *site) request() engine.Request {
	r := engine.Request{Variant: s.variant, Sources: s.sources, Upstreams: &s.catalog, Renderer: s, Deployment: true, InFolder: s.inFolder}
	if s.noRender {
		r.Renderer = nil
	}
	r, err := s.store.request(r)
	require.NoError(s, err)
	return r
}

// build takes one step, and checks that no other follows.
func (s *site) build() *engine.Step {
	s.Helper()
	first, err := s.step(s.request())
	require.NoError(s, err)
	again, err := s.step(s.request())
	require.NoError(s, err)
	require.Equal(s, engine.Stay, again.Action, "a second run: %v %v", again.Changes, again.Conflicts)
	require.ElementsMatch(s, first.Conflicts, again.Conflicts)
	return first
}

func (s *site) change(spec string) *engine.Step {
	s.Helper()
	s.setSpec(spec)
	return s.build()
}

func (s *site) upgrade(to int) *engine.Step {
	s.Helper()
	s.wanted = to
	return s.build()
}

func (s *site) edit(name, old, replacement string) {
	s.Helper()
	s.write(replaced(s.T, s.files(), name, old, replacement))
}

// review is a person who accepts the open conflicts.
func (s *site) review() {
	text, err := kptfile.SetCondition(s.files()[krm.KptfileName], kptfile.Condition{Type: v1alpha1.MergeConflictGate, Status: "True"})
	require.NoError(s, err)
	s.write(with(s.files(), krm.KptfileName, text))
}

func (s *site) edits() []engine.Edit {
	s.Helper()
	edits, err := engine.Edits(s.request())
	require.NoError(s, err)
	return edits
}

// folderStore is pkgvar build.
type folderStore struct{ current, previous krm.Files }

func (f *folderStore) files() krm.Files      { return f.current }
func (f *folderStore) write(files krm.Files) { f.current = files }
func (*folderStore) publish()                {}

func (f *folderStore) request(r engine.Request) (engine.Request, error) {
	if f.current == nil {
		return r, nil
	}
	r.Current = &engine.Package{Files: f.current, Draft: true}
	needed, err := engine.NeedsPrevious(f.current)
	if needed && f.previous != nil {
		r.Published = &engine.Package{Files: f.previous}
	}
	return r, err
}

func (f *folderStore) step(r engine.Request) (*engine.Step, error) {
	result, err := engine.Build(r)
	if err != nil {
		return nil, err
	}
	if result.Unsettled && !result.OverPublished {
		f.previous = f.current
	}
	if f.current = result.Files; result.Record != nil {
		f.current, err = result.Record.WriteTo(result.Files)
	}
	return result.Step, err
}

// porchStore is the controller on a Porch that renders every write and every proposal.
type porchStore struct {
	*testing.T
	variant   *v1alpha1.PackageVariant
	revisions []porchapi.PackageRevision
	contents  map[string]krm.Files
	// writes counts those of the variant.
	writes int
}

const headName = "edge.site.main"

func (p *porchStore) survey() plan.Package { return plan.Survey(p.variant, p.revisions) }
func (p *porchStore) files() krm.Files     { return p.contents[p.survey().Current().Name] }

func (p *porchStore) request(r engine.Request) (engine.Request, error) {
	err := r.SetPackages(p.revisions, func(revision *porchapi.PackageRevision) (krm.Files, error) { return p.contents[revision.Name], nil })
	return r, err
}

func (p *porchStore) step(r engine.Request) (*engine.Step, error) {
	step, err := engine.Plan(r)
	if err != nil {
		return nil, err
	}
	pkg, status := p.survey(), &p.variant.Status
	switch step.Action {
	case engine.Stay:
		step.RememberStay(status, pkg.Current().Name)
		return step, nil
	case engine.Revert:
		engine.Forget(status, pkg.Open.Name)
		p.remove(pkg.Open.Name)
		return step, nil
	}
	if pkg.Open == nil {
		p.add(plan.NewDraft(p.variant, pkg.NextWorkspace(0), pkg.Latest, nil, true))
		pkg = p.survey()
	}
	markers := map[string]string{v1alpha1.MarkerAnnotation: plan.Marker(p.variant, pkg.Open.Name), v1alpha1.MergedAnnotation: step.Merged}
	if pkg.Latest != nil {
		markers[v1alpha1.RebasedAnnotation] = pkg.Open.Name + "/" + pkg.Latest.Name
	}
	files, err := record.Marked(step.Files, markers)
	require.NoError(p, err)
	p.writes++
	p.store(pkg.Open, files)
	seen, err := step.Finish(p.files())
	engine.Remember(status, pkg.Open.Name, seen)
	return step, err
}

func (p *porchStore) add(revision *porchapi.PackageRevision) *porchapi.PackageRevision {
	revision.Name = plan.RevisionName("edge", "site", revision.Spec.WorkspaceName)
	p.remove(revision.Name)
	p.revisions = append(p.revisions, *revision)
	return &p.revisions[len(p.revisions)-1]
}

func (p *porchStore) remove(name string) {
	p.revisions = slices.DeleteFunc(slices.Clone(p.revisions), func(r porchapi.PackageRevision) bool { return r.Name == name })
}

func (p *porchStore) store(revision *porchapi.PackageRevision, files krm.Files) {
	rendered, err := renderer.Render(p.Context(), files)
	require.NoError(p, err)
	parsed, err := kptfile.Of(rendered)
	require.NoError(p, err)
	p.contents[revision.Name], revision.Spec.PackageMetadata = rendered, &porchapi.PackageMetadata{Annotations: parsed.Annotations}
}

// write changes the open draft, or else publishes a hotfix.
func (p *porchStore) write(files krm.Files) {
	if open := p.survey().Open; open != nil {
		p.store(open, files)
	} else {
		p.hotfix(files)
	}
}

func (p *porchStore) hotfix(files krm.Files) *porchapi.PackageRevision {
	spec := porchapi.RevisionSpec{Repository: "edge", PackageName: "site", WorkspaceName: fmt.Sprint("fix", len(p.contents))}
	return p.approve(p.add(&porchapi.PackageRevision{Spec: spec}), files)
}

func (p *porchStore) publish() {
	if open := p.survey().Open; open != nil {
		p.approve(open, p.files())
	}
}

func (p *porchStore) approve(revision *porchapi.PackageRevision, files krm.Files) *porchapi.PackageRevision {
	p.store(revision, files)
	number := cmp.Or(p.survey().Latest, &porchapi.PackageRevision{}).Spec.Revision + 1
	revision.Spec.Lifecycle, revision.Spec.Revision = porchapi.Published, number
	revision.Status.SelfLock = &porchapi.Lock{Git: &porchapi.GitLock{Ref: fmt.Sprint("site/v", number), Commit: revision.Name}}
	p.moveHead(revision.Name, p.contents[revision.Name])
	return p.survey().Latest
}

// moveHead puts files on the branch, with no render.
func (p *porchStore) moveHead(commit string, files krm.Files) {
	head := p.add(&porchapi.PackageRevision{Spec: porchapi.RevisionSpec{
		Repository: "edge", PackageName: "site", WorkspaceName: "main", Revision: porchapi.BranchHead, Lifecycle: porchapi.Published,
	}})
	head.Status.SelfLock, p.contents[headName] = &porchapi.Lock{Git: &porchapi.GitLock{Ref: "main", Commit: commit}}, files
}

func (p *porchStore) published() krm.Files { return p.contents[p.survey().Latest.Name] }
