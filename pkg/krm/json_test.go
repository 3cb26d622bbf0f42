package krm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestCheckJSON(t *testing.T) {
	const good = "{\n\"apiVersion\": \"v1\",\n\"data\": {\"a\": [1, 2], \"url\": \"http://a/{{b}}\"},\n\"kind\": \"Thing\"\n}\n"
	with := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	broken := with(`"v1",`, `"v1"`)
	for _, c := range []struct {
		reason, text, want string
	}{
		{"a resource", good, ""},
		{"a missing comma", broken, "a.json:3: invalid character"},
		{"with a BOM and CRLF", "\uFEFF" + strings.ReplaceAll(broken, "\n", "\r\n"), "a.json:3: invalid character"},
		{"one that YAML would take for a string", with("1, 2", "1 2"), "a.json:3: invalid character '2'"},
		{"a lost bracket", with(`"},`, `",`), "a.json:5: unexpected end"},
		{"several resources", good + good, ""},
		{"the second of them", good + broken, "a.json:8: invalid character"},
		{"kpt reads a trailing comma", with(`"Thing"`, `"Thing",`), ""},
		{"a Go template", with("[1, 2]", "{{ .List }}"), ""},
		{"one for envsubst", with("[1, 2]", "${LIST}"), ""},
		{"an Azure template with a comment", "{ // mine\n\"resources\": [" + good + "]}", ""},
		{"other data", `{"kind": "a" "b": 1}`, ""},
	} {
		t.Run(c.reason, func(t *testing.T) {
			if err := krm.CheckJSON(krm.Files{"a.json": c.text}); c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.want)
			}
		})
	}
	assert.NoError(t, krm.CheckJSON(krm.Files{"a.json": broken, ".krmignore": "a.json\n"}))
	assert.NoError(t, krm.CheckJSON(krm.Files{"templates/a.json": broken, "Chart.yaml": ""}))
}
