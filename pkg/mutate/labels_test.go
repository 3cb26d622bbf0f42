package mutate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	bareNamespace = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team # ours\n"
	namespace     = bareNamespace + "  labels:\n    own: package\n"
	labelFile     = "namespaceLabels: [{configMapRef: {name: labels, key: k}}]"
)

type labels = map[string]any

func TestLabelLayers(t *testing.T) {
	for _, c := range []struct {
		reason string
		// specs are successive values of namespaceLabels.
		specs []string
		want  labels
	}{
		{"a later layer wins", []string{"[{labels: {a: '1', b: '1'}}, {labels: {b: 'on'}}]"}, labels{"own": "package", "a": "1", "b": "on"}},
		{"the package's own label is kept", []string{"[{labels: {own: x}}]"}, labels{"own": "package"}},
		{"overwrite replaces it", []string{"[{labels: {own: x}, overwrite: true}]"}, labels{"own": "x"}},
		{"a later layer wins over an overwrite", []string{"[{labels: {own: x}, overwrite: true}, {labels: {own: z}}]"}, labels{"own": "z"}},
		{"an empty value removes the package's label", []string{"[{labels: {own: ''}}]"}, nil},
		{"an empty value removes an earlier layer's", []string{"[{labels: {a: x}}, {labels: {a: ''}}]"}, labels{"own": "package"}},
		{"a removed label can be set again", []string{"[{labels: {own: ''}}, {labels: {own: x}}]"}, labels{"own": "x"}},
		{"our label follows its layer", []string{"[{labels: {a: x}}]", "[{labels: {a: z}}]"}, labels{"own": "package", "a": "z"}},
		{"our label goes with its layer", []string{"[{labels: {a: x}}, {labels: {b: x}}]", "[{labels: {b: x}}]"}, labels{"own": "package", "b": "x"}},
		{"an overwritten original does not come back", []string{"[{labels: {own: x}, overwrite: true}]", "[]"}, nil},
		{"an equal value stays the package's", []string{"[{labels: {own: package, a: x}, overwrite: true}]", "[]"}, labels{"own": "package"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			files := pkg("ns.yaml", namespace)
			for _, spec := range c.specs {
				files = apply(t, files, variant(t, "namespaceLabels: "+spec)).Files
			}
			assert.Equal(t, c.want, decode(t, files, "ns.yaml").Metadata.Labels)
		})
	}
}

func TestLabelsReachEveryNamespaceAndLeaveNoTrace(t *testing.T) {
	original := pkg("a.yaml", bareNamespace, "b.yaml", "apiVersion: example.com/v1\nkind: Namespace\nmetadata:\n  name: other\n")
	pv := templated(t, "{apiVersion: v1, kind: Namespace, metadata: {name: made}}")
	pv.Spec.NamespaceLabels = variant(t, "namespaceLabels: [{labels: {a: x}}]").Spec.NamespaceLabels

	files := apply(t, original, pv).Files

	assert.Equal(t, labels{"a": "x"}, decode(t, files, "a.yaml").Metadata.Labels)
	assert.Equal(t, labels{"a": "x"}, decode(t, files, "templated/base/namespace-made.yaml").Metadata.Labels)
	assert.Equal(t, original["b.yaml"], files["b.yaml"], "only the core kind is a Namespace")
	assert.Equal(t, original, apply(t, files, variant(t, "")).Files)
}

func TestAParentsLabelsAreThePackagesOwn(t *testing.T) {
	parent := variant(t, "namespaceLabels: [{labels: {a: parent}}]")
	parent.Name = "parent"
	inherited := apply(t, pkg("ns.yaml", bareNamespace), parent).Files

	files := apply(t, inherited, variant(t, "namespaceLabels: [{labels: {a: child, b: child}}]")).Files

	assert.Equal(t, labels{"a": "parent", "b": "child"}, decode(t, files, "ns.yaml").Metadata.Labels)
	assert.Equal(t, inherited, apply(t, files, variant(t, "")).Files)
}

func TestLabelFiles(t *testing.T) {
	for _, c := range []struct {
		reason, text string
		want         labels
	}{
		{"comments only", "# nothing\n\n", labels{"own": "package"}},
		{"values are taken as written", "a: true\nb: 1.30 # a version\nc: 007\n", labels{"own": "package", "a": "true", "b": "1.30", "c": "007"}},
		{"an alias is its value", "a: &level x\nb: *level\n", labels{"own": "package", "a": "x", "b": "x"}},
		{"no value removes", "own:\na: x\n", labels{"a": "x"}},
		{"CRLF, a BOM and several documents", "\uFEFF# defaults\r\na: x\r\n---\r\nb: x", labels{"own": "package", "a": "x", "b": "x"}},
		{"Pod Security", "pod-security.kubernetes.io/warn: baseline\npod-security.kubernetes.io/warn-version: v1.34\nown: ''",
			labels{"pod-security.kubernetes.io/warn": "baseline", "pod-security.kubernetes.io/warn-version": "v1.34"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			files := apply(t, pkg("ns.yaml", namespace), variant(t, labelFile), configMap("labels", "k", c.text)).Files
			assert.Equal(t, c.want, decode(t, files, "ns.yaml").Metadata.Labels)
		})
	}
}

func TestBadLabelFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"properties syntax", "a=b\n", `line 1: expected "key: value" lines`},
		{"a bad key", "# c\na b: x\n", `line 2: label "a b": name part must consist of`},
		{"a bad value", "a: x y\n", `line 1: label "a": a valid label must`},
		{"a nested value", "a: {b: c}\n", "the value must be text"},
		{"a repeated key", "a: x\n---\na: z\n", "line 3: label \"a\": the key appears twice"},
		{"an unknown level", "pod-security.kubernetes.io/enforce: Baseline\n", `privileged, baseline or restricted, not "Baseline"`},
		{"a version with no v", "pod-security.kubernetes.io/audit-version: 1.30\n", `latest or like v1.34, not "1.30"`},
		{"a misspelt mode", "pod-security.kubernetes.io/enforced: baseline\n", "are enforce, audit and warn"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := mutate.Apply(pkg("ns.yaml", namespace), variant(t, labelFile), objects{configMap("labels", "k", c.text)})
			require.ErrorContains(t, err, `spec.namespaceLabels[0]: key "k" of ConfigMap "labels": `)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestADamagedLabelRecordIsRefused(t *testing.T) {
	files := pkg("ns.yaml", namespace+"  annotations:\n    config.porch.kpt.dev/namespace-labels: own\n")

	_, err := mutate.Apply(files, variant(t, ""), nil)

	require.ErrorContains(t, err, `ns.yaml: Namespace "team": the annotation config.porch.kpt.dev/namespace-labels is not`)
}
