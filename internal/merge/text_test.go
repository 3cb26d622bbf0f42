package merge_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

func TestOtherFilesMerge(t *testing.T) {
	const absent = "(absent)"
	for _, c := range []struct{ reason, name, base, upstream, local, want, report string }{
		{reason: "separate lines", base: "a\nb\nc\n", upstream: "A\nb\nc\n", local: "a\nb\nC\n", want: "A\nb\nC\n"},
		{reason: "local line ends stay", base: "a\nb\nc\n", upstream: "A\nb\nc\n", local: "\ufeffa\r\nb\r\nC", want: "\ufeffA\r\nb\r\nC"},
		{reason: "upstream's new line ends come down", base: "a\r\n", upstream: "a\n", local: "a\r\n", want: "a\n"},
		{reason: "only the lines in conflict are overwritten", base: "a\nb\nc\n", upstream: "a\nb\nU\n", local: "A\nb\nL\n", want: "A\nb\nU\n",
			report: `f.md: line 3: upstream has "U\n", local had "L\n"`},
		{reason: "both added it", base: absent, upstream: "u\n", local: "l\n", want: "u\n", report: `f.md: upstream has "u\n", local had "l\n"`},
		{reason: "both added it, and differ in a line", base: absent, upstream: "a\nu\nc\n", local: "a\r\nl\r\nc\r\n", want: "a\nu\nc\n",
			report: `f.md: line 2: upstream has "u\n", local had "l\n"`},
		{reason: "JSON merges by lines, also in a list with no key", name: "d.json", base: "[\n1,\n2,\n3\n]\n", upstream: "[\n0,\n2,\n3\n]\n", local: "[\n1,\n2,\n4\n]\n", want: "[\n0,\n2,\n4\n]\n"},
		{reason: "and by fields where its lines clash", name: "d.json",
			base: "{\n\t\"a\": 1\n}\n", upstream: `{"a": 1, "u": 1}`, local: "{\n\t\"a\": 1,\n\t\"l\": 1\n}\n", want: "{\n\t\"a\": 1,\n\t\"l\": 1,\n\t\"u\": 1\n}\n"},
		{reason: "JSON never gets a key twice", name: "d.json",
			base: "{\n\"a\":1,\n\"b\":1\n}\n", upstream: "{\n\"k\":1,\n\"a\":1,\n\"b\":1\n}\n", local: "{\n\"a\":1,\n\"k\":2,\n\"b\":1\n}\n", want: "{\n\"k\":1,\n\"a\":1,\n\"b\":1\n}\n",
			report: `d.json: line 2: upstream has "\"k\":1,\n", local had ""; line 4: upstream has "", local had "\"k\":2,\n"`},
		{reason: "deleted upstream", base: "a\n", upstream: absent, local: "a\r\n", want: absent},
		{reason: "deleted upstream and edited", base: "a\n", upstream: absent, local: "l\n", want: absent,
			report: `f.md: upstream has (deleted), local had "l\n"`},
		{reason: "deleted locally", base: "a\n", upstream: "u\n", local: absent, want: absent,
			report: "f.md: the file stays deleted: it was changed upstream but deleted locally"},
		{reason: "an empty file is a file", base: absent, upstream: "", local: absent, want: ""},
		{reason: "a binary file is replaced", base: "\xff\n", upstream: "\xff\r\n", local: "\xff\n", want: "\xff\r\n"},
		{reason: "a binary file is never merged by lines", base: "\x00\nb\nc\n", upstream: "\x00\nb\nUU\n", local: "\x01\nb\nc\x00\n", want: "\x00\nb\nUU\n",
			report: `f.md: upstream has "7 bytes of binary data", local had "7 bytes of binary data"`},
		{reason: "a template is text", name: "t.yaml", base: "a: {{ .a }}\n\nb: 1\n", upstream: "a: {{ .u }}\n\nb: 1\n", local: "a: {{ .a }}\n\nb: 2\n", want: "a: {{ .u }}\n\nb: 2\n"},
		{reason: "Porch's new indentation of plain YAML is no edit", name: "values.yaml",
			base: "m:\n    a: 1\n    b: 1\n", upstream: "m:\n    a: 2\n    b: 1\n", local: "m:\n  a: 1\n  b: 2\n", want: "m:\n  a: 2\n  b: 2\n"},
		{reason: "Porch dropping a file of comments is no deletion", name: "c.yaml", base: "# a\n", upstream: "# u\n", local: absent, want: "# u\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			name := cmp.Or(c.name, "f.md")
			holding := func(text string) krm.Files {
				if text == absent {
					return pkg()
				}
				return pkg(name, text)
			}
			result := merged(t, holding(c.base), holding(c.upstream), holding(c.local))
			assert.Equal(t, without(holding(c.want), "Kptfile"), without(result.Files, "Kptfile"))
			assert.Equal(t, c.report, strings.Join(append(conflicts(result), result.Kept...), "\n"))
		})
	}
}

func TestAConflictInASecretThatIsMergedAsTextHidesItsValues(t *testing.T) {
	secret := func(password string) string {
		return "{{- if .Values.on }}\nkind: Secret\nstringData:\n  password: " + password + "\n{{- end }}\n"
	}
	base := pkg("chart/secret.yaml", secret("base"))
	result := merged(t, base, with(base, "chart/secret.yaml", secret("theirs")), with(clone(t, base), "chart/secret.yaml", secret("hunter2")))
	assert.Equal(t, []string{"chart/secret.yaml: line 4: upstream has (hidden), local had (hidden)"}, conflicts(result))
	assert.NotContains(t, result.Files["Kptfile"], "hunter2")
}

func TestAnEditStaysInItsDocumentWhenOthersAreInserted(t *testing.T) {
	const inserted, first, second = "name: new\n", "name: a\nsize: s\n", "name: b\n"
	base := pkg("list.yaml", documents(first, second))
	result := merged(t, base, with(base, "list.yaml", documents(first+"zone: z\n", second)), with(clone(t, base), "list.yaml", documents(inserted, first, second)))
	assert.Equal(t, documents(inserted, first+"zone: z\n", second), result.Files["list.yaml"])
	assert.Empty(t, result.Conflicts)
}

func TestBase64IsNeverMergedByLines(t *testing.T) {
	for kind, field := range map[string]string{"Secret": "data", "ConfigMap": "binaryData"} {
		base := pkg("a.yaml", resource(kind, "a", field+":\n  k: |\n    AAAA\n    BBBB\n    CCCC\n"))
		upstream := edited(t, base, "a.yaml", "AAAA", "UUUU")
		result := merged(t, base, upstream, edited(t, clone(t, base), "a.yaml", "CCCC", "LLLL"))
		assert.Len(t, result.Conflicts, 1, kind)
		assert.Equal(t, clone(t, upstream)["a.yaml"], result.Files["a.yaml"])
	}
}

func TestAConflictInALongStringShowsItsLinesAndHoldsTheWholeValue(t *testing.T) {
	var text strings.Builder
	for line := range 40 {
		fmt.Fprintf(&text, "\n    option_%d = off", line+1)
	}
	base := pkg("a.yaml", configMap("a", "conf: |"+text.String()))
	set := func(files krm.Files, value string, options ...int) krm.Files {
		for _, option := range options {
			files = edited(t, files, "a.yaml", fmt.Sprintf("_%d = off", option), fmt.Sprintf("_%d = %s", option, value))
		}
		return files
	}
	local := set(clone(t, base), "l", 5, 20, 25, 30, 35)
	result := merged(t, base, set(base, "u", 1, 20, 25, 30, 35), local)
	assert.Equal(t, set(set(clone(t, base), "l", 5), "u", 1, 20, 25, 30, 35)["a.yaml"], result.Files["a.yaml"])
	assert.Equal(t, []string{`a.yaml: ConfigMap a: data.conf: line 20: upstream has "option_20 = u\n", local had "option_20 = l\n"; ` +
		`line 25: upstream has "option_25 = u\n", local had "option_25 = l\n"; line 30: upstream has "option_30 = u\n", local had "option_30 = l\n"; and 1 more`},
		conflicts(result))

	ifLocalWins := set(local, "u", 1)["a.yaml"]
	assert.Equal(t, decoded(t, ifLocalWins)["data"], decoded(t, "data: {conf: "+yamlnode.OneLine(result.Conflicts[0].Local)+"}")["data"])
	open := stillOpen(result, with(result.Files, "a.yaml", ifLocalWins))
	assert.Empty(t, open)
}
