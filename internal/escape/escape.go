// Package escape makes users' text safe to print.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text returns s with everything that a terminal would act on written as a visible
// escape, such as \x1b. Line feeds and tabs stay.
func Text(s string) string {
	return escape(s, func(r rune) bool { return r != '\n' && r != '\t' && IsControl(r) })
}

// Line is Text for a name or a table cell: it escapes line feeds and tabs too, so that s
// cannot pose as another line of output.
func Line(s string) string {
	return escape(s, IsControl)
}

// IsControl reports whether r moves the cursor, starts an escape sequence or reorders
// the text around it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

func escape(s string, unsafe func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			// A stray byte such as 0x9b is a control character to an 8-bit terminal.
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case unsafe(r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}
