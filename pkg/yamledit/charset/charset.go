// Package charset turns the bytes of a file into text. No other package knows of byte order marks or UTF-16.
package charset

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file that is only read. A byte order mark selects UTF-8 or UTF-16, and is dropped.
// Bytes with no mark are returned as they are, valid or not.
func Decode(data string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), data) // Bad UTF-16 is replaced, not refused.
	return text
}

// Split parts a file that will be written again into UTF-8's byte order mark, if it has one, and the rest.
func Split(data string) (mark, rest string) {
	rest = Body(data)
	return data[:len(data)-len(rest)], rest
}

// Body returns a file's bytes without UTF-8's byte order mark.
func Body(data string) string {
	return strings.TrimPrefix(data, "\uFEFF")
}
