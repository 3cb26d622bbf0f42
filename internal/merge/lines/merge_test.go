package lines_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge/lines"
)

// text makes a line of each letter.
func text(letters string) string {
	var out strings.Builder
	for _, letter := range letters {
		out.WriteString(string(letter) + "\n")
	}
	return out.String()
}

func bracket(c lines.Clash) string { return text("<") + c.Upstream + text("|") + c.Local + text(">") }

func TestMerge(t *testing.T) {
	for _, c := range []struct{ reason, base, upstream, local, want string }{
		{"changes apart", "abcde", "Abcde", "abcE", "AbcE"},
		{"the same change twice", "abc", "aXc", "aXc", "aXc"},
		{"insertions in one place", "ab", "aUb", "aLb", "a<U|L>b"},
		{"changes that touch", "abcd", "aBcd", "abCd", "a<Bc|bC>d"},
		{"an edit inside a deletion", "abcde", "ae", "abCde", "a<|bCd>e"},
		{"no base", "", "u", "l", "<u|l>"},
	} {
		assert.Equal(t, text(c.want), lines.Merge(text(c.base), text(c.upstream), text(c.local), bracket), c.reason)
	}
}

func TestManyChangesDoNotClash(t *testing.T) {
	numbered := func(changed func(line int) bool) string {
		var out strings.Builder
		for line := range 5000 {
			fmt.Fprintln(&out, line, changed(line))
		}
		return out.String()
	}
	never := func(int) bool { return false }
	theirs, ours := func(line int) bool { return line%10 == 0 }, func(line int) bool { return line%10 == 5 }
	want := numbered(func(line int) bool { return theirs(line) || ours(line) })
	assert.Equal(t, want, lines.Merge(numbered(never), numbered(theirs), numbered(ours), bracket))
}

func TestAChangeOfOneSideIsTheResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	randomText := func() string {
		var letters []rune
		for range random.IntN(400) {
			letters = append(letters, 'a'+random.Int32N(6))
		}
		return text(string(letters))
	}
	for range 100 {
		base, changed := randomText(), randomText()
		require.Equal(t, changed, lines.Merge(base, changed, base, bracket))
		require.Equal(t, changed, lines.Merge(base, base, changed, bracket))
		require.Equal(t, changed, lines.Merge(base, changed, changed, bracket))
		require.Equal(t, changed, lines.Patch(base, changed, base))
	}
}
