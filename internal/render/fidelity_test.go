package render_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// awkwardFields are what a trip through a YAML library or a script's values would change. @ is made unique.
var awkwardFields = []string{
	"folded@: >\n  run --a\n    --b\n\n  end", "literal@: |\n  a \n  b", "kept@: |+\n  a\n", "date@: 2025-03-01", "time@: 2025-03-01 10:00:00",
	"switch@: on", "quoted@: 'no'", "octal@: 0644", "hex@: 0x1F", "float@: 1.10", "huge@: 123456789012345678901234567890", "tilde@: ~",
	"zones@: [] # kpt-set: ${unset}\nempty@:", "flow@: {a: [1,2 ],   b: \"\\u00e9\"}", "plain@: two\n  lines", "binary@: !!binary aGk=", "tagged@: !Ref other",
	"\n# why\nspaced@:     x   # because", "anchor@: &a@ {k: v}\nalias@: *a@\nmerged@:\n  <<: *a@\n  l: w", "keys@: {1.10: a, 2025-03-01: b, 80: c, on: d, True: e}",
	"list@:\n    -   a\n    -   2025-03-01\n    -   [b]", "none@: {}",
}

// change is a function, and the text that it turns into another. Nothing else may differ.
type change struct{ mutator, from, to string }

func scriptChange(statement, from, to string) change {
	return change{fmt.Sprintf(`{image: "starlark:v0.5.0", configMap: {source: %q}}`, onKind("Thing", statement)), from, to}
}

var changes = []change{
	{mutator: `{exec: echo}`},
	{`{exec: rename}`, "colour: red", "colour: blue"},
	{`{image: "set-namespace:v0.4.1", configMap: {namespace: "no"}, selectors: [{kind: Thing}]}`, "namespace: old", `namespace: "no"`},
	{`{image: "set-labels:v0.1.5", configMap: {tier: db}, exclude: [{kind: Kptfile}, {kind: ApplyReplacements}]}`, "tier: web", "tier: db"},
	{`{image: "apply-setters:v0.1", configMap: {ports: "[80]"}}`, "ports: [] # kpt-set: ${ports}", "ports: # kpt-set: ${ports}\n  - 80"},
	{`{image: "search-replace:v0.2.0", configMap: {by-path: spec.size, put-comment: "kpt-set: ${size}"}}`, "size: 1\n", "size: 1 # kpt-set: ${size}\n"},
	{`{image: "apply-replacements:v0.1.1", configPath: copy.yaml}`, "owner: nobody", "owner: app"},
	scriptChange(`r["spec"]["count"] += 1`, "count: 1", "count: 2"),
	scriptChange(`r["spec"].pop("gone")`, "  gone: soon\n", ""),
	scriptChange(`r["spec"]["named"].insert(0, {"name": "first"}); r["spec"]["named"][1]["image"] = "v2"`, "  - name: main\n    image: v1", "  - name: first\n  - name: main\n    image: v2"),
	scriptChange(`r["spec"]["unnamed"] = [dict(r["spec"]["unnamed"][1], weight=2)]`, "  - path: /a # first\n  - path: /b\n    weight: 1", "  - path: /b\n    weight: 2"),
}

func TestAValueThatNoFunctionChangedKeepsItsBytes(t *testing.T) {
	programs(t, map[string]string{"echo": "cat", "rename": "sed 's/colour: red/colour: blue/'"})
	for seed := range uint64(60) {
		random, unique := rand.New(rand.NewPCG(seed, 0)), 0
		awkward := func(indent string) (text string) {
			for range 1 + random.IntN(3) {
				unique++
				for line := range strings.SplitSeq(strings.ReplaceAll(awkwardFields[random.IntN(len(awkwardFields))], "@", fmt.Sprint(unique)), "\n") {
					text += strings.TrimSuffix(indent+line+"\n", indent+"\n")
					if line == "" {
						text += "\n"
					}
				}
			}
			return text
		}
		var text string
		for i := range 1 + random.IntN(2) {
			text += fmt.Sprintf("---\napiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: t%d\n  namespace: old\n  labels: {tier: web}\nspec:\n", i) +
				"  named:\n  - name: main\n    image: v1\n" + awkward("    ") + "  unnamed:\n  - path: /a # first\n  - path: /b\n    weight: 1\n" + awkward("    ")
			for _, field := range []string{"colour: red", "ports: [] # kpt-set: ${ports}\n  next:", "size: 1", "owner: nobody", "gone: soon\n  count: 1"} {
				text += "  " + field + "\n" + awkward("  ")
			}
		}
		want := text
		var mutators []string
		for _, i := range random.Perm(len(changes))[:1+random.IntN(5)] {
			mutators, want = append(mutators, changes[i].mutator), strings.ReplaceAll(want, changes[i].from, changes[i].to)
		}
		if seed%4 == 0 {
			text, want = windows(text), windows(want)
		}
		files := krm.Files{"Kptfile": kptfile(mutators...), "thing.yaml": text, "copy.yaml": object("fn.kpt.dev/v1alpha1", "ApplyReplacements", "",
			"replacements: [{source: {kind: Kptfile}, targets: [{select: {kind: Thing}, fieldPaths: [spec.owner]}]}]")}
		wanted := files.Clone()
		wanted["thing.yaml"] = want

		rendered := mustRender(t, render.Options{AllowExec: true}, files)

		for name := range wanted {
			assert.Equal(t, wanted[name], rendered[name], "seed %d: %v", seed, mutators)
		}
	}
}

func TestAliasesStayWhileTheyAreRight(t *testing.T) {
	const head = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n"
	cases := []struct{ reason, mutator, in, want string }{
		{
			"an alias that changes is written out", setNamespace,
			"  name: &n web\n  namespace: *n\nspec: {app: *n}\n", "  name: &n web\n  namespace: new\nspec: {app: *n}\n",
		},
		{
			"so is one whose anchor changes without it", setNamespace,
			"  namespace: &n web\n  name: *n\nspec:\n  args:\n  - *n\n", "  namespace: &n new\n  name: web\nspec:\n  args:\n  - web\n",
		},
		{
			"one that changes with its anchor stays", `{image: "set-labels:v0.2.0", configMap: {site: lyon}}`,
			"  name: a\n  labels: &l\n    app: a\nspec:\n  selector:\n    matchLabels: *l\n  template:\n    metadata:\n      labels:\n        <<: *l\n",
			"  name: a\n  labels: &l\n    app: a\n    site: lyon\nspec:\n  selector:\n    matchLabels: *l\n  template:\n    metadata:\n      labels:\n        <<: *l\n",
		},
		{
			"a merge key that would bring too much goes", `{image: "set-labels:v0.2.0", configMap: {site: lyon}}`,
			"  name: a\n  labels: &l\n    app: a\n  annotations:\n    <<: *l\nspec: {selector: {matchLabels: *l}}\n",
			"  name: a\n  labels: &l\n    app: a\n    site: lyon\n  annotations:\n    app: a\nspec: {selector: {matchLabels: *l}}\n",
		},
		{
			"an alias follows a setter, as in kpt", `{image: "apply-setters:v0.2.0", configMap: {app: shop}}`,
			"  name: &n web # kpt-set: ${app}\nspec:\n  app: *n\n", "  name: &n shop # kpt-set: ${app}\nspec:\n  app: *n\n",
		},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, head+c.want, mustRender(t, render.Options{}, krm.Files{"Kptfile": kptfile(c.mutator), "r.yaml": head + c.in})["r.yaml"])
		})
	}
}

func TestAMovedResourceKeepsItsText(t *testing.T) {
	moved := "# mine\napiVersion:   v1\nkind: Secret\nmetadata: {name: s}\nnote: >\n  a\n    b\n"
	files := withScript(onKind("Secret", "r['metadata']['annotations']['config.kubernetes.io/path'] = 'secret.yaml'"))
	files["cm.yaml"] += "---\n" + moved

	rendered := mustRender(t, render.Options{}, files)

	assert.Equal(t, configMap, rendered["cm.yaml"])
	assert.Equal(t, moved, rendered["secret.yaml"])
}

func TestARegeneratedResourceKeepsItsText(t *testing.T) {
	files := withMutator("{image: builtins/gen-pkg-context}")
	files["package-context.yaml"] = "# mine\napiVersion:   v1\nkind: ConfigMap\nmetadata:\n    name: kptfile.kpt.dev\n    annotations: {config.kubernetes.io/local-config: 'true'}\ndata:\n    name: example # why\n"
	assert.Equal(t, strings.Replace(files["package-context.yaml"], "example", "app", 1), mustRender(t, render.Options{}, files)["package-context.yaml"])
}
