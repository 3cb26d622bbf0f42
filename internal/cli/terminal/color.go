// Package terminal decides when to use colour.
package terminal

import (
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether stream, a reader or a writer, is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Palette colours text. The zero value leaves text plain.
type Palette struct {
	// Enabled turns colour on.
	Enabled bool
}

// PaletteFor returns a Palette that is enabled when stream is a terminal that wants colour.
func PaletteFor(stream any) Palette {
	return Palette{Enabled: IsTerminal(stream) && wantsColor()}
}

func wantsColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Bold returns s in bold.
func (p Palette) Bold(s string) string { return p.paint("1", s) }

// Red returns s in red.
func (p Palette) Red(s string) string { return p.paint("31", s) }

// Green returns s in green.
func (p Palette) Green(s string) string { return p.paint("32", s) }

// Yellow returns s in yellow.
func (p Palette) Yellow(s string) string { return p.paint("33", s) }

// Cyan returns s in cyan.
func (p Palette) Cyan(s string) string { return p.paint("36", s) }

func (p Palette) paint(code, s string) string {
	if !p.Enabled || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
