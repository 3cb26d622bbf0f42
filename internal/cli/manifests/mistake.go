package manifests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in the input. Line is 0 when the whole file is meant.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

// String returns "file:line".
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Mistake is one thing that is wrong in the input.
type Mistake struct {
	Position
	// Field is a path such as spec.pipeline.mutators[0].image, or empty.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// Error returns "file:line: field: message".
func (m Mistake) Error() string { return fmt.Sprintf("%s: %s", m.Position, m.Problem()) }

// Problem returns "field: message".
func (m Mistake) Problem() string {
	if m.Field == "" {
		return m.Message
	}
	return m.Field + ": " + m.Message
}

// Mistakes is an error with one line for each mistake.
type Mistakes []Mistake

// Error returns one line for each mistake.
func (ms Mistakes) Error() string {
	lines := make([]string, len(ms))
	for i, m := range ms {
		lines[i] = m.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns the sorted mistakes, or nil if there are none.
func (ms Mistakes) Err() error {
	if len(ms) == 0 {
		return nil
	}
	return ms.Sorted()
}

// Sorted returns the mistakes in file order and without repeats.
func (ms Mistakes) Sorted() Mistakes {
	sorted := slices.Clone(ms)
	slices.SortFunc(sorted, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}
