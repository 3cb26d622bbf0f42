package escape

import (
	"fmt"
	"strings"
)

const (
	// MaxValueRunes bounds a value in a message.
	MaxValueRunes = 120
	// maxListed bounds how many things a message lists.
	maxListed = 10
)

// Brief is Line for a value that may be too long for a message.
func Brief(text string) string { return Line(Clip(text, 0, MaxValueRunes)) }

// Clip returns at most limit runes of text, from skip on, and marks what it leaves out.
func Clip(text string, skip, limit int) string {
	runes := []rune(text)
	if skip == 0 && len(runes) <= limit {
		return text // with its stray bytes, which Line names
	}
	clipped := string(runes[skip:min(len(runes), skip+limit)])
	if skip > 0 {
		clipped = "…" + clipped
	}
	if len(runes) > skip+limit {
		clipped += "…"
	}
	return clipped
}

// Summarize joins the first few texts and counts the rest.
func Summarize(texts []string, separator string) string {
	return SummarizeFunc(texts, maxListed, separator, func(text string) string { return text })
}

// SummarizeFunc describes the first items, up to a limit, and counts the rest.
func SummarizeFunc[T any](items []T, limit int, separator string, describe func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), limit)] {
		parts = append(parts, describe(item))
	}
	if rest := len(items) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, separator)
}
