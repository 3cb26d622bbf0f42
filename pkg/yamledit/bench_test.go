package yamledit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// Each shape runs at two sizes: the same MB/s at both shows that the cost is linear.
var benchSizes = []int{2_000, 20_000}

func BenchmarkSetEveryValue(b *testing.B) {
	for _, shape := range []struct{ name, open, entry, close string }{
		{"block", "", "key%d: old\n", ""},
		{"one line", "{", `"kéy%d": "old", `, "}"},
		{"list", "", "- {name: n%d, value: old}\n", ""},
	} {
		for _, size := range benchSizes {
			text := shape.open + repeated(size, shape.entry) + shape.close
			value := node(b, strings.ReplaceAll(text, "old", "new"))
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, err := setIn(text, 0, nil, value)
					require.NoError(b, err)
				}
			})
		}
	}
}

func BenchmarkSetInEveryDocument(b *testing.B) {
	for _, size := range benchSizes {
		text := repeated(size, "---\nkind: ConfigMap\nmetadata:\n  name: n%d\n")
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				f, err := yamledit.Open(text)
				require.NoError(b, err)
				for doc := range size {
					require.NoError(b, f.Set(doc, []string{"metadata", "labels", "k"}, yamledit.String("v")))
				}
				require.Greater(b, len(f.Text()), len(text))
			}
		})
	}
}
