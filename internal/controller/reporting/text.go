package reporting

import "strings"

// Truncate returns text, or its start and an ellipsis, in at most limit bytes of valid UTF-8.
func Truncate(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
