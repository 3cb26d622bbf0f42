package template_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const (
	head = "apiVersion: v1\nkind: A\nmetadata: {name: a}\n"
	item = `{"apiVersion": "v1", "kind": "A", "metadata": {"name": "{{ team }}"}}`
)

var variables = map[string]string{"team": "red", "count": "007", "debug": "True", "ratio": "1e2", "empty": "", "long": strings.Repeat("x", 600)}

// execute returns the text of each resource, as it would be written to a package.
func execute(text string, variables map[string]string, budget int) ([]string, error) {
	parsed, err := template.Parse(text)
	if err != nil {
		return nil, err
	}
	nodes, err := parsed.Execute(variables, &budget)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		if texts[i], err = yamledit.AppendDocument("", node); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// specOf returns the spec of a template's one resource as Kubernetes would read it.
func specOf(t *testing.T, spec string, variables map[string]string) string {
	t.Helper()
	texts, err := execute(head+"spec: "+spec+"\n", variables, 1<<20)
	require.NoError(t, err)
	require.Len(t, texts, 1)
	text, err := k8syaml.YAMLToJSON([]byte(texts[0]))
	require.NoError(t, err)
	var resource struct{ Spec json.RawMessage }
	require.NoError(t, json.Unmarshal(text, &resource))
	return string(resource.Spec)
}

func TestForms(t *testing.T) {
	for _, c := range []struct {
		reason, text string
		want         int
	}{
		{"nothing", "", 0},
		{"comments, which may name anything", "# {{ unknown }}\n---\n", 0},
		{"an empty array", "[]", 0},
		{"an empty List", "{apiVersion: v1, kind: List, items: []}", 0},
		{"documents with CRLF and a BOM", "\uFEFF---\r\n" + item + "\r\n---\r\n" + item + "\r\n---\r\n", 2},
		{"a JSON array with tabs", "[\n\t" + item + ",\n\t" + item + "\n]", 2},
		{"a List", `{"apiVersion": "v1", "kind": "List", "items": [` + item + `]}`, 1},
		{"a typed list", `{"apiVersion": "v1", "kind": "AList", "items": [` + item + `]}`, 1},
	} {
		t.Run(c.reason, func(t *testing.T) {
			texts, err := execute(c.text, variables, 1000)
			require.NoError(t, err)
			require.Len(t, texts, c.want)
			for _, text := range texts {
				assert.Equal(t, "apiVersion: v1\nkind: A\nmetadata:\n  name: red\n", text)
			}
		})
	}
}

func TestSubstitution(t *testing.T) {
	for _, c := range []struct{ reason, spec, want string }{
		{"quotes are optional", "{{team}}-{{ team }}", `"red-red"`},
		{"a value is text", "[{{ count }}, {{ debug }}, {{ empty }}]", `["007", "True", ""]`},
		{"filters give types", `[{{ count | int }}, "{{ debug|bool }}", {{ ratio | float }}]`, `[7, true, 100]`},
		{"keys take variables", "{ {{ team }}.io/a: {{ team }}}", `{"red.io/a": "red"}`},
		{"four braces are two", `"{{{{ $labels.job }} {{{ team }}}"`, `"{{ $labels.job }} {red}"`},
		{"block scalars", "|\n  team={{ team }}\n  end", `"team=red\nend\n"`},
		{"other scalars keep their type", `[1, "1", true, "on", null, 1.5]`, `[1, "1", true, "on", null, 1.5]`},
		{"anchors and merge keys", "{a: &a {x: {{ team }}, z: 1}, b: {<<: *a, z: 2}}", `{"a": {"x": "red", "z": 1}, "b": {"x": "red", "z": 2}}`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.JSONEq(t, c.want, specOf(t, c.spec, variables))
		})
	}
}

func TestSetterCommentsSurvive(t *testing.T) {
	texts, err := execute(head+"spec: {{ team }} # kpt-set: ${owner}\n", variables, 1000)

	require.NoError(t, err)
	assert.Contains(t, texts[0], "spec: red # kpt-set: ${owner}\n")
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"another template language", head + "spec: '{{ .Values.a }}'", `line 4: unknown variable ".Values.a"`},
		{"unclosed braces", head + "spec: '{{ team }'", "line 4: {{ is not closed"},
		{"an unknown filter", head + "spec: {{ team | upper }}", `unknown filter "upper"`},
		{"a filter inside text", head + "spec: {{ count | int }}Gi", "must be the whole value"},
		{"not an integer", head + "spec: {{ ratio | int }}", `variable "ratio" is "1e2", not a 64-bit integer`},
		{"not a number", head + "spec: {{ team | float }}", "not a decimal number"},
		{"not a boolean", head + "spec: {{ team | bool }}", "not true or false"},
		{"a key that replaces another", head + "spec: {red: 1, {{ team }}: 2}", `the key "red" appears twice`},
		{"a name that comes out empty", "{apiVersion: v1, kind: A, metadata: {name: {{ empty }}}}", "it has no metadata.name"},
		{"prose", head + "---\nto do\n", "line 5: not a Kubernetes resource"},
		{"broken YAML", head + "spec: [\n", "line"},
		{"growth past the limit", head + "spec: {{ long }}{{ long }}", "size limit"},
		{"a noncharacter", head + "spec: \uFDD0team\uFDD1", "noncharacter"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := execute(c.text, variables, 1000)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func FuzzValuesStayText(f *testing.F) {
	for _, value := range []string{"a\nkind: B", `", "b": "c`, "{{ v }}", "\uFDD0v\uFDD1", "}}", "[a]", "<<", "null", "y", "0x1F", " \n\n", "\t\x00\r\u0085", "\n---\n"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || len(value) > 1000 {
			t.Skip("neither a ConfigMap nor a key holds such a value")
		}
		want, err := json.Marshal(map[string][]string{value: {value, "<" + value + ">"}})
		require.NoError(t, err)
		assert.JSONEq(t, string(want), specOf(t, `{ {{ v }}: [{{ v }}, "<{{ v }}>"]}`, map[string]string{"v": value}))
	})
}
