package terminal

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTerminalsGetColor(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })

	assert.Equal(t, "x", PaletteFor(file).Red("x"))
	assert.Equal(t, "x", PaletteFor(&bytes.Buffer{}).Red("x"))
	assert.Equal(t, "\x1b[31mx\x1b[0m", Palette{Enabled: true}.Red("x"))
}

func TestEnvironmentTurnsColorOff(t *testing.T) {
	cases := []struct {
		reason, noColor, term string
		want                  bool
	}{
		{"an empty NO_COLOR counts as unset", "", "xterm", true},
		{"any value of NO_COLOR counts", "0", "xterm", false},
		{"a dumb terminal has no colour", "", "dumb", false},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			t.Setenv("NO_COLOR", c.noColor)
			t.Setenv("TERM", c.term)
			assert.Equal(t, c.want, wantsColor())
		})
	}
}
