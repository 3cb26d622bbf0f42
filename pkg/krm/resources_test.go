package krm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func TestResources(t *testing.T) {
	resources, err := krm.Resources(krm.Files{
		"b.yml":       "\uFEFF" + strings.ReplaceAll("---\n---\nreplicas: 1\n---\n"+configMap, "\n", "\r\n"),
		"a/Kptfile":   "apiVersion: kpt.dev/v1\nkind: Kptfile\n",
		"alerts.yaml": configMap + "data:\n  text: '{{ $labels.pod }}'\n",
		"README.md":   configMap,
	})
	require.NoError(t, err)
	var got []string
	for _, r := range resources {
		got = append(got, fmt.Sprint(r.Path, " ", r.Index, " ", r.Node.GetKind()))
	}
	assert.Equal(t, []string{"a/Kptfile 0 Kptfile", "alerts.yaml 0 ConfigMap", "b.yml 2 ConfigMap"}, got)
}

func TestResourcesSkipWhatIsNotKRM(t *testing.T) {
	for reason, files := range map[string]krm.Files{
		"a values file":                  {"values.yaml": "image:\n  tag: v1\n"},
		"a broken values file":           {"values.yaml": "a: 1\na: [\n"},
		"broken values with an object":   {"values.yaml": "extra:\n  apiVersion: v1\n  kind: Pod\nextra: 2\n"},
		"a playbook":                     {"play.yaml": "- hosts: all\n"},
		"an empty file":                  {"empty.yaml": ""},
		"binary data":                    {"blob.yaml": "\x00\xff\x01"},
		"an action that parses as YAML":  {"t.yaml": configMap + "  namespace: {{ .ns }}\n"},
		"an action on its own line":      {"t.yaml": "{{- if .on }}\n" + configMap + "{{- end }}\n"},
		"a Jinja statement":              {"t.yaml": configMap + "{% if x %}\ndata: {}\n{% endif %}\n"},
		"a Helm action inside a string":  {"t.yaml": configMap + `  namespace: "{{ .Values.ns | default "a" }}"`},
		"any broken template of a chart": {"c/Chart.yaml": "apiVersion: v2\nname: c\n", "c/templates/x/t.yaml": configMap + `  namespace: "{{ f "a" }}"`},
	} {
		resources, err := krm.Resources(files)
		require.NoError(t, err, reason)
		assert.Empty(t, resources, reason)
	}
}

func TestResourcesRefuseBrokenKRM(t *testing.T) {
	for _, c := range []struct{ reason, path, text, want string }{
		{"bad syntax", "a.yaml", configMap + "data: a: b\n", "a.yaml:5: mapping values are not allowed"},
		{"bad syntax after a BOM", "a.yaml", "\uFEFF" + configMap + "data: a: b\r\n", "a.yaml:5: "},
		{"an indented kind", "a.yaml", "apiVersion: v1\n  kind: Pod\n", "a.yaml:2: "},
		{"a duplicate key", "a.yaml", configMap + "  name: b\n", `a.yaml:5: duplicate key "name"`},
		{"braces in strings make no template", "a.yaml", configMap + "data:\n  a: '{{ x }}'\n  b: |\n    {{ x }}\n  # {{ x }}\n  c: d: e\n", "a.yaml:10: "},
		{"Helm values in a string make no template", "a.yaml", configMap + "data:\n  b: |\n    {{ .Values.x }}\n  c: d: e\n", "a.yaml:8: "},
		{"broken JSON", "a.yaml", `{"apiVersion": "v1", "kind": "Pod"`, "a.yaml:"},
		{"UTF-16", "a.yaml", "\xFF\xFE" + strings.Join(strings.Split(configMap, ""), "\x00"), "a.yaml:1: the text is not UTF-8"},
		{"an old Kptfile", "sub/Kptfile", "kind: Kptfile\napiVersion: kpt.dev/v1alpha1\n", "sub/Kptfile:2: apiVersion kpt.dev/v1alpha1 is no longer supported"},
		{"a Kptfile is never a template", "sub/Kptfile", "name: {{ x }}\n", "sub/Kptfile:1: "},
		{"runaway nesting in any YAML", "values.yaml", strings.Repeat("[", 1<<20), "values.yaml:1: nesting is over the limit"},
		{"a file that is too large", "a.bin", strings.Repeat("x", krm.MaxFileBytes+1), "a.bin: 16777217 bytes is over the limit of 16 MiB"},
	} {
		_, err := krm.Resources(krm.Files{c.path: c.text})
		assert.ErrorContains(t, err, c.want, c.reason)
	}
}

func TestCheckLimitsAddsUpTheFiles(t *testing.T) {
	largest := strings.Repeat("x", krm.MaxFileBytes)
	files := krm.Files{"a": largest, "b": largest, "c": largest, "d": largest}
	require.NoError(t, krm.CheckLimits(files))
	files["e"] = "x"
	assert.ErrorContains(t, krm.CheckLimits(files), "limit of 64 MiB for a package")
}
