package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const kptfileHead = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"

// catalog is the versions of one upstream package. Version n is at index n-1, and nil once deleted.
type catalog struct {
	versions []krm.Files
	wanted   int
}

func (c *catalog) revision(n int) *porchapi.PackageRevision {
	r := &porchapi.PackageRevision{Spec: porchapi.RevisionSpec{Repository: "bp", PackageName: "app", Revision: int64(n), Lifecycle: porchapi.Published}}
	r.Name = fmt.Sprint("bp.app.v", n)
	r.Status.SelfLock = &porchapi.Lock{Git: &porchapi.GitLock{Repo: "bp.git", Directory: "app", Ref: fmt.Sprint("app/v", n), Commit: fmt.Sprint("commit", n)}}
	return r
}

func (c *catalog) Wanted(bool) (*porchapi.PackageRevision, error) { return c.revision(c.wanted), nil }

func (c *catalog) Revisions(kptfile.Lock) (all []porchapi.PackageRevision, err error) {
	for i, files := range c.versions {
		if files != nil {
			all = append(all, *c.revision(i + 1))
		}
	}
	return all, nil
}

func (c *catalog) Read(r *porchapi.PackageRevision) (krm.Files, error) {
	return c.versions[r.Spec.Revision-1], nil
}

func (c *catalog) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	all, _ := c.Revisions(lock)
	if found := plan.AtCommit(lock, all); found != nil {
		return c.Read(found)
	}
	return nil, engine.ErrBaseNotFound
}

// site keeps one package as a folder does or, unless inFolder, as Porch does.
type site struct {
	*testing.T
	catalog
	inFolder bool
	sources  mutate.Sources
	variant  *v1alpha1.PackageVariant
	// published is set while current is a draft over it.
	current, published *engine.Package
	renders            int
}

var renderer = render.New(render.Options{})

func newSite(t *testing.T, inFolder bool, spec string, versions ...krm.Files) *site {
	s := &site{T: t, catalog: catalog{versions: versions, wanted: 1}, inFolder: inFolder}
	s.setSpec(spec)
	return s
}

// inBothShells runs a test on a folder and as on Porch.
func inBothShells(t *testing.T, test func(t *testing.T, inFolder bool)) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, true) })
	t.Run("porch", func(t *testing.T) { test(t, false) })
}

func (s *site) setSpec(spec string) {
	variant := &v1alpha1.PackageVariant{}
	if s.variant != nil {
		variant.Status = s.variant.Status
	}
	require.NoError(s, k8syaml.UnmarshalStrict([]byte(spec), &variant.Spec))
	variant.Name = "v"
	variant.Spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app"}
	variant.Spec.Downstream = &v1alpha1.Downstream{Repo: "edge", Package: "site"}
	s.variant = variant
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
	return engine.Request{
		Variant: s.variant, Sources: s.sources, Upstreams: &s.catalog, Renderer: s, Deployment: true, InFolder: s.inFolder, Current: s.current, Published: s.published,
	}
}

// build derives the package until it stays, and returns the first result.
func (s *site) build() *engine.Result {
	s.Helper()
	first := s.buildOnce()
	again := s.buildOnce()
	require.Equal(s, engine.Stay, again.Action, "a second run: %v", again.Changes)
	return first
}

func (s *site) buildOnce() *engine.Result {
	s.Helper()
	result, err := engine.Build(s.request())
	require.NoError(s, err)
	s.variant.Status.Overridden = result.Overridden
	switch {
	case result.Action == engine.Stay:
		return result
	case result.Action == engine.Revert:
		s.current, s.published = s.published, nil
		return result
	case s.current != nil && !s.current.Draft:
		s.published = s.current
	}
	s.current = &engine.Package{Files: result.Files, Derivation: &result.Derivation, Draft: true}
	if s.inFolder {
		s.current.EditedSource = result.EditedSource
	}
	return result
}

// publish renders once more, as Porch does when a draft is proposed.
func (s *site) publish() {
	if s.published = nil; !s.inFolder {
		s.store(s.current.Files)
		s.current.Draft = false
	}
}

// store is a person's write, which Porch renders.
func (s *site) store(files krm.Files) {
	s.Helper()
	var err error
	if !s.inFolder {
		files, err = renderer.Render(s.Context(), files)
		require.NoError(s, err)
	}
	changed := *s.current
	changed.Files = files
	s.current = &changed
}

func (s *site) edit(name, old, replacement string) {
	s.Helper()
	s.store(replaced(s.T, s.current.Files, name, old, replacement))
}

func (s *site) upgrade(to int) *engine.Result {
	s.Helper()
	s.wanted = to
	return s.build()
}

// value returns the text at a path of a file's first document.
func (s *site) value(name string, path ...string) string {
	s.Helper()
	node, err := yaml.MustParse(s.current.Files[name]).Pipe(yaml.Lookup(path...))
	require.NoError(s, err)
	return yaml.GetValue(node)
}

func replaced(t *testing.T, files krm.Files, name, old, replacement string) krm.Files {
	t.Helper()
	require.Contains(t, files[name], old)
	return with(files, name, strings.Replace(files[name], old, replacement, 1))
}

// with returns files with one more, or with an empty text one less.
func with(files krm.Files, name, text string) krm.Files {
	files = files.Clone()
	if files[name] = text; text == "" {
		delete(files, name)
	}
	return files
}

func configMap(name string, data ...string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n  namespace: base\ndata:\n  " + strings.Join(data, "\n  ") + "\n"
}

// script returns a function that runs body with r set to each resource that is deployed.
func script(body string) string {
	source := "def main(items):\n  for r in list(items):\n    if r['metadata'].get('annotations', {}).get('config.kubernetes.io/local-config'): continue\n    " +
		strings.ReplaceAll(body, "\n", "\n    ") + "\nmain(ctx.resource_list['items'])"
	return fmt.Sprintf("{image: 'starlark:v0.4.3', configMap: {source: %q}}", source)
}

func kptfileWith(mutators ...string) string {
	if len(mutators) == 0 {
		return kptfileHead
	}
	return kptfileHead + "pipeline:\n  mutators:\n  - " + strings.Join(mutators, "\n  - ") + "\n"
}

func pipeline(mutators ...string) string {
	return "pipeline: {mutators: [" + strings.Join(mutators, ", ") + "]}\n"
}

func app(data ...string) krm.Files {
	return krm.Files{krm.KptfileName: kptfileHead, "app.yaml": configMap("app", data...)}
}
