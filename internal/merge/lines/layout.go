package lines

import (
	"strings"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// Layout is how a text is saved, apart from what it says.
type Layout struct {
	bom          string
	unterminated bool
	lineEnd      string // "" for LF
}

// Normalize returns text with no BOM, LF line ends and a final newline, and the Layout that
// restores it. A text that mixes line ends keeps them.
func Normalize(text string) (string, Layout) {
	var layout Layout
	layout.bom, text = charset.Split(text)
	if n := strings.Count(text, "\r\n"); n > 0 && n == strings.Count(text, "\n") {
		layout.lineEnd = "\r\n"
	} else if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		layout.lineEnd = "\r"
	}
	if layout.lineEnd != "" {
		text = strings.ReplaceAll(text, layout.lineEnd, "\n")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		layout.unterminated, text = true, text+"\n"
	}
	return text, layout
}

// Restore undoes Normalize.
func (l Layout) Restore(text string) string {
	if l.unterminated {
		text = strings.TrimSuffix(text, "\n")
	}
	if l.lineEnd != "" {
		text = strings.ReplaceAll(text, "\n", l.lineEnd)
	}
	return l.bom + text
}

// MergeLayouts takes each trait of a layout from the side that changed it, or from local if both did.
func MergeLayouts(base, upstream, local Layout) Layout {
	if local.bom == base.bom {
		local.bom = upstream.bom
	}
	if local.unterminated == base.unterminated {
		local.unterminated = upstream.unterminated
	}
	if local.lineEnd == base.lineEnd {
		local.lineEnd = upstream.lineEnd
	}
	return local
}

// Terminated returns the layout with a final newline.
func (l Layout) Terminated() Layout {
	l.unterminated = false
	return l
}

// Same reports whether two texts differ in layout at most.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	a, _ = Normalize(a)
	b, _ = Normalize(b)
	return a == b
}
