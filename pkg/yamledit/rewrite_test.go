package yamledit_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	withAliases = "a: &a\n  k: &k v\n  l: [*k, w]\nb: *a\nc:\n  <<: *a\n  m: *k\nd:\n- &i\n  x: z\n- *i\n- {<<: [*a, *i]}\n"
	withWords   = "a: one # c\r\né: two\r\nb:\r\n  - three\r\n  - k: four\r\n    l: [five, six]\r\nc: ! seven\r\nd: !!str eight\r\nnine: ten"
)

func TestRewriteTakesAnyEditOfACopy(t *testing.T) {
	texts := append([]string{withAliases, withAliases, withAliases}, layouts...)
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		text := texts[r.IntN(len(texts))]
		file, err := yamledit.Open(text)
		require.NoError(t, err)
		edited := yamlnode.Copy(file.Get(0))
		for range 1 + r.IntN(3) {
			switch n := yamlnode.Lookup(edited, randomPath(r, edited)...); {
			case n == nil || n == edited:
			case yamlnode.IsList(n) && r.IntN(2) == 0:
				n.Content = slices.Insert(n.Content, r.IntN(len(n.Content)+1), randomValue(r, 2))
				r.Shuffle(r.IntN(len(n.Content)+1), func(i, j int) { n.Content[i], n.Content[j] = n.Content[j], n.Content[i] })
			default:
				*n = *randomValue(r, 2)
			}
		}

		require.NoError(t, file.Rewrite(0, edited), "seed %d: %s", seed, yamlnode.OneLine(edited))

		roots, err := yamledit.Parse(file.Text())
		require.NoError(t, err)
		require.True(t, yamlnode.Equal(edited, roots[0]), "seed %d:\n%s", seed, file.Text())
	}
}

func TestSwappingWordsGivesWhatParsingGives(t *testing.T) {
	words := append([]string{"site-7", "a.b/c_d", "x"}, "no", "null", "1e3", "a b", "a:", "True", "")
	texts, swapped := append([]string{withWords, withWords, withWords, withAliases}, layouts...), 0
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		short, err := yamledit.Open(texts[r.IntN(len(texts))])
		require.NoError(t, err)
		general, before, edited := short.Clone(), short.Text(), yamlnode.Copy(short.Get(0))
		yamlnode.Walk(edited, func(n *yaml.Node) {
			if n.Tag == yaml.NodeTagString && r.IntN(10) == 0 {
				n.Value = words[r.IntN(1+r.IntN(len(words)))]
			}
		})
		if !short.SwapWords(0, edited) {
			require.Equal(t, before, short.Text())
			continue
		}
		require.NoError(t, general.RewriteWithoutShortcut(0, edited))
		require.Equal(t, general.Text(), short.Text(), "seed %d", seed)
		require.Equal(t, general.Roots(), short.Roots(), "seed %d", seed)
		if short.Text() != before {
			swapped++
		}
	}
	assert.Greater(t, swapped, 20)
}

func TestRememberedTextsParseAlikeAndShareNothing(t *testing.T) {
	t.Cleanup(func() { yamledit.Remember(0) })
	for _, text := range append([]string{withAliases + "---\n" + withAliases, "", "a: [\n"}, layouts...) {
		yamledit.Remember(0)
		want, wantErr := yamledit.Parse(text)
		for i := range 6 {
			if i%3 == 0 {
				yamledit.Remember(1 + i<<20) // At first, every text counts as large.
			}
			got, err := yamledit.Parse(text)
			require.Equal(t, wantErr, err)
			require.Equal(t, want, got)
			for _, root := range got {
				yamlnode.Walk(root, func(n *yaml.Node) { yamlnode.Resolve(n).Value = "changed" })
				root.Content = append(root.Content, root)
			}
		}
	}
}

func TestEditsLeaveARememberedTextAsItWas(t *testing.T) {
	t.Cleanup(func() { yamledit.Remember(0) })
	texts := append([]string{withWords + "\n---\n" + withAliases}, layouts...)
	for seed := range uint64(300) {
		edit := func() (roots []*yaml.Node, text string) {
			r := rand.New(rand.NewPCG(seed, 0))
			file, err := yamledit.Open(texts[r.IntN(len(texts))])
			require.NoError(t, err)
			for range 3 {
				doc := r.IntN(len(file.Roots()))
				// An edit that is refused must leave no trace either.
				_ = file.Set(doc, randomPath(r, file.Get(doc)), randomValue(r, 2))
			}
			return file.Roots(), file.Text()
		}
		yamledit.Remember(0)
		wantRoots, wantText := edit()
		yamledit.Remember(1 << 20)
		for range 2 {
			roots, text := edit()
			require.Equal(t, wantText, text, "seed %d", seed)
			require.Equal(t, wantRoots, roots, "seed %d", seed)
		}
	}
}

func TestAnEditedTextIsRememberedAsItParses(t *testing.T) {
	t.Cleanup(func() { yamledit.Remember(0) })
	others := []func(*yamledit.File) error{
		func(*yamledit.File) error { return nil },
		func(f *yamledit.File) error { return f.RemoveDocument(0) },
		func(f *yamledit.File) error { return f.RemoveDocument(1) },
		func(f *yamledit.File) error { return f.Set(0, []string{"added"}, yamledit.String("x")) },
		func(f *yamledit.File) error { return f.AppendDocument(yamledit.String("x")) },
	}
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		yamledit.Remember(1 << 20)
		file, err := yamledit.Open([]string{"", "\ufeff# head\n\n"}[r.IntN(2)] + withAliases + "---\n" + withWords + "\n# foot\n--- # last\nk: v\n")
		require.NoError(t, err)
		for doc := 1; doc <= 2; doc++ {
			edited := yamlnode.Copy(file.Get(doc))
			yamlnode.Lookup(edited, [][]string{nil, {"b", "1", "k"}, {"k"}}[doc]...).Value = []string{"x", "site-700", "no"}[r.IntN(3)]
			require.NoError(t, file.Rewrite(doc, edited))
		}
		require.NoError(t, others[r.IntN(len(others))](file))

		got, err := yamledit.Open(file.Text())

		require.NoError(t, err)
		yamledit.Remember(0)
		want, err := yamledit.Open(file.Text())
		require.NoError(t, err)
		require.Equal(t, want, got, "seed %d", seed)
	}
}
