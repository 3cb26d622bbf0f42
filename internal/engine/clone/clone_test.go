package clone_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestCloneStampsResources(t *testing.T) {
	const stamp = "  annotations:\n    internal.kpt.dev/upstream-identifier: "
	for reason, c := range map[string]struct{ text, want string }{
		"a namespaced resource, with its blank lines and comments": {
			"# Licence\n\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  namespace: shop\n\nspec:\n    replicas:   1 # few\n",
			"# Licence\n\napiVersion: apps/v1\nkind: Deployment\nmetadata: # kpt-merge: shop/web\n  name: web\n  namespace: shop\n" +
				stamp + "'apps|Deployment|shop|web'\n\nspec:\n    replicas:   1 # few\n",
		},
		"no namespace counts as default": {
			resource("Secret", "s", ""),
			"apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: /s\n  name: s\n" + stamp + "'|Secret|default|s'\n",
		},
		"an earlier identity is kept": {
			"apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: a/old\n  name: new\n",
			"apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: a/old\n  name: new\n" + stamp + "'|Secret|a|old'\n",
		},
		"a comment that is in the way moves up": {
			"apiVersion: v1\nkind: Secret\nmetadata: # mine\n  name: s\n",
			"apiVersion: v1\nkind: Secret\n# mine\nmetadata: # kpt-merge: /s\n  name: s\n" + stamp + "'|Secret|default|s'\n",
		},
		"CRLF, a BOM and no final newline stay": {
			"\ufeffapiVersion: v1\r\nkind: Secret\r\nmetadata:\r\n  name: s\r\nstringData:\r\n  a: |\r\n    b",
			"\ufeffapiVersion: v1\r\nkind: Secret\r\nmetadata: # kpt-merge: /s\r\n  name: s\r\n" +
				strings.ReplaceAll(stamp, "\n", "\r\n") + "'|Secret|default|s'\r\nstringData:\r\n  a: |\r\n    b",
		},
		"the values next to the identity keep their bytes": {
			"apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  annotations:\n    note: >\n      one\n      two\n    b:   'x'\n  labels: {a: b,   c: d}\n",
			"apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: /s\n  name: s\n  annotations:\n    note: >\n      one\n      two\n    b:   'x'\n" +
				"    internal.kpt.dev/upstream-identifier: '|Secret|default|s'\n  labels: {a: b,   c: d}\n",
		},
		"only an alias that would get the identity is written out": {
			"apiVersion: v1\nkind: Secret\nmetadata:\n  name: &n s\n  annotations: &a\n    k: >\n      v\n      w\ntype: *n\nstringData: *a\n",
			"apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: /s\n  name: &n s\n  annotations: &a\n    k: >\n      v\n      w\n" +
				"    internal.kpt.dev/upstream-identifier: '|Secret|default|s'\ntype: *n\nstringData:\n  k: |\n    v w\n",
		},
		"YAML that is not KRM is left alone": {"replicas:   1\n", "replicas:   1\n"},
		"a template is left alone":           {"{{- if .on }}\nkind: {{ .kind }}\n", "{{- if .on }}\nkind: {{ .kind }}\n"},
	} {
		t.Run(reason, func(t *testing.T) {
			assert.Equal(t, c.want, cloneInto(t, pkg("a.yaml", c.text), false)["a.yaml"])
		})
	}
}

func TestCloneNamesAndLocksThePackage(t *testing.T) {
	parsed, err := kptfile.Of(cloneInto(t, pkg(), false))
	require.NoError(t, err)
	assert.Equal(t, "site", parsed.Name)
	assert.Equal(t, lock, *parsed.Lock)
}

func TestCloneRegeneratesTheContextOnlyForADeployment(t *testing.T) {
	context := configMap("kptfile.kpt.dev", "name: example", "zone: a")
	upstream := pkg("all.yaml", configMap("app", "a: b")+"---\n"+context, "sub/Kptfile", plainKptfile, "sub/package-context.yaml", context)

	deployed := cloneInto(t, upstream, true)
	assert.Equal(t, []string{"Kptfile", "all.yaml", "package-context.yaml", "sub/Kptfile"}, deployed.Paths())
	assert.Contains(t, deployed["package-context.yaml"], "data:\n  name: site\n  package-path: site\n")
	assert.NotContains(t, deployed["package-context.yaml"], "zone")
	assert.NotContains(t, deployed["all.yaml"], "kptfile.kpt.dev")

	blueprint := cloneInto(t, upstream, false)
	assert.Equal(t, upstream.Paths(), blueprint.Paths())
	assert.Contains(t, blueprint["all.yaml"], "zone: a")
}

func TestCloneRefusesBadInput(t *testing.T) {
	for want, upstream := range map[string]krm.Files{
		"the upstream package has no Kptfile": {"a.yaml": configMap("a", "a: b")},
		"a.yaml:":                             pkg("a.yaml", configMap("a", "a: [b")),
		"package-context.yaml is not plain":   pkg("package-context.yaml", "{{ template }}"),
	} {
		_, err := clone.AsPorch(upstream, clone.Options{Package: "site", Lock: lock, Deployment: true})
		require.ErrorContains(t, err, want)
	}
	_, err := clone.AsPorch(pkg(), clone.Options{Lock: lock})
	require.ErrorContains(t, err, "package name")
}

func TestDefaultsComeBackAsStrings(t *testing.T) {
	upstream := pkg("ctx.yaml", configMap("kptfile.kpt.dev", "name: example", "package-path: x", "namespace: theirs", "region: &a eu", "also: *a", "debug: no"))
	restored, err := clone.RestoreDefaults(cloneInto(t, upstream, true), upstream)
	require.NoError(t, err)
	assert.Contains(t, restored["package-context.yaml"], "  name: site\n  package-path: site\n  region: eu\n  also: eu\n  debug: \"no\"\n")
	assert.NotContains(t, restored["package-context.yaml"], "theirs")
}

func TestOnlyAFunctionReadsASubpackagesContext(t *testing.T) {
	for function, reads := range map[string]bool{
		"{image: f, configPath: package-context.yaml}":                  true,
		"{image: f, configPath: names.yaml}":                            true,
		`{image: f, configMap: {source: "find('kptfile.kpt.dev')"}}`:    true,
		`{image: f, configMap: {source: "pass # not kptfile.kpt.dev"}}`: false,
		"{image: f, configPath: other.yaml} # package-context.yaml":     false,
	} {
		upstream := pkg("sub/Kptfile", plainKptfile+"pipeline:\n  mutators:\n  - "+function+"\n", "sub/package-context.yaml", configMap("kptfile.kpt.dev", "name: sub"),
			"sub/names.yaml", configMap("names", "from: kptfile.kpt.dev"), "sub/other.yaml", configMap("other", "a: b # kptfile.kpt.dev"))
		assert.Equal(t, reads, len(clone.SubpackageContexts(upstream)) > 0, function)
	}
}

const plainKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

var lock = kptfile.Lock{Repo: "https://example.com/blueprints.git", Directory: "app", Ref: "app/v1", Commit: "commit-v1"}

func resource(kind, name, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n" + rest
}

func configMap(name string, entries ...string) string {
	return resource("ConfigMap", name, "data:\n  "+strings.Join(entries, "\n  ")+"\n")
}

func pkg(pairs ...string) krm.Files { return with(krm.Files{"Kptfile": plainKptfile}, pairs...) }

func with(files krm.Files, pairs ...string) krm.Files {
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = pair[1]
	}
	return files
}

func cloneInto(t *testing.T, upstream krm.Files, deployment bool) krm.Files {
	t.Helper()
	files, err := clone.AsPorch(upstream, clone.Options{Package: "site", Lock: lock, Deployment: deployment})
	require.NoError(t, err)
	return files
}

func TestACloneLeavesJSONAsPorchDoes(t *testing.T) {
	const context = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kptfile.kpt.dev"}}`
	upstream := pkg("app.json", `{"apiVersion": "v1", "kind": "App", "metadata": {"name": "a"}}`, "context.json", context)
	cloned := cloneInto(t, upstream, true)
	assert.Equal(t, []string{upstream["app.json"], context}, []string{cloned["app.json"], cloned["context.json"]})
}
