package engine

import (
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// closest returns, for each file, the candidate's version that has the fewest lines apart from the stored one.
// A candidate that lacks the file has a say too. The earlier candidate wins a tie.
func closest(candidates []krm.Files, stored krm.Files) krm.Files {
	best := candidates[0]
	for _, other := range candidates[1:] {
		best = withFilesOf(best, other, func(name string) bool {
			return other[name] != best[name] && linesApart(other[name], stored[name]) < linesApart(best[name], stored[name])
		})
	}
	return best
}

// mayComeCloser reports whether a run left any file that it changed no further from the stored one.
// Once it has left them all further, more runs cannot help.
func mayComeCloser(before, after, stored krm.Files) bool {
	for _, files := range []krm.Files{before, after} {
		for name := range files {
			if before[name] != after[name] && linesApart(after[name], stored[name]) <= linesApart(before[name], stored[name]) {
				return true
			}
		}
	}
	return false
}

// linesApart counts the lines that only one text has, whatever their order and indentation.
func linesApart(a, b string) (apart int) {
	if a == b {
		return 0
	}
	surplus := map[string]int{}
	for line := range strings.Lines(a) {
		surplus[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(b) {
		surplus[strings.TrimSpace(line)]--
	}
	for _, n := range surplus {
		apart += max(n, -n)
	}
	return apart
}
