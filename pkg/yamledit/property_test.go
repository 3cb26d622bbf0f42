package yamledit_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// layouts hold every style of node, and no alias, so that no edit of them may be refused.
var layouts = []string{
	"# top\n---\na:   # c\n  # above\n  b: 'x''y' # d\n\n  c:\n    - 1\n    # between\n    -   k: v\n        l: |\n          text\n          # more\n    - - m\n      - o\n    -\n    - # c\n      p: q\nd: \"q\\\"\n  r\"\ne:\nf: one\n  two\n# end\n",
	"\uFEFFa:\r\n- b: >-\r\n    x\r\n\r\n    z\r\n  c: ~\r\n- []\r\nd: {}\r\ne: last",
	"a: {b: [1, {c: d, e}, f: g], h: , 'é': \"ü\",}\nk: [\n  a, # a\n  {b: c}, # b\n]\nl: [a, # a\n  b]\n",
	"{\n  \"a\": {\n    \"b\": [1, 2],\n    \"c\": []\n  },\n  \"d\": [\n    null\n  ]\n}\n",
	`{"a":{"b":[1,"x"]},"c":null}`,
	"a: &x\n  b: !!str 1\n  c: &y\n  - &z k: v\n  d: !!map\n    e: &w\n? f\n: g\nh:\n  - |2\n      x\n  - |\n    open",
}

func randomValue(r *rand.Rand, depth int) *yaml.Node {
	switch kind := r.IntN(4); {
	case depth > 0 && kind == 0:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for range r.IntN(4) {
			list.Content = append(list.Content, randomValue(r, depth-1))
		}
		return list
	case depth > 0 && kind == 1:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, i := range r.Perm(6)[:r.IntN(4)] {
			mapping.Content = append(mapping.Content, yamledit.String("abcdkl"[i:i+1]), randomValue(r, depth-1))
		}
		return mapping
	case kind == 2:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: []string{"1", "true", "null", "1.5"}[r.IntN(4)]}
	}
	return yamledit.String(awkwardStrings[r.IntN(len(awkwardStrings))])
}

// randomPath returns a path in root, sometimes with a new key at its end.
func randomPath(r *rand.Rand, root *yaml.Node) (path []string) {
	for n := root; len(n.Content) > 0 && r.IntN(8) > 0; n = yamlnode.Lookup(root, path...) {
		switch entries := yamlnode.Entries(n); {
		case len(entries) == 0:
			path = append(path, strconv.Itoa(r.IntN(len(n.Content))))
		case r.IntN(5) == 0:
			return append(path, "new")
		default:
			path = append(path, entries[r.IntN(len(entries))].Key.Value)
		}
	}
	return path
}

// editAtRandom makes one edit and checks the result on a fresh parse of the whole text.
func editAtRandom(t *testing.T, r *rand.Rand, text string) (string, error) {
	before, err := yamledit.Parse(text)
	if err != nil || len(before) == 0 {
		return text, err
	}
	doc := r.IntN(len(before))
	path, value := randomPath(r, before[doc]), randomValue(r, 3)
	if len(path) > 0 && r.IntN(3) == 0 {
		return yamledit.Delete(text, doc, path)
	}
	edited, err := setIn(text, doc, path, value)
	if err != nil {
		return text, err
	}
	after, err := yamledit.Parse(edited)
	require.NoError(t, err, edited)
	require.Len(t, after, len(before))
	require.True(t, yamlnode.Equal(value, yamlnode.Lookup(after[doc], path...)), "%q at %v", edited, path)
	for i := range before {
		require.True(t, i == doc || yamlnode.Equal(before[i], after[i]), "document %d of %q", i, edited)
	}
	again, err := setIn(edited, doc, path, value)
	require.NoError(t, err)
	require.Equal(t, edited, again, "twice must equal once")
	return edited, nil
}

func TestAnyEditOfAnyLayoutSucceeds(t *testing.T) {
	for i, layout := range layouts {
		for seed := range uint64(300) {
			r, text := rand.New(rand.NewPCG(seed, uint64(i))), layout
			for range 3 {
				edited, err := editAtRandom(t, r, text)
				require.NoError(t, err, "seed %d on %q", seed, text)
				text = edited
			}
		}
	}
}

func TestAddThenDeleteRestoresTheBytes(t *testing.T) {
	for i, layout := range layouts {
		r, root := rand.New(rand.NewPCG(1, uint64(i))), node(t, layout)
		for range 300 {
			path := randomPath(r, root)
			if len(path) == 0 || path[len(path)-1] != "new" {
				continue
			}
			added, err := setIn(layout, 0, path, randomValue(r, 3))
			require.NoError(t, err)
			restored, err := yamledit.Delete(added, 0, path)
			require.NoError(t, err)
			require.Equal(t, layout, restored, "after %q", added)
		}
	}
}

// FuzzEdit checks that an edit of any text is either right or refused with a line.
func FuzzEdit(f *testing.F) {
	for i, layout := range append(layouts, "a: &x {k: 1}\nb:\n  <<: *x\nc: [*x]\n---\nd: |+\n  x\n\n...\n") {
		f.Add(layout, uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if _, err := editAtRandom(t, rand.New(rand.NewPCG(seed, 0)), text); err != nil {
			require.Regexp(t, `^line \d+: |over the limit`, err.Error())
		}
	})
}
