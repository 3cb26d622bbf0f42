package yamledit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func TestTooManyTinyValuesAreRefused(t *testing.T) {
	for _, text := range []string{"[" + strings.Repeat("1,", yamledit.MaxEntries) + "]", strings.Repeat("-\n", yamledit.MaxEntries+1)} {
		_, err := yamledit.Parse(text)
		require.ErrorIs(t, err, yamledit.ErrLimit)
	}
	_, err := yamledit.Parse("a: " + strings.Repeat("b-", yamledit.MaxEntries) + "c")
	require.NoError(t, err)
}
