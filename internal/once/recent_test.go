package once

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecentForgetsWhatWasAskedForLeastRecently(t *testing.T) {
	recent := NewRecent[int](3, 6)
	held := func() (texts []string) {
		for _, text := range []string{"a", "b", "c", "d", "eeeee", "too long"} {
			if _, found := recent.Get(text); found {
				texts = append(texts, text)
			}
		}
		return texts
	}
	for i, text := range []string{"a", "b", "c", "a", "d", "too long"} {
		recent.Put(text, i)
	}
	assert.Equal(t, []string{"a", "c", "d"}, held(), "past the count")
	recent.Put("eeeee", 0)
	assert.Equal(t, []string{"d", "eeeee"}, held(), "past the bytes")
}
