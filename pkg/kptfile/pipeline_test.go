package kptfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

const head = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

func TestSetPipeline(t *testing.T) {
	one := []v1alpha1.Function{{Image: "new"}}
	prepend := &v1alpha1.Pipeline{Mutators: one}
	appended := &v1alpha1.Pipeline{Mutators: one, Position: v1alpha1.Append}
	const list, ours = "pipeline:\n  mutators:\n", "  - image: new\n    name: PackageVariant.a..0\n"
	for _, c := range []struct {
		reason   string
		pipeline *v1alpha1.Pipeline
		text     string
		want     string
	}{
		{"an absent pipeline is made", prepend, "", list + ours},
		{"a null pipeline is filled", prepend, "pipeline: ~\n", list + ours},
		{"an empty list keeps its comment", prepend, "pipeline:\n  mutators: [] # none\n", "pipeline:\n  mutators: # none\n" + ours},
		{"a comment stays above its function", prepend, list + "  # about x\n  - image: x\n", list + ours + "  # about x\n  - image: x\n"},
		{"append goes last", appended, list + "  - image: x\n    # tag: v2\n# end\n", list + "  - image: x\n    # tag: v2\n" + ours + "# end\n"},
		{"a change of position moves only ours", appended, list + ours + "  - image: x # x\n", list + "  - image: x # x\n" + ours},
		{"mutators go above validators", prepend, "pipeline:\n  validators:\n  - image: x\n", list + ours + "  validators:\n  - image: x\n"},
		{"a flow list stays flow", prepend, "pipeline: {mutators: [{image: x}]}\n", "pipeline: {mutators: [{image: new, name: PackageVariant.a..0}, {image: x}]}\n"},
		{"wide lists stay wide", prepend, "pipeline:\n    mutators:\n        -   image: x\n",
			"pipeline:\n    mutators:\n        -   image: new\n            name: PackageVariant.a..0\n        -   image: x\n"},
		{"a function that is right keeps its text", prepend, list + "  - {name: 'PackageVariant.a..0', image: \"new\"} # ok\n",
			list + "  - {name: 'PackageVariant.a..0', image: \"new\"} # ok\n"},
		{"stale copies go wherever they are", prepend, list + ours + "  - image: x\n" + ours + "  # about y\n  - image: y\n",
			list + ours + "  - image: x\n  # about y\n  - image: y\n"},
		{"a variant with a longer name is another", nil, list + "  - name: PackageVariant.a.b..0\n" + ours, list + "  - name: PackageVariant.a.b..0\n"},
		{"the last function takes the pipeline along", nil, list + ours + "info: {}\n", "info: {}\n"},
		{"somebody's empty list stays", nil, "pipeline:\n  mutators: []\n", "pipeline:\n  mutators: []\n"},
		{"a list with a comment stays, empty", nil, "pipeline:\n  mutators: # none\n" + ours, "pipeline:\n  mutators: [] # none\n"},
		{"a list that is an alias gets its own copy", prepend, "x: &l\n- image: x\npipeline:\n  mutators: *l\n", "x: &l\n- image: x\n" + list + ours + "  - image: x\n"},
		{"other documents stay", prepend, "---\nkind: Other\n", list + ours + "---\nkind: Other\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, head+c.want, setPipeline(t, head+c.text, "a", c.pipeline))
		})
	}
}

func TestSetPipelineWritesEveryField(t *testing.T) {
	fn := v1alpha1.Function{
		Image: "example.com/f", Exec: "./f -v", Tag: "1.2", When: "size(x) > 0", ConfigPath: "f.yaml", Name: "f",
		ConfigMap: map[string]string{"source": "def f():\n  pass\n", "on": "007", "empty": ""},
		ConfigRef: &v1alpha1.ConfigReference{APIVersion: "v1", Kind: "ConfigMap", Name: "c", Namespace: "ns"},
		Selectors: []v1alpha1.Selector{{Kind: "Pod", Labels: map[string]string{"a": "yes"}}},
		Exclude:   []v1alpha1.Selector{{Annotations: map[string]string{"b": "c"}}},
	}
	text := setPipeline(t, head, "a.b", &v1alpha1.Pipeline{Validators: []v1alpha1.Function{fn}})
	fn.Name = "PackageVariant.a.b.f.0"
	assert.Equal(t, []v1alpha1.Function{fn}, parse(t, text).Validators)
	assert.Equal(t, head+`pipeline:
  validators:
  - image: example.com/f
    exec: ./f -v
    tag: "1.2"
    when: size(x) > 0
    configPath: f.yaml
    configMap:
      empty: ""
      "on": "007"
      source: |
        def f():
          pass
    configRef:
      apiVersion: v1
      kind: ConfigMap
      name: c
      namespace: ns
    name: PackageVariant.a.b.f.0
    selectors:
    - kind: Pod
      labels:
        a: "yes"
    exclude:
    - annotations:
        b: c
`, text)
}

func TestSetPipelineRefuses(t *testing.T) {
	one := []v1alpha1.Function{{Image: "new"}}
	for _, c := range []struct {
		reason, text string
		pipeline     v1alpha1.Pipeline
		want         string
	}{
		{"a list shared through an alias", head + "pipeline:\n  mutators: &l\n  - image: x\n  validators: *l\n", v1alpha1.Pipeline{Mutators: one}, "line 8: changing pipeline.mutators would also change the alias *l"},
		{"a duplicate list", head + "pipeline:\n  mutators: []\n  mutators: []\n", v1alpha1.Pipeline{}, `line 7: duplicate key "mutators"`},
		{"a pipeline that is a list", head + "pipeline: [x]\n", v1alpha1.Pipeline{}, "line 5: pipeline must be a mapping"},
		{"functions that are no list", head + "pipeline:\n  mutators: x\n", v1alpha1.Pipeline{}, "line 6: pipeline.mutators must be a list"},
		{"an empty file", "", v1alpha1.Pipeline{}, "no document has `kind: Kptfile`"},
		{"two Kptfiles", head + "---\n" + head, v1alpha1.Pipeline{}, "line 6: a second Kptfile"},
		{"a name that would not parse back", head, v1alpha1.Pipeline{Validators: []v1alpha1.Function{{Name: "b.c"}}}, "pipeline.validators[0].name"},
		{"an unknown position", head, v1alpha1.Pipeline{Position: "middle"}, "pipeline.position"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := kptfile.SetPipeline(c.text, "a", &c.pipeline)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestOwnedBy(t *testing.T) {
	for name, owner := range map[string]string{
		"PackageVariant.a..0":      "a",
		"PackageVariant.a.b.12":    "a",
		"PackageVariant.a.b..0":    "a.b",
		"PackageVariant.a.b.f.0":   "a.b",
		"PackageVariant.a.0.1.2":   "a.0",
		"PackageVariant.ab..0":     "ab",
		"PackageVariant.a.0":       "",
		"PackageVariant.a.f.":      "",
		"PackageVariant.a.f.-1":    "",
		"my-PackageVariant.a.f.0":  "",
		"PackageVariant.a.f.first": "",
	} {
		for _, variant := range []string{"a", "a.b", "a.0", "ab"} {
			assert.Equal(t, variant == owner, kptfile.OwnedBy(name, variant), "%s by %s", name, variant)
		}
	}
}

func setPipeline(t testing.TB, text, variant string, p *v1alpha1.Pipeline) string {
	t.Helper()
	got, err := kptfile.SetPipeline(text, variant, p)
	require.NoError(t, err, text)
	return got
}
