package engine_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const kptfileHead = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"

// catalog is the versions of one upstream package. Version n is at index n-1, and nil once deleted.
type catalog struct {
	versions []krm.Files
	wanted   int
	// lost makes every base unreadable.
	lost bool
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
	if found := origin.AtCommit(lock.Commit, all); found != nil && !c.lost {
		return c.Read(found)
	}
	return nil, engine.ErrBaseNotFound
}

// value returns the text at a path of a file's first document.
func (s *site) value(name string, path ...string) string {
	s.Helper()
	node, err := yaml.MustParse(s.files()[name]).Pipe(yaml.Lookup(path...))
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

func content(t *testing.T, files krm.Files) krm.Files {
	t.Helper()
	files, err := record.Content(files)
	require.NoError(t, err)
	return files
}

// point is an injection point named site.
func point(data ...string) string {
	return strings.Replace(configMap("site", data...), "\ndata:", "\n  annotations: {kpt.dev/config-injection: optional}\ndata:", 1)
}

func template(text string) string {
	return fmt.Sprintf("resources: [{name: extra, template: %q}]\n", text)
}

// The property tests read the same few texts for every seed, and keep next to nothing.
func TestMain(m *testing.M) {
	yamledit.Remember(16 << 20)
	debug.SetGCPercent(800)
	m.Run()
}
