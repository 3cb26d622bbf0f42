package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// replaceInBlock replaces the value of a key or dash. A comment on its line stays there.
func (p *patch) replaceInBlock(old, want *yaml.Node, at place) {
	head, body := p.blockValue(want, at.column, at.key == nil)
	if want.Kind == yaml.ScalarNode && body == "" {
		head = p.scalar(want, quotesFor(old, want), false)
	}
	if isBlockCollection(old) {
		p.replaceBlockCollection(old, at, head, body)
		return
	}
	value, lead := p.valueSpan(old, at)
	lines := span{p.nextLine(value.end), p.nextLine(value.end)}
	if isBlockScalar(old) {
		value.end = p.header(old).end
		lines.start = p.nextLine(value.end)
	}
	head = strings.TrimRight(lead+head, " ")
	if head == "" {
		value.start = p.skipBlanksBack(value.start)
	}
	p.replace(value.start, value.end, head)
	p.replace(lines.start, lines.end, body)
}

func (p *patch) replaceBlockCollection(old *yaml.Node, at place, head, body string) {
	entries := p.entries(old)
	if at.key == nil {
		p.replace(entries[0].start, p.nextLine(entries[len(entries)-1].end), head+p.lineBreak+body)
		return
	}
	intro := p.afterColon(at.key)
	if old.Anchor != "" || old.Style&yaml.TaggedStyle != 0 {
		intro = p.afterProperties(old)
	}
	if old.Style&yaml.TaggedStyle != 0 {
		// The tag was the old value's.
		p.replace(p.skipBlanksBack(p.start(old)), intro, strings.TrimRight(" "+anchorOf(old), " "))
	}
	if head != "" {
		p.insert(intro, " "+head)
	}
	p.insert(p.nextLine(intro), body)
	p.removeLines(entries)
}

// removeLines removes entries that have their lines to themselves. Comments between them stay.
func (p *patch) removeLines(entries []span) {
	for _, e := range entries {
		end := p.nextLine(e.end)
		if p.dropInnerComments {
			end = p.afterComments(e.end, p.columnOf(e.start))
		}
		p.replace(p.lineStart(e.start), end, "")
	}
}

// spliceBlock adds and removes entries of a block collection whose keys or dashes are at column.
func (p *patch) spliceBlock(old *yaml.Node, hunks []hunk, column int) {
	entries := p.entries(old)
	st := p.style
	if old.Kind == yaml.SequenceNode {
		st.dashWidth = p.dashWidthAt(entries[0].start, st.dashWidth)
	}
	for _, h := range hunks {
		if h.from == len(entries) && p.endsInOpenScalar(old) {
			if old.Kind == yaml.MappingNode {
				h.from, h.to = h.from-1, h.to-1 // key order has no meaning, so no byte need change
			} else {
				p.closeScalar(lastLeaf(old))
			}
		}
		text := st.blockEntries(h.added, column)
		if h.from == 0 && !p.startsLine(entries[0].start) {
			p.spliceAfterDash(entries, h, text, column)
			continue
		}
		p.insert(p.lineFor(old, entries, h), text)
		p.removeLines(entries[h.from:h.to])
	}
}

// lineFor returns where a hunk's new lines go, so that comments stay with their entries.
func (p *patch) lineFor(old *yaml.Node, entries []span, h hunk) int {
	switch {
	case h.to > h.from, h.from == 0 && old == p.root:
		return p.lineStart(entries[h.from].start)
	case h.from == 0:
		return p.beforeComments(entries[0].start)
	}
	before := entries[h.from-1]
	return p.afterComments(before.end, p.columnOf(before.start))
}

// spliceAfterDash changes the first entries of a collection that starts on its parent's dash.
func (p *patch) spliceAfterDash(entries []span, h hunk, text string, column int) {
	start := entries[0].start
	text = strings.TrimLeft(text, " ")
	if h.to == 0 {
		p.insert(start, text+spaces(column))
		return
	}
	end := p.nextLine(entries[h.to-1].end)
	if text == "" {
		end = p.skipBlanks(end)
	}
	p.replace(start, end, text)
}

func lastLeaf(n *yaml.Node) *yaml.Node {
	for isBlockCollection(n) {
		n = n.Content[len(n.Content)-1]
	}
	return n
}

// endsInOpenScalar reports whether n ends the text with a block scalar that lacks its
// last line break. Any line added after it would add that break to its value.
func (p *patch) endsInOpenScalar(n *yaml.Node) bool {
	leaf := lastLeaf(n)
	if !p.unterminated || !isBlockScalar(leaf) || leaf.Value == "" || strings.HasSuffix(leaf.Value, "\n") {
		return false
	}
	header := p.header(leaf)
	return !strings.Contains(p.text[header.start:header.end], "-")
}

// closeScalar marks an open scalar as having no final line break, which keeps its value.
func (p *patch) closeScalar(n *yaml.Node) {
	header := p.header(n)
	for _, s := range p.splices {
		if s.start <= header.start && header.start < s.end {
			return // it is being replaced
		}
	}
	p.replace(header.start, header.end, strings.ReplaceAll(p.text[header.start:header.end], "+", "")+"-")
}
