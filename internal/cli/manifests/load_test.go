package manifests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const variantYAML = `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: edge
spec:
  upstream: {repo: catalog, package: app, revision: 3}
  downstream: {repo: edge, package: app}
`

const variantJSON = `{
	"apiVersion": "config.porch.kpt.dev/v1alpha1", "kind": "PackageVariant", "metadata": {"name": "edge"},
	"spec": {"upstream": {"repo": "catalog", "package": "app", "revision": 3}, "downstream": {"repo": "edge", "package": "app"}}
}`

func load(text string) (*Inputs, error) { return Load([]string{"-"}, strings.NewReader(text)) }

func mustLoad(t *testing.T, text string) *Inputs {
	t.Helper()
	inputs, err := load(text)
	require.NoError(t, err)
	return inputs
}

func TestEveryFormGivesTheSameVariant(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(variantYAML)
	require.NoError(t, err)
	want := mustLoad(t, variantYAML).Variants[0].PackageVariant
	require.Equal(t, v1alpha1.RevisionNumber(3), want.Spec.Upstream.Revision)
	for reason, text := range map[string]string{
		"saved on Windows":       "\ufeff" + strings.ReplaceAll(variantYAML, "\n", "\r\n"),
		"saved by PowerShell":    utf16,
		"among other documents":  "---\n# nothing\n---\nkind: Other\napiVersion: v1\n---\nplain text\n---\n" + variantYAML + "---\n",
		"JSON":                   variantJSON,
		"a List":                 `{"apiVersion": "v1", "kind": "List", "items": [` + variantJSON + `]}`,
		"JSON values in a row":   `{"kind": "Other", "text": "\ud83d\ude00 a\/b \\/"}` + "\n" + variantJSON,
		"a JSON array":           "[" + variantJSON + "]",
		"with an old status":     variantYAML + "status: {whatever: 1}\n",
		"with anchors and nulls": strings.Replace(variantYAML, "downstream: {repo: edge, package: app}", "downstream: {<<: {package: app}, repo: edge}\n  pipeline:", 1),
	} {
		inputs := mustLoad(t, text)
		require.Len(t, inputs.Variants, 1, reason)
		assert.Equal(t, want, inputs.Variants[0].PackageVariant, reason)
	}
}

func TestEveryMistakeIsReportedAtItsLine(t *testing.T) {
	_, err := load(variantYAML + `  adoptionPolicy: adoptExistng
  suspend: "yes"
  pipline:
    mutators:
    - image: set-namespace:v0.4.1
      configMap: {replicas: 3}
  injectors:
  - kind: ConfigMap
  labels: [a]
  zzz: 1
`)
	var mistakes Mistakes
	require.ErrorAs(t, err, &mistakes)
	want := []string{
		`^<stdin>:8: spec.adoptionPolicy: .*did you mean "adoptExisting"\?`,
		`^<stdin>:9: spec.suspend: must be true or false`,
		`^<stdin>:10: spec.pipline: unknown field; did you mean "pipeline"\?`,
		`^<stdin>:13: spec.pipline.mutators\[0\].configMap\[replicas\]: .*write "3" with the quotes`,
		`^<stdin>:15: spec.injectors\[0\].name: Required`,
		`^<stdin>:16: spec.labels: must be a map, not a list`,
		`^<stdin>:17: spec.zzz: unknown field; the fields here are adoptionPolicy, `,
	}
	require.Len(t, mistakes, len(want), err.Error())
	for i, pattern := range want {
		assert.Regexp(t, pattern, mistakes[i].Error())
	}
}

func TestSingleMistakes(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(variantYAML, old, replacement, 1) }
	cases := []struct{ reason, text, want string }{
		{"a misspelt field is not also missing", edit("upstream", "upstraem"), `<stdin>:6: spec.upstraem: unknown field; did you mean "upstream"?`},
		{"a slip in the kind does not drop the variant", edit("PackageVariant", "PackageVarient"), `<stdin>:2: kind: must be "PackageVariant"`},
		{"nor does one in the group", edit("config.porch", "porch"), `<stdin>:1: apiVersion: must be "config.porch.kpt.dev/v1alpha1"`},
		{"a float would lose digits", edit("3", "1.10"), `<stdin>:6: spec.upstream.revision: must be a whole number or a string: write "1.10"`},
		{"a cluster would refuse the name", edit("name: edge", "name: Edge"), `<stdin>:4: metadata.name: Invalid value`},
		{"a duplicate names both places", variantYAML + "---\n" + variantYAML, `<stdin>:12: metadata.name: PackageVariant "edge" is already defined at <stdin>:4`},
		{"broken YAML", variantYAML + "  labels: a: b\n", `<stdin>:8: `},
		{"runaway nesting", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), `limit`},
		{"a file past the limit", strings.Repeat("#", krm.MaxFileBytes+1), `<stdin>: is larger than the limit of 16 MiB`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			_, err := load(c.text)
			require.ErrorContains(t, err, c.want)
			assert.Len(t, err, 1)
		})
	}
}

// A Repository that went unread would take its package out of every set, and --prune would remove it.
func TestASlipDoesNotDropARepository(t *testing.T) {
	repository := func(apiVersion, kind string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: edge}\n---\n" + variantYAML
	}
	const right = "config.porch.kpt.dev/v1alpha1"
	for _, kind := range []string{"repository", "REPOSITORY", "Repositry", "Repository."} {
		_, err := load(repository(right, kind))
		require.ErrorContains(t, err, `<stdin>:2: kind: must be "Repository"`, kind)
	}
	for _, apiVersion := range []string{"", "porch.kpt.dev/v1alpha1", "config.porch.kpt.dve/v1alpha1", "config.porch.kpt.dev/v1"} {
		_, err := load(repository(apiVersion, "Repository"))
		require.ErrorContains(t, err, `<stdin>:1: apiVersion: must be "`+right+`"`, apiVersion)
	}
	for metadata, want := range map[string]string{
		"{name: }":                           "<stdin>:3: metadata.name: Required value",
		"{labels: {tier: edge}}":             "<stdin>:3: metadata.name: Required value",
		"{name: edge, lables: {tier: edge}}": `<stdin>:3: metadata.lables: unknown field; did you mean "labels"?`,
	} {
		_, err := load(strings.Replace(repository(right, "Repository"), "{name: edge}", metadata, 1))
		require.ErrorContains(t, err, want)
	}
	assert.NotNil(t, mustLoad(t, repository(right, "Repository")).Repository("", "edge"))
	assert.Nil(t, mustLoad(t, repository("git.example.com/v1", "Repository")).Repository("", "edge"), "another project's kind")
}

func TestFolders(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"a/b/v.YML": variantYAML, "README.md": "a: b: c", ".git/v.yaml": variantYAML, "repos/v.yaml": variantYAML})
	inputs := Read([]string{dir, filepath.Join(dir, "a/b/v.YML")}, nil, filepath.Join(dir, "repos"))
	assert.Empty(t, inputs.Unreadable)
	assert.Len(t, inputs.Variants, 1, "a file is read once, and hidden and skipped folders not at all")

	require.NoError(t, os.Symlink(filepath.Join(dir, "repos/v.yaml"), filepath.Join(dir, "a/link.yaml")))
	require.NoError(t, os.Symlink("../repos", filepath.Join(dir, "a/shared")))
	_, err := Load([]string{filepath.Join(dir, "a"), filepath.Join(dir, "absent")}, nil)
	require.ErrorContains(t, err, "shared: is a link to a folder")
	require.ErrorContains(t, err, "link.yaml: path escapes")
	assert.ErrorContains(t, err, "absent: no such file")
}
