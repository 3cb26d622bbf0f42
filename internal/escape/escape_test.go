package escape

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
