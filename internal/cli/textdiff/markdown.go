package textdiff

import (
	"strings"

	"github.com/pkgvar/pkgvar/internal/escape"
)

// MarkdownCode returns text as a code span, in which no markup, link or mention takes effect.
func MarkdownCode(text string) string {
	text = escape.Line(text)
	ticks := backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// MarkdownBlock returns text as a fenced block that the text cannot close.
func MarkdownBlock(language, text string) string {
	text = escape.Text(text)
	fence := backticks(text, 3)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// backticks returns a run of backticks longer than any in text.
func backticks(text string, atLeast int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}
