// Package lines merges text three ways, line by line.
package lines

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Clash is a stretch of lines that both sides changed, each in its own way.
type Clash struct {
	// Line is where the stretch starts in the result, from 1.
	Line int
	// Upstream and Local are the stretch on each side.
	Upstream, Local string
}

// Narrow returns the clash without the lines that both sides start or end with.
func (c Clash) Narrow() Clash {
	upstream, local := slices.Collect(strings.Lines(c.Upstream)), slices.Collect(strings.Lines(c.Local))
	for len(upstream) > 0 && len(local) > 0 && upstream[0] == local[0] {
		upstream, local, c.Line = upstream[1:], local[1:], c.Line+1
	}
	for len(upstream) > 0 && len(local) > 0 && upstream[len(upstream)-1] == local[len(local)-1] {
		upstream, local = upstream[:len(upstream)-1], local[:len(local)-1]
	}
	return Clash{Line: c.Line, Upstream: strings.Join(upstream, ""), Local: strings.Join(local, "")}
}

// Differences returns the stretches in which two texts differ, whatever their Layout. Lines count in upstream.
func Differences(upstream, local string) []Clash {
	upstream, _ = Normalize(upstream)
	local, _ = Normalize(local)
	upstreamLines := slices.Collect(strings.Lines(upstream))
	s := newSide(upstreamLines, local)
	var differences []Clash
	for _, d := range s.changes {
		differences = append(differences, Clash{
			Line: d.Start + 1, Upstream: strings.Join(upstreamLines[d.Start:d.End], ""), Local: strings.Join(s.lines[d.ReplStart:d.ReplEnd], ""),
		})
	}
	return differences
}

// Merge applies the changes from base to upstream and from base to local together. As in git,
// changes that overlap or touch are a Clash, and resolve gives its text.
func Merge(base, upstream, local string, resolve func(Clash) string) string {
	return merge(base, upstream, local, true, resolve)
}

// Patch makes the change from before to after in target, which is before in other formatting.
// It is a best effort: the caller checks the result.
func Patch(before, after, target string) string {
	return merge(before, after, target, false, func(c Clash) string {
		if strings.TrimSpace(c.Local) == "" {
			return c.Upstream + c.Local
		}
		return c.Upstream
	})
}

func merge(base, upstream, local string, touchingClashes bool, resolve func(Clash) string) string {
	if base == upstream {
		return local
	}
	baseLines := slices.Collect(strings.Lines(base))
	up, loc := newSide(baseLines, upstream), newSide(baseLines, local)
	var out strings.Builder
	line := 1
	write := func(text string) {
		out.WriteString(text)
		line += strings.Count(text, "\n")
	}
	done := 0
	for len(up.changes)+len(loc.changes) > 0 {
		start, end, ups, locs := nextStretch(up.changes, loc.changes, touchingClashes)
		write(strings.Join(baseLines[done:start], ""))
		upText, locText := up.take(ups, start, end), loc.take(locs, start, end)
		switch {
		case ups == 0 || upText == locText:
			write(locText)
		case locs == 0:
			write(upText)
		default:
			write(resolve(Clash{Line: line, Upstream: upText, Local: locText}))
		}
		done = end
	}
	write(strings.Join(baseLines[done:], ""))
	return out.String()
}

// nextStretch finds the first run of changes that depend on each other. It returns the lines of
// the base that they cover and how many changes of each side there are.
func nextStretch(up, loc []lcs.Diff, touching bool) (start, end, ups, locs int) {
	if len(loc) == 0 || (len(up) > 0 && comesFirst(up[0], loc[0])) {
		start, end, ups = up[0].Start, up[0].End, 1
	} else {
		start, end, locs = loc[0].Start, loc[0].End, 1
	}
	joins := func(d lcs.Diff) bool {
		return d.Start < end || (d.Start == end && (touching || d.End == start))
	}
	for {
		switch {
		case ups < len(up) && joins(up[ups]):
			end, ups = max(end, up[ups].End), ups+1
		case locs < len(loc) && joins(loc[locs]):
			end, locs = max(end, loc[locs].End), locs+1
		default:
			return start, end, ups, locs
		}
	}
}

func comesFirst(a, b lcs.Diff) bool {
	return a.Start < b.Start || (a.Start == b.Start && a.End <= b.End)
}

// side is one changed version of the base, with the changes that are still to be merged.
type side struct {
	lines   []string
	changes []lcs.Diff
	shift   int // how far the changes taken so far moved the base's lines
}

func newSide(base []string, text string) *side {
	s := &side{lines: slices.Collect(strings.Lines(text))}
	s.diff(base, lcs.Diff{End: len(base), ReplEnd: len(s.lines)})
	return s
}

// diff finds the changes within a stretch. The library gives up after a hundred and returns the
// rest as one change, which would clash with everything, so large changes are diffed again.
func (s *side) diff(base []string, stretch lcs.Diff) {
	for _, d := range lcs.DiffLines(base[stretch.Start:stretch.End], s.lines[stretch.ReplStart:stretch.ReplEnd]) {
		d = lcs.Diff{
			Start: stretch.Start + d.Start, End: stretch.Start + d.End,
			ReplStart: stretch.ReplStart + d.ReplStart, ReplEnd: stretch.ReplStart + d.ReplEnd,
		}
		if d != stretch && d.End-d.Start > 1 && d.ReplEnd-d.ReplStart > 1 {
			s.diff(base, d)
		} else {
			s.changes = append(s.changes, d)
		}
	}
}

// take consumes n changes and returns what the side has for the base's lines start to end.
func (s *side) take(n, start, end int) string {
	from := start + s.shift
	for _, d := range s.changes[:n] {
		s.shift += (d.ReplEnd - d.ReplStart) - (d.End - d.Start)
	}
	s.changes = s.changes[n:]
	return strings.Join(s.lines[from:end+s.shift], "")
}
