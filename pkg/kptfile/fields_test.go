package kptfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

func TestParse(t *testing.T) {
	assert.Equal(t, &kptfile.Kptfile{
		Name:        "app",
		Annotations: map[string]string{"k": "true"},
		Lock:        &kptfile.Lock{Repo: "r.git", Directory: "d", Ref: "v1", Commit: "0123"},
		Gates:       []string{"g"},
		Conditions:  []kptfile.Condition{{Type: "g", Status: "True", Reason: "R", Message: "m"}},
		Mutators:    []v1alpha1.Function{{Image: "f", ConfigMap: map[string]string{"n": "007"}}},
		Validators:  []v1alpha1.Function{{Image: "g", ConfigMap: map[string]string{"n": "007"}}},
	}, parse(t, head+`  annotations: {k: true}
upstreamLock: {type: git, git: {repo: r.git, directory: d, ref: v1, commit: 0123}}
info: {readinessGates: [{conditionType: g}]}
pipeline:
  mutators: [&f {image: f, configMap: {n: 007}, future: 1}]
  validators: [{<<: *f, image: g}]
status: {conditions: [{type: g, status: True, reason: R, message: m}]}
`))
}

func TestParseNeverTakesAMistakeForNothing(t *testing.T) {
	for text, want := range map[string]string{
		"  annotations: {example.com/a: [b]}\n":             `line 5: metadata.annotations["example.com/a"] must be a string`,
		"info: text\n":                                      "line 5: info must be a mapping",
		"info:\n  readinessGates: g\n":                      "line 6: info.readinessGates must be a list",
		"upstreamLock:\n  git: [repo]\n":                    "line 6: upstreamLock.git must be a mapping",
		"pipeline:\n  mutators:\n  - configMap: {k: [v]}\n": `line 7: pipeline.mutators[0].configMap.k must be a string`,
	} {
		_, err := kptfile.Parse(head + text)
		assert.ErrorContains(t, err, want)
	}
}

type change func(text string) (string, error)

func with(edit func(text, argument string) (string, error), argument string) change {
	return func(text string) (string, error) { return edit(text, argument) }
}

func condition(c kptfile.Condition) change {
	return func(text string) (string, error) { return kptfile.SetCondition(text, c) }
}

func annotate(text string) (string, error) { return kptfile.SetAnnotation(text, "example.com/k", "on") }

func lock(text string) (string, error) {
	return kptfile.SetLock(text, kptfile.Lock{Repo: "https://example.com/r", Directory: "/d", Ref: "d/v2", Commit: "1234567"})
}

func TestFieldEdits(t *testing.T) {
	const gates = "info:\n  readinessGates:\n  - conditionType: a # mine\n"
	const conditions = "status:\n  conditions:\n  - type: a\n    status: 'False' # mine\n    reason: Waiting\n    future: 1\n"
	const source = "  type: git\n  git:\n    repo: https://example.com/r.git\n    directory: d\n    ref: d/v2\n"
	for _, c := range []struct {
		reason     string
		change     change
		text, want string
	}{
		{"a gate goes last", with(kptfile.AddGate, "b"), gates, gates + "  - conditionType: b\n"},
		{"a gate is not doubled", with(kptfile.AddGate, "a"), gates, gates},
		{"every copy of a gate goes", kptfile.Readiness{RemoveGates: []string{"b"}}.Apply, gates + "  - conditionType: b\n  - conditionType: b\n", gates},
		{"an absent gate leaves an empty list", kptfile.Readiness{RemoveGates: []string{"b"}}.Apply, "info: {readinessGates: []}\n", "info: {readinessGates: []}\n"},
		{"a condition changes in place", condition(kptfile.Condition{Type: "a", Status: "True", Message: "ok"}), conditions,
			"status:\n  conditions:\n  - type: a\n    status: 'True' # mine\n    future: 1\n    message: ok\n"},
		{"a new condition's status is a string", condition(kptfile.Condition{Type: "b", Status: "True"}), conditions, conditions + "  - type: b\n    status: \"True\"\n"},
		{"the rest of status stays", with(kptfile.RemoveCondition, "a"), conditions + "  renderStatus: {}\n", "status:\n  renderStatus: {}\n"},
		{"an annotation is a string", annotate, "", "  annotations:\n    example.com/k: \"on\"\n"},
		{"a new lock goes below metadata", lock, gates, "upstream:\n" + source + "upstreamLock:\n" + source + "    commit: \"1234567\"\n" + gates},
		{"an old lock keeps its other keys", lock,
			"upstream: {type: git, git: {repo: x, directory: d, ref: v1}, updateStrategy: fast-forward}\nupstreamLock:\n" + source + "    commit: abc # old\n",
			"upstream: {type: git, git: {repo: \"https://example.com/r.git\", directory: d, ref: d/v2}, updateStrategy: fast-forward}\nupstreamLock:\n" + source + "    commit: \"1234567\" # old\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := c.change(head + c.text)
			require.NoError(t, err)
			assert.Equal(t, head+c.want, got)
		})
	}
}

func TestFieldEditsAreUndoneExactly(t *testing.T) {
	for name, original := range kptfilesIn(t, "testdata") {
		for _, pair := range [][2]change{
			{with(kptfile.AddGate, "g"), kptfile.Readiness{RemoveGates: []string{"g"}}.Apply},
			{condition(kptfile.Condition{Type: "c", Status: "False", Message: "one\ntwo"}), with(kptfile.RemoveCondition, "c")},
			{annotate, with(kptfile.RemoveAnnotation, "example.com/k")},
			{with(kptfile.SetName, "other"), with(kptfile.SetName, "app")},
		} {
			edited, err := pair[0](original)
			require.NoError(t, err, name)
			require.NotEqual(t, parse(t, original), parse(t, edited), name)
			restored, err := pair[1](edited)
			require.NoError(t, err, name)
			assert.Equal(t, original, restored, name)
		}
	}
}

func TestSetConditionRefusesAStatusThatCrashesPorch(t *testing.T) {
	_, err := kptfile.SetCondition(head, kptfile.Condition{Type: "a", Status: "true"})
	assert.ErrorContains(t, err, "must be True, False or Unknown")
}

func TestLocksCompareAsPorchNormalisesThem(t *testing.T) {
	self := kptfile.Lock{Repo: "https://example.com/r", Directory: "/team/app", Ref: "main", Commit: "a"}
	for _, c := range []struct {
		reason       string
		other        kptfile.Lock
		source, same bool
	}{
		{"its clone", kptfile.Lock{Repo: "https://example.com/r.git", Directory: "team/app", Ref: "v1", Commit: "a"}, true, true},
		{"a later commit", kptfile.Lock{Repo: "https://example.com/r/", Directory: "team/app/", Commit: "b"}, true, false},
		{"another package", kptfile.Lock{Repo: self.Repo, Directory: "app", Commit: "a"}, false, false},
		{"another repository", kptfile.Lock{Repo: "https://example.com/r2", Directory: self.Directory, Commit: "a"}, false, false},
	} {
		assert.Equal(t, c.source, self.SameSource(c.other), c.reason)
		assert.Equal(t, c.same, self.Same(c.other), c.reason)
	}
}
