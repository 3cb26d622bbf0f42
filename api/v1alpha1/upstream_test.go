package v1alpha1_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestRevisionKeepsItsFormAndKnowsItsNumber(t *testing.T) {
	const workspace = 0
	for text, want := range map[string]int64{
		`3`: 3, `"3"`: 3, `"v3"`: 3, `-1`: -1, `"-1"`: -1, `0`: -1, `""`: -1, `99999999999`: 99999999999,
		`"main"`: workspace, `"v1.2"`: workspace, `"007"`: workspace, `"v0"`: workspace, `"v-1"`: workspace,
	} {
		var revision v1alpha1.Revision
		require.NoError(t, json.Unmarshal([]byte(text), &revision), text)
		written, err := json.Marshal(revision)
		require.NoError(t, err)
		assert.Equal(t, text, string(written))

		number, numeric := revision.Number()
		if assert.Equal(t, want != workspace, numeric, text) && numeric {
			assert.Equal(t, want, number, text)
		}
	}
	require.ErrorContains(t, json.Unmarshal([]byte(`1.5`), new(v1alpha1.Revision)), "an integer or a string")
}
