package kptfile_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var awkwardValues = []string{"x", "", "on", "007", "a: b # c", "{{ x }}, [y]", "\x1b[2J\t", "größe", "def f():\n  pass\n", "a\n\n", " a\nb"}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomFunctions(r *rand.Rand) (functions []v1alpha1.Function) {
	for range r.IntN(3) {
		fn := v1alpha1.Function{Image: pick(r, "example.com/f:v1", "g"), Name: pick(r, "", "f")}
		if r.IntN(3) > 0 {
			fn.ConfigMap = map[string]string{"k": pick(r, awkwardValues...), pick(r, awkwardValues...): "v"}
			fn.When = pick(r, awkwardValues...)
			fn.Selectors = pick(r, nil, []v1alpha1.Selector{{Kind: "Pod", Labels: map[string]string{"a": "no"}}})
		}
		functions = append(functions, fn)
	}
	return functions
}

func randomPipeline(r *rand.Rand) *v1alpha1.Pipeline {
	return &v1alpha1.Pipeline{Position: pick(r, "", v1alpha1.Append), Mutators: randomFunctions(r), Validators: randomFunctions(r)}
}

func parse(t testing.TB, text string) *kptfile.Kptfile {
	t.Helper()
	k, err := kptfile.Parse(text)
	require.NoError(t, err, text)
	return k
}

// expected is the Kptfile that p should make of text, worked out on the decoded form.
func expected(t testing.TB, text, variant string, p *v1alpha1.Pipeline) *kptfile.Kptfile {
	apply := func(old, functions []v1alpha1.Function) []v1alpha1.Function {
		others := slices.DeleteFunc(old, func(fn v1alpha1.Function) bool { return kptfile.OwnedBy(fn.Name, variant) })
		ours := slices.Clone(functions)
		for i := range ours {
			ours[i].Name = fmt.Sprintf("PackageVariant.%s.%s.%d", variant, ours[i].Name, i)
		}
		if p.Position == v1alpha1.Append {
			return slices.Concat(others, ours)
		}
		return slices.Concat(ours, others)
	}
	k := parse(t, text)
	k.Mutators, k.Validators = apply(k.Mutators, p.Mutators), apply(k.Validators, p.Validators)
	return k
}

func requireMeans(t testing.TB, want *kptfile.Kptfile, text string) {
	t.Helper()
	got := parse(t, text)
	got.Mutators, got.Validators = slices.Concat(got.Mutators), slices.Concat(got.Validators) // empty becomes nil
	require.Equal(t, want, got, text)
}

// restorable reports whether removing a variant's functions can give text back exactly:
// it has none of them, and no empty pipeline or list.
func restorable(t testing.TB, text, variant string) bool {
	roots, err := yamledit.Parse(text)
	require.NoError(t, err)
	for _, path := range [][]string{{"pipeline"}, {"pipeline", "mutators"}, {"pipeline", "validators"}} {
		if n := yamlnode.Lookup(roots[0], path...); n != nil && yamlnode.IsEmpty(n) {
			return false
		}
	}
	return !strings.Contains(text, "PackageVariant."+variant+".")
}

func requireSubsequence(t testing.TB, original, edited string) {
	t.Helper()
	rest := edited
	for i := range len(original) {
		at := strings.IndexByte(rest, original[i])
		if at < 0 {
			require.Fail(t, "adding functions must only add bytes", edited)
		}
		rest = rest[at+1:]
	}
}

func checkProperties(t *testing.T, text string, rounds uint64) {
	for seed := range rounds {
		r := rand.New(rand.NewPCG(seed, uint64(len(text))))
		variant, a, b := pick(r, "pv", "edge.1"), randomPipeline(r), randomPipeline(r)
		withA, withB := setPipeline(t, text, variant, a), setPipeline(t, text, variant, b)
		aThenB, removed := setPipeline(t, withA, variant, b), setPipeline(t, withA, variant, nil)

		requireMeans(t, expected(t, text, variant, a), withA)
		requireMeans(t, expected(t, text, variant, b), aThenB)
		requireMeans(t, expected(t, text, variant, &v1alpha1.Pipeline{}), removed)
		require.Equal(t, withA, setPipeline(t, withA, variant, a), "twice must equal once")
		if restorable(t, text, variant) {
			requireSubsequence(t, text, withA)
			require.Equal(t, withB, aThenB, "A then B must equal B alone")
			require.Equal(t, text, removed, "add then remove must give the original")
		}
	}
}

// kptfilesIn returns the text of each Kptfile below dir, by path.
func kptfilesIn(t testing.TB, dir string) map[string]string {
	texts := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, "Kptfile") {
			return err
		}
		text, err := os.ReadFile(path)
		texts[strings.TrimPrefix(path, dir)] = string(text)
		return err
	}))
	require.NotEmpty(t, texts)
	return texts
}

func TestPropertiesOnAwkwardKptfiles(t *testing.T) {
	for name, text := range kptfilesIn(t, "testdata") {
		t.Run(name, func(t *testing.T) { checkProperties(t, text, 60) })
	}
}

func TestPropertiesOnTheCorpus(t *testing.T) {
	dir := os.Getenv("CORPUS_DIR")
	if dir == "" {
		t.Skip("set CORPUS_DIR to a folder of real Kptfiles")
	}
	for name, text := range kptfilesIn(t, dir) {
		t.Run(name, func(t *testing.T) { checkProperties(t, text, 4) })
	}
}

// FuzzSetPipeline checks that on any text an edit is refused, or is right and then stable.
func FuzzSetPipeline(f *testing.F) {
	for _, text := range kptfilesIn(f, "testdata") {
		f.Add(text, uint64(len(text)))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		p := randomPipeline(rand.New(rand.NewPCG(seed, 0)))
		edited, err := kptfile.SetPipeline(text, "pv", p)
		if err != nil {
			require.Contains(t, err.Error(), "line ")
			return
		}
		require.Equal(t, edited, setPipeline(t, edited, "pv", p))
		if _, err := kptfile.Parse(text); err == nil {
			requireMeans(t, expected(t, text, "pv", p), edited)
		}
	})
}

func BenchmarkSetPipeline(b *testing.B) {
	text := kptfilesIn(b, "testdata")["/comments.Kptfile"]
	p := &v1alpha1.Pipeline{Mutators: []v1alpha1.Function{{Image: "set-namespace:v0.4.1", ConfigMap: map[string]string{"namespace": "edge"}}}}
	for name, text := range map[string]string{"change": text, "already right": setPipeline(b, text, "pv", p)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				setPipeline(b, text, "pv", p)
			}
		})
	}
}
