package merge_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func withMutators(functions ...string) krm.Files {
	if len(functions) == 0 {
		return pkg()
	}
	return pkg("Kptfile", plainKptfile+"pipeline:\n  mutators:\n  - "+strings.Join(functions, "\n  - ")+"\n")
}

func TestPipelineMerges(t *testing.T) {
	const (
		variants = "{name: PackageVariant.pv..0, image: ours:v1}"
		a, b     = "{image: a:v1}", "{image: b:v1}"
		mine     = "{image: mine:v1}"
	)
	type list = []string
	for _, c := range []struct {
		reason                      string
		base, upstream, local, want list
		conflict                    string
	}{
		{reason: "upstream edits an unnamed function: one added by hand stays",
			base: list{"{image: a:v1, configMap: {k: one}}"}, upstream: list{"{image: a:v1, configMap: {k: two}}"},
			local: list{"{image: a:v1, configMap: {k: one}}", mine}, want: list{"{image: a:v1, configMap: {k: two}}", mine}},
		{reason: "upstream gains its first, unnamed function",
			upstream: list{a}, want: list{a}},
		{reason: "upstream names a function: there is still one, with its local edit",
			base: list{a}, upstream: list{"{name: first, image: a:v1}"}, local: list{"{image: a:v1, configMap: {k: v}}"},
			want: list{"{name: first, image: a:v1, configMap: {k: v}}"}},
		{reason: "upstream adds a named function first: it comes first",
			base: list{a}, upstream: list{"{name: new, image: b:v1}", a}, local: list{a, mine}, want: list{"{name: new, image: b:v1}", a, mine}},
		{reason: "both append: the local function runs last",
			base: list{a}, upstream: list{a, b}, local: list{a, mine}, want: list{a, b, mine}},
		{reason: "config merges per key across a new registry and tag",
			base: list{"{image: gcr.io/fn/a:v1, configMap: {p: x, q: x}}"}, upstream: list{"{image: ghcr.io/a:v2, configMap: {p: u, q: x}}"},
			local: list{"{image: gcr.io/fn/a:v1, configMap: {p: x, q: l, r: l}}"}, want: list{"{image: ghcr.io/a:v2, configMap: {p: u, q: l, r: l}}"}},
		{reason: "a config key with an empty value comes down",
			base: list{"{image: a:v1, configMap: {p: x}}", b}, upstream: list{"{image: a:v1, configMap: {p: x, q: ''}}", "{image: b:v1, configMap: {q: ''}}"},
			local: list{"{image: a:v1, configMap: {p: x}}", b}, want: list{"{image: a:v1, configMap: {p: x, q: ''}}", "{image: b:v1, configMap: {q: ''}}"}},
		{reason: "and goes when upstream removes it",
			base: list{"{image: a:v1, configMap: {p: x, q: ''}}"}, upstream: list{"{image: a:v1, configMap: {p: x}}"},
			local: list{"{image: a:v1, configMap: {p: l, q: ''}}"}, want: list{"{image: a:v1, configMap: {p: l}}"}},
		{reason: "functions of one image are told apart by their config",
			base: list{"{image: a:v1, configMap: {p: x}}", "{image: a:v1, configMap: {q: x}}"}, upstream: list{"{image: a:v2, configMap: {q: x}}"},
			local: list{"{image: a:v1, configMap: {p: x}}", "{image: a:v1, configMap: {q: l}}"}, want: list{"{image: a:v2, configMap: {q: l}}"}},
		{reason: "a function may run twice",
			base: list{a, b, a}, upstream: list{a, b, a, b}, local: list{mine, a, b, a}, want: list{mine, a, b, a, b}},
		{reason: "a renamed function keeps its local edit",
			base: list{"{name: old, image: a:v1}"}, upstream: list{"{name: new, image: a:v1}"}, local: list{"{name: old, image: a:v3}"}, want: list{"{name: new, image: a:v3}"}},
		{reason: "a function that was removed locally stays removed",
			base: list{a, b}, upstream: list{a, "{image: b:v2}"}, local: list{b}, want: list{"{image: b:v2}"}},
		{reason: "upstream drops its pipeline: a local function stays",
			base: list{a}, local: list{a, mine}, want: list{mine}},
		{reason: "Porch quoting a number is no edit",
			base: list{"{image: a:v1, configMap: {k: 1}, selectors: []}"}, upstream: list{"{image: a:v1, configMap: {k: '2'}}"},
			local: list{`{image: a:v1, configMap: {k: "1"}}`}, want: list{"{image: a:v1, configMap: {k: '2'}}"}},
		{reason: "the functions of upstream's own variant come down",
			base: list{"{name: PackageVariant.up..0, image: a:v1}"}, upstream: list{"{name: PackageVariant.up..0, image: b:v1}"},
			local: list{"{name: PackageVariant.up..0, image: a:v1}"}, want: list{"{name: PackageVariant.up..0, image: b:v1}"}},
		{reason: "both changed a key",
			base: list{"{image: a:v1, configMap: {k: x}}"}, upstream: list{"{image: a:v1, configMap: {k: u}}"},
			local: list{"{image: a:v1, configMap: {k: l}}"}, want: list{"{image: a:v1, configMap: {k: u}}"},
			conflict: "pipeline.mutators[a].configMap.k: upstream has u, local had l"},
		{reason: "upstream removed an edited function",
			base: list{a, b}, upstream: list{b}, local: list{"{image: a:v3}", b}, want: list{b},
			conflict: "pipeline.mutators[a]: upstream has (deleted), local had {image: 'a:v3'}"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			ours := func(functions list) krm.Files { return withMutators(append(list{variants}, functions...)...) }
			result, want := merged(t, ours(c.base), ours(c.upstream), clone(t, ours(c.local))), ours(c.want)
			assert.Equal(t, decoded(t, want["Kptfile"])["pipeline"], decoded(t, result.Files["Kptfile"])["pipeline"])
			assert.Equal(t, c.conflict, strings.TrimPrefix(cmp.Or(conflicts(result)...), "Kptfile: Kptfile site: "))
			assert.Equal(t, lock("v2"), *parsedKptfile(t, result.Files).Lock)
		})
	}
}

func TestAFunctionNeverGetsTwoKindsOfConfig(t *testing.T) {
	base := withMutators("{image: a:v1, configMap: {p: x}}")
	result := merged(t, base, withMutators("{image: a:v1, configRef: {kind: ConfigMap, name: c}}"),
		edited(t, clone(t, base), "Kptfile", "configMap: {p: x}", "configPath: c.yaml"))
	assert.Len(t, result.Conflicts, 1)
	assert.Empty(t, parsedKptfile(t, result.Files).Mutators[0].ConfigPath)
}
