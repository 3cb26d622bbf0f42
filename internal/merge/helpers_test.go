package merge_test

import (
	"maps"
	"runtime/debug"
	"strings"
	"testing"

	cloning "github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/record"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The property tests read the same few texts for every seed, and keep next to nothing.
func TestMain(m *testing.M) {
	yamledit.Remember(16 << 20)
	debug.SetGCPercent(400)
	m.Run()
}

const plainKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

func lock(version string) kptfile.Lock {
	return kptfile.Lock{Repo: "https://example.com/blueprints.git", Directory: "app", Ref: "app/" + version, Commit: "commit-" + version}
}

// resource writes a resource whose other fields are given as YAML.
func resource(kind, name, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n" + rest
}

// configMap writes a ConfigMap whose entries are lines such as "size: s".
func configMap(name string, entries ...string) string {
	return resource("ConfigMap", name, "data:\n  "+strings.Join(entries, "\n  ")+"\n")
}

func documents(texts ...string) string { return strings.Join(texts, "---\n") }

// pkg makes a package from pairs of path and text. It has a Kptfile unless one is given.
func pkg(pairs ...string) krm.Files {
	return with(krm.Files{"Kptfile": plainKptfile}, pairs...)
}

// with returns files with more files, given as pairs of path and text.
func with(files krm.Files, pairs ...string) krm.Files {
	files = files.Clone()
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = pairs[i+1]
	}
	return files
}

func without(files krm.Files, names ...string) krm.Files {
	files = files.Clone()
	for _, name := range names {
		delete(files, name)
	}
	return files
}

// edited returns files with pairs of old and new text replaced in one file.
func edited(t testing.TB, files krm.Files, name string, pairs ...string) krm.Files {
	t.Helper()
	text := files[name]
	for i := 0; i < len(pairs); i += 2 {
		require.Contains(t, text, pairs[i])
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return with(files, name, text)
}

// run upgrades, and checks that the request is left as it was.
func run(t testing.TB, r merge.Request) merge.Result {
	t.Helper()
	before := []krm.Files{maps.Clone(r.Base), maps.Clone(r.Upstream), maps.Clone(r.Local)}
	result, err := merge.Upgrade(r)
	require.NoError(t, err)
	after := []krm.Files{r.Base, r.Upstream, r.Local}
	require.Equal(t, before, after)
	return result
}

func merged(t testing.TB, base, upstream, local krm.Files) merge.Result {
	t.Helper()
	return run(t, request(t, base, upstream, local, ""))
}

func conflicts(result merge.Result) []string {
	var texts []string
	for _, c := range result.Conflicts {
		texts = append(texts, c.Text)
	}
	return texts
}

func parsedKptfile(t testing.TB, files krm.Files) *kptfile.Kptfile {
	t.Helper()
	parsed, err := kptfile.Parse(files["Kptfile"])
	require.NoError(t, err)
	return parsed
}

// valueAt returns the YAML at a path of a file's first document, or "" if there is none.
func valueAt(t testing.TB, text string, path ...string) string {
	t.Helper()
	roots, err := yamledit.Parse(text)
	require.NoError(t, err)
	require.NotEmpty(t, roots)
	node := yamlnode.Lookup(roots[0], path...)
	if node == nil {
		return ""
	}
	out, err := yaml.Marshal(node)
	require.NoError(t, err)
	return strings.TrimSpace(string(out))
}

// decoded reads a document with a parser other than the one that the merge uses.
func decoded(t testing.TB, text string) map[string]any {
	t.Helper()
	var object map[string]any
	require.NoError(t, k8syaml.Unmarshal([]byte(text), &object))
	return object
}

func cloneAt(upstream krm.Files, version string) (krm.Files, error) {
	return cloning.AsPorch(upstream, cloning.Options{Package: "site", Lock: lock(version)})
}

func clone(t testing.TB, upstream krm.Files) krm.Files {
	t.Helper()
	files, err := cloneAt(upstream, "v1")
	require.NoError(t, err)
	return files
}

// request clones the two upstreams, as the engine does, and takes the policy from the YAML of a variant's spec.
func request(t testing.TB, base, upstream, local krm.Files, spec string) merge.Request {
	t.Helper()
	parsed := v1alpha1.PackageVariantSpec{Upgrade: &v1alpha1.Upgrade{}}
	require.NoError(t, k8syaml.UnmarshalStrict([]byte(spec), &parsed))
	// What cannot be cloned is for the merge to refuse.
	if cloned, err := cloneAt(base, "v1"); err == nil {
		base = cloned
	}
	if cloned, err := cloneAt(upstream, "v2"); err == nil {
		upstream = cloned
	}
	return merge.Request{Base: base, Upstream: upstream, Local: local, Strategy: parsed.Upgrade.Strategy, LocalWins: parsed.Upgrade.OnConflict == v1alpha1.ConflictLocal}
}

// stillOpen returns the conflicts of a merge whose local value a record would not find in files.
func stillOpen(result merge.Result, files krm.Files) []string {
	var recorded []record.Conflict
	for _, c := range result.Conflicts {
		recorded = append(recorded, record.NewConflict(c))
	}
	return record.Texts(record.Unsettled(files, recorded))
}
