package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const shopDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: base
spec:
  replicas: 2
  template:
    spec:
      tolerations:
      - key: edge
      containers:
      - name: web
        image: web:1
        args:
        - serve
        - --port=80
        ports:
        - containerPort: 80
        - containerPort: 443
          protocol: TCP
      - name: agent
        image: agent:1
        env:
        - name: A
          value: a
        - name: B
          value: b
`

func shop(mutators ...string) krm.Files {
	return krm.Files{
		krm.KptfileName: kptfileWith(mutators...),
		"app.yaml":      configMap("app", "size: small", "mode: plain"),
		"web.yaml":      shopDeployment,
		"pool.yaml":     "apiVersion: example.com/v1\nkind: Pool\nmetadata:\n  name: pool.a\n  namespace: base\nspec:\n  zones:\n  - name: a\n    size: 1\n  - name: b\n    size: 2\n",
	}
}

// declare returns what edits -o patches prints for the site, and the edits that it names.
func (s *site) declare() (patches []v1alpha1.Patch, left []string) {
	s.Helper()
	declared, err := engine.Declare(s.request())
	require.NoError(s, err)
	patches, err = mutate.PatchesOf(declared.Fragments...)
	require.NoError(s, err)
	for _, edit := range declared.Left {
		left = append(left, edit.Place+": "+edit.Why)
	}
	return patches, left
}

// adopt puts patches into the spec, and checks that no resource changes and that only so many edits remain.
func (s *site) adopt(patches []v1alpha1.Patch, left int) {
	s.Helper()
	before := content(s.T, s.files())
	s.variant.Spec.Patches = append(s.variant.Spec.Patches, patches...)
	step := s.build()
	require.Empty(s, step.Conflicts, "%v", patches)
	require.Empty(s, step.OverwrittenNotes(), "%v", patches)
	require.Empty(s, describe(merge.Differences(before, content(s.T, s.files()))), "%v", patches)
	require.Len(s, s.edits(), left, "%v", patches)
}

// awkwardValues are what a seeded edit writes.
var awkwardValues = []string{
	"site", "7", `"007"`, `"no"`, "true", "1.5", "3000000", `""`, "null", "{}", "[]", `"{{ zone }}"`, `"{{{{ {{{a}}"`, `"$(A) ${b} $$"`,
	`"one\ntwo\n"`, `"# a: b"`, `"é\t"`, "{a: {b: c}}", "[x1, x2]", "[{name: x1, a: b}]", "{$patch: delete}",
}

// editSomething changes, adds, removes or reorders something under a resource's spec or data.
func editSomething(random *rand.Rand, root *yaml.Node, word string) {
	var collections []*yaml.Node
	for _, field := range []string{"spec", "data"} {
		yamlnode.Walk(yamlnode.Lookup(root, field), func(n *yaml.Node) {
			if len(n.Content) > 0 {
				collections = append(collections, n)
			}
		})
	}
	if len(collections) == 0 {
		return
	}
	n, value := collections[random.IntN(len(collections))], yaml.MustParse("v: " + awkwardValues[random.IntN(len(awkwardValues))]).YNode().Content[1]
	choice, at := random.IntN(4), random.IntN(len(n.Content))
	switch {
	case yamlnode.IsMap(n) && choice == 0:
		yamlnode.Put(n, value, []string{word, "a/b~" + word, "{{ " + word + " }}"}[random.IntN(3)])
	case yamlnode.IsMap(n) && choice == 1:
		n.Content = slices.Delete(n.Content, at&^1, at&^1+2)
	case yamlnode.IsMap(n):
		n.Content[at|1] = value
	case choice == 0:
		n.Content = slices.Delete(n.Content, at, at+1)
	case choice == 1:
		slices.Reverse(n.Content)
	default:
		item := yamledit.String(word)
		if yamlnode.IsMap(n.Content[at]) {
			item = yaml.MustParse("name: " + word).YNode()
		}
		n.Content = slices.Insert(n.Content, at+choice-2, item)
	}
}

// The property: with the printed patches the package is as it was and has no edits, and a new site gets the same.
func TestPrintedPatchesReproduceAnyEdit(t *testing.T) {
	for seed := range seeds(20) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) { checkDeclaring(t, rand.New(rand.NewPCG(uint64(seed), 2)), inFolder) })
		})
	}
}

func checkDeclaring(t *testing.T, random *rand.Rand, inFolder bool) {
	// The functions give the resources other names than the patches must use.
	mutators := [][]string{nil, {functions[0].text}, {functions[2].text, functions[3].text}}[random.IntN(3)]
	s := newSite(t, inFolder, "packageContext: {data: {zone: north}}", shop(mutators...))
	s.build()
	for round := range 2 {
		s.publish()
		files := s.files()
		for n := range 1 + random.IntN(5) {
			name := []string{"web.yaml", "web.yaml", "web.yaml", "app.yaml", "pool.yaml"}[random.IntN(5)]
			if files[name] == "" || random.IntN(15) == 0 {
				files = with(files, name, "")
				continue
			}
			root := yaml.MustParse(files[name])
			editSomething(random, root.YNode(), fmt.Sprint("w", round, n))
			files = with(files, name, root.MustString())
		}
		if s.write(files); inFolder {
			s.build()
		}
		patches, left := s.declare()
		require.Empty(t, left, "%v", s.edits())
		s.adopt(patches, 0)

		fresh := newSite(t, inFolder, "", s.versions...)
		fresh.variant.Spec = s.variant.Spec
		fresh.build()
		require.Empty(t, describe(merge.Differences(content(t, s.files()), content(t, fresh.files()))), "%v", patches)
	}
}

func TestWhatEditsArePrintedAs(t *testing.T) {
	const web = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  namespace: base\n"
	const containers = web + "spec:\n  template:\n    spec:\n      containers:\n"
	for reason, c := range map[string]struct{ function, file, old, edited, want string }{
		"an item is named, after those before it": {"", "web.yaml", "agent:1", "agent:2", containers + "      - name: web\n      - name: agent\n        image: agent:2\n"},
		"a deleted item":                          {"", "web.yaml", "        - name: A\n          value: a\n", "", containers + "      - name: web\n      - name: agent\n        env:\n        - name: A\n          $patch: delete\n"},
		"a list with no keys is given whole":      {"", "web.yaml", "--port=80", "--port=81", containers + "      - name: web\n        args:\n        - serve\n        - \"--port=81\"\n"},
		"unless it only grows":                    {"", "web.yaml", "- key: edge\n", "- key: edge\n      - key: gpu\n", "- op: add\n  path: /spec/template/spec/tolerations/-\n  value:\n    key: gpu\n"},
		"a new name":                              {"", "pool.yaml", "  name: pool.a", "  name: mine", "- op: add\n  path: /metadata/name\n  value: mine\n"},
		"the names are those before the pipeline": {functions[0].text, "web.yaml", "replicas: 2", "replicas: 5", web + "spec:\n  replicas: 5\n"},
		"a value that a function only defaults":   {script("if r['kind'] == 'Deployment': r['spec'].setdefault('paused', False)"), "web.yaml", "paused: false", "paused: true", web + "spec:\n  paused: true\n"},
	} {
		t.Run(reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				s := newSite(t, inFolder, "", shop(slices.DeleteFunc([]string{c.function}, func(f string) bool { return f == "" })...))
				s.build()
				s.edit(c.file, c.old, c.edited)
				patches, left := s.declare()
				assert.Empty(t, left)
				require.Len(t, patches, 1)
				assert.Equal(t, c.want, patches[0].Patch)
				s.adopt(patches, 0)
			})
		})
	}
}

func TestAnEditThatNoPatchExpressesIsNamed(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  token: first-token\n"
	for reason, c := range map[string]struct{ spec, file, old, edited, want string }{
		"a Secret":                   {"", "key.yaml", "first-token", "site-token", "key.yaml: Secret key: stringData.token: its patch would show"},
		"a Secret's value elsewhere": {"", "web.yaml", "--port=80", "--token=first-token", "args[1]: its patch would show"},
		"a resource":                 {"", "mine.yaml", "", configMap("mine", "a: b"), "ConfigMap base/mine: a patch adds no resource"},
		"a file":                     {"", "NOTES", "", "text", "NOTES: a patch changes only resources"},
		"a comment":                  {"", "app.yaml", "data:\n", "# Ours\ndata:\n", "a patch changes no comment"},
		"the Kptfile":                {"", krm.KptfileName, "kind: Kptfile\n", "kind: Kptfile\ninfo:\n  description: ours\n", "cannot change a Kptfile"},
		"the context":                {"", "package-context.yaml", "\ndata:\n", "\ndata:\n  own: key\n", "data.own: the context's keys"},
		"what spec.images sets":      {"images: [{name: agent, newTag: '2'}]", "web.yaml", "agent:2", "agent:3", "spec.images come after"},
		"what spec.images needs":     {"images: [{name: agent, newTag: '2'}]", "web.yaml", "agent:2", "other:3", "no container uses this image"},
	} {
		t.Run(reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				s := newSite(t, inFolder, c.spec, with(shop(), "key.yaml", secret))
				s.build()
				s.edit(c.file, c.old, c.edited)
				s.edit("web.yaml", "replicas: 2", "replicas: 5")
				patches, left := s.declare()
				require.Len(t, left, 1)
				assert.Contains(t, left[0], c.want)
				require.Len(t, patches, 1)
				assert.True(t, strings.HasSuffix(patches[0].Patch, "\nspec:\n  replicas: 5\n"), patches[0].Patch)
				assert.NotContains(t, left[0], "-token")
				s.adopt(patches, 1)
			})
		})
	}
}

func TestNoPatchIsPrintedForAValueThatAFunctionSets(t *testing.T) {
	for _, upstream := range []string{"mode: plain", "mode: forced"} {
		s := newSite(t, true, "", with(app(upstream), krm.KptfileName, kptfileWith(script("r['data']['mode'] = 'forced'"))))
		s.build()
		s.edit("app.yaml", "mode: forced", "mode: mine")
		patches, left := s.declare()
		assert.Empty(t, patches)
		assert.Equal(t, []string{"app.yaml: ConfigMap base/app: data.mode: the pipeline writes this value, so change the function's config"}, left)
	}
}
