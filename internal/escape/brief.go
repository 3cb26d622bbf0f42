package escape

import (
	"fmt"
	"strings"
)

const (
	// maxValueRunes bounds a value in a message, and maxListed how many things a message lists.
	maxValueRunes = 120
	maxListed     = 10
)

// Brief is Line for a value that may be too long for a message.
func Brief(text string) string {
	if runes := []rune(text); len(runes) > maxValueRunes {
		text = string(runes[:maxValueRunes]) + "…"
	}
	return Line(text)
}

// Summarize joins the first few texts and counts the rest.
func Summarize(texts []string, separator string) string {
	summary := strings.Join(texts[:min(len(texts), maxListed)], separator)
	if len(texts) > maxListed {
		summary += fmt.Sprintf("%sand %d more", separator, len(texts)-maxListed)
	}
	return summary
}
