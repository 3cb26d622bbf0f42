package yamledit

import (
	"sort"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// lineBreaks are the characters at which the YAML library starts a new line.
const lineBreaks = "\n\r\u0085\u2028\u2029"

const whitespace = " \t" + lineBreaks

func isSpace(r rune) bool { return strings.ContainsRune(whitespace, r) }

// source is the text of one document, by byte offset. It always ends with a line break.
type source struct {
	text      string
	lines     []int // the offset of each line, then of the end
	firstLine int   // the line number that nodes give to the first line
	// The last position looked up, so that walking one long line stays linear.
	line, column, offset int
}

func newSource(text string, firstLine int) *source {
	return &source{text: text, lines: lineOffsets(text), firstLine: firstLine}
}

func lineOffsets(text string) []int {
	offsets := make([]int, 1, strings.Count(text, "\n")+1)
	for i, r := range text {
		switch r {
		case '\n', '\r', '\u0085', '\u2028', '\u2029':
			if !strings.HasPrefix(text[i:], "\r\n") {
				offsets = append(offsets, i+utf8.RuneLen(r))
			}
		}
	}
	return offsets
}

// start returns where n begins, its anchor or tag included.
func (s *source) start(n *yaml.Node) int {
	line, column := min(n.Line-s.firstLine, len(s.lines)-1), n.Column-1
	if line != s.line {
		s.line, s.column, s.offset = line, 0, s.lines[line]
	}
	for ; s.column < column && s.offset < len(s.text); s.column++ {
		_, size := utf8.DecodeRuneInString(s.text[s.offset:])
		s.offset += size
	}
	for ; s.column > column; s.column-- {
		_, size := utf8.DecodeLastRuneInString(s.text[:s.offset])
		s.offset -= size
	}
	return s.offset
}

// at returns the byte at offset, or 0 outside the text.
func (s *source) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return 0
	}
	return s.text[offset]
}

func (s *source) lineStart(offset int) int {
	return s.lines[sort.SearchInts(s.lines, offset+1)-1]
}

func (s *source) nextLine(offset int) int {
	return s.lines[min(sort.SearchInts(s.lines, offset+1), len(s.lines)-1)]
}

// lineEnd returns the offset of the break that ends the line.
func (s *source) lineEnd(offset int) int {
	return offset + len(strings.TrimRight(s.text[offset:s.nextLine(offset)], lineBreaks))
}

// columnOf counts bytes, which is exact for the indentation and dashes before an entry.
func (s *source) columnOf(offset int) int { return offset - s.lineStart(offset) }

// indentation returns the blanks that the line starts with.
func (s *source) indentation(offset int) string {
	start := s.lineStart(offset)
	return s.text[start:s.skipBlanks(start)]
}

func (s *source) startsLine(offset int) bool {
	return s.skipBlanks(s.lineStart(offset)) >= offset
}

// endsLine reports whether at most a comment follows offset on its line.
func (s *source) endsLine(offset int) bool {
	offset = s.skipBlanks(offset)
	return s.at(offset) == '#' || offset >= s.lineEnd(offset)
}

func (s *source) skipBlanks(offset int) int {
	for s.at(offset) == ' ' || s.at(offset) == '\t' {
		offset++
	}
	return offset
}

func (s *source) skipBlanksBack(offset int) int {
	return len(strings.TrimRight(s.text[:offset], " \t"))
}

func (s *source) skipSpace(offset int) int {
	return len(s.text) - len(strings.TrimLeftFunc(s.text[offset:], isSpace))
}

// nextToken skips white space and comments.
func (s *source) nextToken(offset int) int {
	for offset = s.skipSpace(offset); s.at(offset) == '#'; {
		offset = s.skipSpace(s.nextLine(offset))
	}
	return offset
}

// afterComments returns the line after end and after the comments below it that are
// indented more than column, since those are about the entry that ends there.
func (s *source) afterComments(end, column int) int {
	after := s.nextLine(end)
	for next := s.skipSpace(after); s.at(next) == '#' && s.columnOf(next) > column; next = s.skipSpace(after) {
		after = s.nextLine(next)
	}
	return after
}

// beforeComments returns the start of the comments and blank lines above offset's line.
func (s *source) beforeComments(offset int) int {
	start := s.lineStart(offset)
	for start > 0 && s.endsLine(s.lineStart(start-1)) {
		start = s.lineStart(start - 1)
	}
	return start
}
