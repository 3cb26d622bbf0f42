package mutate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	contextFile = "package-context.yaml"
	contextHead = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\n"
	contextText = contextHead + "data:\n    name: app   # set by Porch\n    tier: small\n"
)

func TestContextEditsOnlyItsKeys(t *testing.T) {
	const setZone = "packageContext: {data: {zone: a}}"
	const withZone = contextText + "    zone: a\n"
	crlf := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range []struct {
		reason, spec string
		files, want  krm.Files
	}{
		{"a new key follows the file's style", setZone, pkg(contextFile, contextText), pkg(contextFile, withZone)},
		{"CRLF and a BOM stay", setZone, pkg(contextFile, crlf(contextText)), pkg(contextFile, crlf(withZone))},
		{"the context may live anywhere", setZone,
			pkg("etc/all.yaml", emptyKptfile+"---\n"+contextText), pkg("etc/all.yaml", emptyKptfile+"---\n"+withZone)},
		{"a subpackage's context is not the package's", setZone,
			pkg("a/Kptfile", emptyKptfile, "a/"+contextFile, contextText, "b.yaml", contextText),
			pkg("a/Kptfile", emptyKptfile, "a/"+contextFile, contextText, "b.yaml", withZone)},
		{"a null data takes keys", setZone, pkg(contextFile, contextHead+"data:\n"), pkg(contextFile, contextHead+"data:\n  zone: a\n")},
		{"removal wins over data", "packageContext: {data: {tier: big}, removeKeys: [tier, absent]}",
			pkg(contextFile, contextText), pkg(contextFile, strings.TrimSuffix(contextText, "    tier: small\n"))},
		{"neighbours of a changed key keep their text", "packageContext: {data: {b: '2', d: x}, removeKeys: [c]}",
			pkg(contextFile, contextHead+"data:\n  # first\n  a: &a 'one'  # kept\n\n  b: \"1\" # why\n  c: 3\n  e: *a\n"),
			pkg(contextFile, contextHead+"data:\n  # first\n  a: &a 'one'  # kept\n\n  b: \"2\" # why\n  e: *a\n  d: x\n")},
		{"the only key can give way to another", "packageContext: {data: {b: x}, removeKeys: [a]}",
			pkg(contextFile, contextHead+"data: # mine\n    a: x\n"), pkg(contextFile, contextHead+"data: # mine\n    b: x\n")},
		{"removal alone creates no context", "packageContext: {removeKeys: [tier]}", pkg(), pkg()},
		{"other quoting is no difference", setZone, pkg(contextFile, contextText+"    zone: 'a'\n"), pkg(contextFile, contextText+"    zone: 'a'\n")},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, c.want, apply(t, c.files, variant(t, c.spec)).Files)
		})
	}
}

func TestContextIsCreatedAndStringsStayStrings(t *testing.T) {
	files := apply(t, pkg(), variant(t, `packageContext: {data: {zone: "on", id: "007", "y": "", "1": "a: b\n- c"}}`)).Files

	context := decode(t, files, contextFile)
	assert.Equal(t, map[string]any{"zone": "on", "id": "007", "y": "", "1": "a: b\n- c"}, context.Data)
	assert.Equal(t, "true", context.Metadata.Annotations["config.kubernetes.io/local-config"])
}

func TestContextLeavesAnotherFileOfItsName(t *testing.T) {
	files := apply(t, pkg(contextFile, "just: notes\n"), variant(t, "packageContext: {data: {zone: a}}")).Files

	assert.Equal(t, "just: notes\n", files[contextFile])
	assert.Equal(t, "a", decode(t, files, "package-context-2.yaml").Data["zone"])
}

func TestTwoContextsAreRefused(t *testing.T) {
	_, err := mutate.Apply(pkg("a.yaml", contextText, "b.yaml", contextText), variant(t, "packageContext: {data: {zone: a}}"), nil)

	require.ErrorContains(t, err, "a.yaml and b.yaml both hold")
}
