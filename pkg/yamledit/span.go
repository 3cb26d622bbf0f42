package yamledit

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The YAML library says where a node starts. This file finds where it ends.

// span is a range of bytes.
type span struct{ start, end int }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

func isBlockCollection(n *yaml.Node) bool { return isCollection(n) && n.Style&yaml.FlowStyle == 0 }

func isBlockScalar(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// isOmitted reports whether n is a value with no text, as in `key:`.
func isOmitted(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

// afterProperties returns the end of n's anchor and tag, or its start if it has neither.
func (s *source) afterProperties(n *yaml.Node) int {
	end := s.start(n)
	anchor, tag := n.Anchor != "", n.Style&yaml.TaggedStyle != 0 || !isCollection(n) && !isOmitted(n)
	for anchor || tag {
		switch next := s.nextToken(end); {
		case anchor && s.at(next) == '&':
			anchor, end = false, next+1+len(n.Anchor)
		case tag && s.at(next) == '!':
			tag, end = false, next+strings.IndexFunc(s.text[next:], isSpace)
		default:
			return end
		}
	}
	return end
}

// content returns where n begins after its anchor and tag.
func (s *source) content(n *yaml.Node) int { return s.nextToken(s.afterProperties(n)) }

// end returns the offset after the last byte of n.
func (s *source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.start(n) + 1 + len(n.Value)
	case isOmitted(n):
		return s.afterProperties(n)
	case isBlockScalar(n):
		return s.blockScalarEnd(n)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return s.quotedEnd(s.content(n))
	case n.Kind == yaml.ScalarNode:
		return s.skipValue(s.content(n), n.Value)
	case isBlockCollection(n) || s.isBarePair(n):
		return s.lastEntryEnd(n)
	case len(n.Content) == 0:
		return min(s.nextToken(s.content(n)+1)+1, len(s.text))
	}
	closer := s.nextToken(s.lastEntryEnd(n))
	if s.at(closer) == ',' {
		closer = s.nextToken(closer + 1)
	}
	return min(closer+1, len(s.text))
}

// isBarePair reports whether n is a mapping without braces in a flow list: `[a: b]`.
func (s *source) isBarePair(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && !isBlockCollection(n) && s.at(s.content(n)) != '{'
}

func (s *source) lastEntryEnd(n *yaml.Node) int {
	last := len(n.Content) - 1
	if n.Kind == yaml.MappingNode {
		return s.pairEnd(n.Content[last-1], n.Content[last])
	}
	return s.end(n.Content[last])
}

func (s *source) pairEnd(key, value *yaml.Node) int {
	if isOmitted(value) && value.Anchor == "" && value.Style == 0 {
		return s.afterColon(key) // the library places such a value at the next token
	}
	return s.end(value)
}

// afterColon returns the offset after a key's colon, or after the key if it has none.
func (s *source) afterColon(key *yaml.Node) int {
	end := s.end(key)
	if colon := s.nextToken(end); s.at(colon) == ':' && (s.lineStart(colon) <= end || isSpace(rune(s.at(colon+1)))) {
		return colon + 1
	}
	return end
}

func (s *source) quotedEnd(open int) int {
	quote := s.at(open)
	for i := open + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case quote == '"' && c == '\\', quote == '\'' && c == quote && s.at(i+1) == quote:
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(s.text)
}

// skipValue passes over a scalar without escapes, whose text differs from its value only in white space.
func (s *source) skipValue(offset int, value string) int {
	for _, r := range value {
		if !isSpace(r) {
			offset = min(s.skipSpace(offset)+utf8.RuneLen(r), len(s.text))
		}
	}
	return offset
}

// header returns the `|` or `>` of a block scalar with its indicators.
func (s *source) header(n *yaml.Node) span {
	start := s.content(n)
	return span{start, len(s.text) - len(strings.TrimLeft(s.text[start:], "|>+-123456789"))}
}

func (s *source) blockScalarEnd(n *yaml.Node) int {
	end := s.header(n).end
	visible := strings.TrimRightFunc(n.Value, isSpace)
	// Blank lines at the end are part of the scalar when its value has them.
	blankLines := strings.Count(strings.TrimSuffix(n.Value[len(visible):], "\n"), "\n")
	if visible != "" {
		end = s.skipValue(s.nextLine(end), visible)
	} else if n.Value != "" {
		blankLines++
	}
	for range blankLines {
		end = s.nextLine(end)
	}
	return s.lineEnd(end)
}

// entries returns the span of each entry of a collection, from its key or dash.
func (s *source) entries(n *yaml.Node) []span {
	spans := make([]span, 0, len(n.Content))
	if n.Kind == yaml.MappingNode {
		for i := 0; i < len(n.Content); i += 2 {
			spans = append(spans, span{s.keyStart(n.Content[i]), s.pairEnd(n.Content[i], n.Content[i+1])})
		}
		return spans
	}
	for i, item := range n.Content {
		var start int
		switch {
		case !isBlockCollection(n):
			start = s.start(item)
		case i == 0:
			start = s.content(n)
		default:
			start = s.nextToken(spans[i-1].end)
		}
		spans = append(spans, span{start, max(start, s.end(item))})
	}
	return spans
}

// keyStart includes the `?` of an explicit key.
func (s *source) keyStart(key *yaml.Node) int {
	start := s.start(key)
	if mark := s.skipBlanksBack(start) - 1; s.at(mark) == '?' {
		return mark
	}
	return start
}
