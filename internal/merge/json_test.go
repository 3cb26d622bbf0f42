package merge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const jsonApp = `{
  "apiVersion": "example.com/v1",
  "kind": "App",
  "metadata": {"name": "app"},
  "spec": {
    "replicas": 1,
    "id": 123456789012345678901234567890,
    "url": "https:\/\/example.com/?a=<1>&b=\ud83d\ude00",
    "on": "on",
    "zone": null
  }
}
`

func TestAJSONResourceMergesByFieldsInTheLocalFormatting(t *testing.T) {
	base := pkg("app.json", jsonApp)
	theirs, ours := []string{`"replicas": 1`, `"replicas": 2.5`, `"zone": null`, "\"zone\": null,\n    \"new\": \"<a>\""}, []string{`"on": "on"`, `"on": "off"`}
	upstream, local := edited(t, base, "app.json", theirs...), edited(t, clone(t, base), "app.json", ours...)
	want := edited(t, local, "app.json", theirs...)["app.json"]
	for reason, saved := range map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"tabs":             func(s string) string { return strings.ReplaceAll(s, "  ", "\t") },
		"four spaces":      func(s string) string { return strings.ReplaceAll(s, "  ", "    ") },
		"CRLF and a BOM":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"one line":         strings.NewReplacer("\n", "", " ", "", `\/`, "/", `\ud83d\ude00`, "😀").Replace,
	} {
		t.Run(reason, func(t *testing.T) {
			stored := with(local, "app.json", saved(local["app.json"]))
			result := merged(t, base, upstream, stored)
			assert.Empty(t, result.Conflicts)
			assert.Equal(t, saved(want), result.Files["app.json"])
			assert.Equal(t, stored["app.json"], merged(t, base, with(base, "app.json", strings.ReplaceAll(jsonApp, " ", "")), stored).Files["app.json"])
		})
	}
}

func TestJSONResourcesAreMatched(t *testing.T) {
	app := func(kind, name, spec string) string {
		return `{"apiVersion":"v1","kind":"` + kind + `","metadata":{"name":"` + name + `"},"spec":{` + spec + "}}\n"
	}
	base := pkg("a.json", app("App", "a", `"u":1,"l":1`))
	local := clone(t, pkg("a.json", app("App", "a", `"l":2,"u":1`)))

	t.Run("a renamed one is known by its file", func(t *testing.T) {
		result := merged(t, base, edited(t, base, "a.json", `"u":1`, `"u":2`), edited(t, local, "a.json", `"a"`, `"mine"`))
		assert.Equal(t, app("App", "mine", `"l":2,"u":2`), result.Files["a.json"])
	})
	t.Run("a conflict names the field, and settles", func(t *testing.T) {
		result := merged(t, base, edited(t, base, "a.json", `"l":1`, `"l":3`), local)
		assert.Equal(t, []string{"a.json: App a: spec.l: upstream has 3, local had 2"}, conflicts(result))
		open := stillOpen(result, with(result.Files, "a.json", local["a.json"]))
		assert.Empty(t, open)
	})
	t.Run("upstream turns it into YAML", func(t *testing.T) {
		result := merged(t, base, pkg("a.yaml", resource("App", "a", "spec: {u: 'on', l: 1}\n")), local)
		require.Equal(t, []string{"Kptfile", "a.yaml"}, result.Files.Paths())
		assert.Equal(t, "l: 2\nu: 'on'", valueAt(t, result.Files["a.yaml"], "spec"))
	})
	t.Run("upstream turns YAML into it", func(t *testing.T) {
		asYAML := pkg("a.yaml", resource("App", "a", "spec:\n  u: 1\n  l: 1\n"))
		result := merged(t, asYAML, base, edited(t, clone(t, asYAML), "a.yaml", "l: 1", "l: 0x10 # mine"))
		require.Equal(t, []string{"Kptfile", "a.json"}, result.Files.Paths())
		assert.Contains(t, result.Files["a.json"], "\n  \"spec\": {\n    \"u\": 1,\n    \"l\": 16\n  }\n}\n")
		assert.Equal(t, []string{"a.yaml: App a: " + droppedComment + `"# mine"`}, result.Kept)
	})
	t.Run("two resources never share a file", func(t *testing.T) {
		upstream := pkg("a.json", app("Other", "o", ""), "a.local.json", "{}")
		result := run(t, request(t, base, upstream, local, "upgrade: {onConflict: local}"))
		assert.Equal(t, without(with(upstream, "a.local.local.json", local["a.json"]), "Kptfile"), without(result.Files, "Kptfile"))
		assert.Contains(t, result.Kept, "a.json: App a is kept in a.local.local.json: upstream has another resource in this file")
	})
}

func TestSecretsInAJSONListStayHidden(t *testing.T) {
	base := pkg("all.json", `{"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret", "stringData": {"p": "old"}}]}`)
	result := merged(t, base, edited(t, base, "all.json", "old", "theirs"), edited(t, clone(t, base), "all.json", "old", "hunter2"))
	assert.Equal(t, []string{"all.json: List: items: upstream has (hidden), local had (hidden)"}, conflicts(result))
}
