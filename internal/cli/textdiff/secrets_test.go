package textdiff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

const secretHead = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"

func TestNoDiffShowsASecretsValues(t *testing.T) {
	for reason, text := range map[string]string{
		"data":               secretHead + "data:\n  user: STAYS\n  password: MOVES\n",
		"a block":            secretHead + "stringData:\n  key: |\n    STAYS\n    MOVES\n",
		"flow style":         "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {a: STAYS, b: MOVES}}\n",
		"JSON":               `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "STAYS", "b": "MOVES"}}`,
		"CRLF and a BOM":     "\ufeff" + strings.ReplaceAll(secretHead+"data:\n  a: STAYS\n  b: MOVES\n", "\n", "\r\n"),
		"a second document":  "kind: ConfigMap\n---\n# empty\n---\n" + secretHead + "data: {a: STAYS, b: MOVES}\n",
		"a List":             "kind: List\nitems:\n- kind: Secret\n  data: {a: STAYS, b: MOVES}\n",
		"a SecretList":       "kind: SecretList\nitems:\n- data: {a: STAYS, b: MOVES}\n",
		"an alias":           secretHead + "  labels: {a: &x MOVES}\ndata: {a: STAYS, b: *x}\n",
		"a merge key":        secretHead + "defaults: &d {a: STAYS}\ndata:\n  <<: *d\n  a: MOVES\n",
		"a comment":          secretHead + "data:\n  a: MOVES # STAYS\n",
		"comments around":    "# STAYS\n" + secretHead + "# STAYS\ndata: # STAYS\n  # was MOVES\n  a: MOVES\n  # b: STAYS\n\n# STAYS\ntype: Opaque\n",
		"kubectl's own copy": secretHead + "  annotations:\n    last-applied: '{\"data\":{\"a\":\"STAYS\",\"b\":\"MOVES\"},\"kind\":\"Secret\"}'\n",
		"a broken kind":      "apiVersion: v1\nkind Secret\ndata:\n  a: STAYS\n  b: MOVES\n",
		"a broken field":     secretHead + "stringData\n  a: STAYS\n  b: MOVES\n",
		"a template":         secretHead + "{{- if .Values.x }}\ndata:\n  a: STAYS\n  b: MOVES\n{{- end }}\n",
	} {
		t.Run(reason, func(t *testing.T) {
			before, after := krm.Files{"s.yaml": text}, krm.Files{"s.yaml": strings.ReplaceAll(text, "MOVES", "MOVED")}
			for _, changes := range [][]Change{Compare(before, after), Compare(nil, after), Compare(before, nil)} {
				require.Len(t, changes, 1)
				assert.NotRegexp(t, "STAYS|MOVE", changes[0].Unified(""))
				assert.Contains(t, changes[0].Hunks, "(hidden")
			}
			assert.Regexp(t, `(?m)^\+.*\(hidden, changed\)`, Compare(before, after)[0].Hunks)
		})
	}
}

func TestTheRestOfASecretIsShown(t *testing.T) {
	before := krm.Files{"s.yaml": secretHead + "type: Opaque\ndata:\n  same: YQ==\n  gone: Yg==\n"}
	after := krm.Files{"s.yaml": secretHead + "type: Custom\ndata:\n  same: YQ==\n  new: Yw==\n"}
	assert.Contains(t, Compare(before, after)[0].Hunks, "-type: Opaque\n+type: Custom\n data:\n   same: (hidden)\n-  gone: (hidden)\n+  new: (hidden)\n")
}

func TestAReferenceToASecretIsLeftAsItIs(t *testing.T) {
	text := "kind:   Gateway\nrefs: [{kind: Secret, name: tls}]\n"
	assert.Contains(t, Compare(nil, krm.Files{"g.yaml": text})[0].Hunks, "+kind:   Gateway\n+refs: [{kind: Secret, name: tls}]\n")
}

func TestDifferentHiddenValuesAreNotOneChange(t *testing.T) {
	secret := func(value string) krm.Files { return krm.Files{"s.yaml": secretHead + "data:\n  a: " + value + "\n"} }
	var changes Grouper
	changes.Add("east", Compare(secret("old"), secret("one")))
	changes.Add("west", Compare(secret("old"), secret("two")))
	assert.Len(t, changes.Groups(), 2)
}

func TestNoDiffShowsACopyOfASecretsValue(t *testing.T) {
	const config = "kind: ConfigMap\nmetadata:\n  annotations: {config.kubernetes.io/local-config: 'true'}\ndata:\n  plain: visible\n  pw: "
	for reason, c := range map[string]struct{ secret, other string }{
		"a context key":                 {"stringData: {p: MOVES}", config + "MOVES"},
		"a part of the value":           {"stringData: {p: 'db://me:MOVES@host'}", config + "MOVES"},
		"a setter that has not yet run": {"stringData:\n  p: x # kpt-set: ${pw}", config + "MOVES"},
		"an escaped value":              {`stringData: {p: "it's MOVES"}`, config + "'it''s MOVES'"},
		"a comment":                     {"stringData: {p: MOVES}", config + "x # MOVES"},
		"a text file":                   {"stringData: {p: MOVES}", "visible\nPASSWORD=MOVES"},
		"a decoded value":               {"data: {p: TU9WRVM=, q: TU9WRUQ=}", config + "MOVES"},
	} {
		t.Run(reason, func(t *testing.T) {
			version := func(value string) krm.Files {
				return krm.Files{"other": strings.ReplaceAll(c.other, "MOVES", value) + "\n", "s.yaml": secretHead + strings.ReplaceAll(c.secret, "MOVES", value) + "\n"}
			}
			before, after := version("MOVES"), version("MOVED")
			for _, changes := range [][]Change{Compare(before, after), Compare(nil, after), Compare(before, nil)} {
				assert.NotContains(t, changes[0].Hunks, "MOVE")
				assert.Contains(t, changes[0].Hunks, "visible")
			}
			assert.Regexp(t, `(?m)^\+.*\(hidden, changed\)`, Compare(before, after)[0].Hunks)
		})
	}
}

func TestCommonTextsAreNoCopiesOfASecret(t *testing.T) {
	files := krm.Files{"a.yaml": "kind: Role\nadmin: administrator\nreplicas: 1\nenabled: true\n", "s.yaml": secretHead + "stringData: {a: admin, b: '1', c: 'true'}\n"}
	assert.False(t, Compare(nil, files)[0].Hidden)
}
