package terminal

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEscaping(t *testing.T) {
	cases := []struct{ reason, in, text, line string }{
		{"ordinary text of any script stays", `größe 東京 a\b �`, `größe 東京 a\b �`, `größe 東京 a\b �`},
		{"an escape sequence is shown, not run", "a\x1b[2Jb\a", `a\x1b[2Jb\a`, `a\x1b[2Jb\a`},
		{"a carriage return could overwrite the line", "bad\rgood", `bad\rgood`, `bad\rgood`},
		{"only a one-line field loses its line feeds and tabs", "a\n\tb", "a\n\tb", `a\n\tb`},
		{"C1 controls act as escapes too", "a\u009b1m", `a\u009b1m`, `a\u009b1m`},
		{"so does a stray byte", "a\x9b1m", `a\x9b1m`, `a\x9b1m`},
		{"a direction override hides what a line says", "a\u202eb", `a\u202eb`, `a\u202eb`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, c.text, Text(c.in))
			assert.Equal(t, c.line, Line(c.in))
		})
	}
}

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
