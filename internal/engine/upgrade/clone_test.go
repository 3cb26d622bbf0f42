package upgrade_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/testfiles"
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
			assert.Equal(t, c.want, clone(t, pkg("a.yaml", c.text))["a.yaml"])
		})
	}
}

func TestCloneNamesAndLocksThePackage(t *testing.T) {
	parsed := parsedKptfile(t, clone(t, pkg()))
	assert.Equal(t, "site", parsed.Name)
	assert.Equal(t, lock("v1"), *parsed.Lock)
}

func TestCloneRegeneratesTheContextOnlyForADeployment(t *testing.T) {
	context := configMap("kptfile.kpt.dev", "name: example", "zone: a")
	upstream := pkg("all.yaml", documents(configMap("app", "a: b"), context), "sub/Kptfile", plainKptfile, "sub/package-context.yaml", context)

	deployed := cloneInto(t, upstream, true)
	assert.Equal(t, []string{"Kptfile", "all.yaml", "package-context.yaml", "sub/Kptfile"}, deployed.Paths())
	assert.YAMLEq(t, "{name: site, package-path: site}", valueAt(t, deployed["package-context.yaml"], "data"))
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
		_, err := upgrade.Clone(upstream, upgrade.CloneOptions{Package: "site", Lock: lock("v1"), Deployment: true})
		require.ErrorContains(t, err, want)
	}
	_, err := upgrade.Clone(pkg(), upgrade.CloneOptions{Lock: lock("v1")})
	require.ErrorContains(t, err, "package name")
}

func TestSharedStampsChangeNoClone(t *testing.T) {
	var stamps upgrade.Stamps
	for seed := range 12 {
		upstream, _ := newEditor(t, "upstream", seed/4).edit(testfiles.Read(t, "testdata/shop/v1"), 4)
		upstream = with(upstream, "all.yaml", documents(configMap("app", "a: b"), configMap("kptfile.kpt.dev", "name: example")), "same.txt", upstream["web.yaml"])
		if seed%3 == 0 {
			upstream[".krmignore"] = "web.yaml\n"
		}
		options := upgrade.CloneOptions{Package: []string{"shop", "site", "no"}[seed%3], Lock: lock("v1"), Deployment: seed%2 == 0}
		want, err := upgrade.Clone(upstream, options)
		require.NoError(t, err)

		options.Stamps = &stamps
		got, err := upgrade.Clone(upstream, options)

		require.NoError(t, err)
		assert.Equal(t, want, got, "seed %d", seed)
		upstream["broken.yaml"] = configMap("a", "a: [b")
		_, err = upgrade.Clone(upstream, options)
		require.ErrorContains(t, err, "broken.yaml")
	}
}
