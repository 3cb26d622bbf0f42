package cycle

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThrough(t *testing.T) {
	for reason, c := range map[string]struct {
		edges map[string]string
		want  string
	}{
		"a chain ends":                         {map[string]string{"a": "b", "b": "c"}, ""},
		"a node follows itself":                {map[string]string{"a": "a"}, "a"},
		"a dead end is left out":               {map[string]string{"a": "b c", "b": "d", "c": "e", "e": "a"}, "a c e"},
		"two ways to one node are no cycle":    {map[string]string{"a": "b c", "b": "d", "c": "d"}, ""},
		"a cycle of others is not the start's": {map[string]string{"a": "b", "b": "c", "c": "b"}, ""},
		"a cycle of others does not hide it":   {map[string]string{"a": "b", "b": "c", "c": "b a"}, "a b c"},
	} {
		found, err := Through("a", func(node string) ([]string, error) { return strings.Fields(c.edges[node]), nil })
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(found, " "), reason)
	}
}

func TestAFailedLookUpIsNoAnswer(t *testing.T) {
	failure := errors.New("unreachable")
	_, err := Through(1, func(node int) ([]int, error) {
		if node == 2 {
			return nil, failure
		}
		return []int{2}, nil
	})
	assert.ErrorIs(t, err, failure)
}
