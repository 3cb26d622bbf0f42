package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func (p *patch) replaceInFlow(old, want *yaml.Node, at place) {
	value, lead := p.valueSpan(old, at)
	text := p.flowValue(want, at.layout)
	if want.Kind == yaml.ScalarNode {
		text = p.scalar(want, quotesFor(old, want), true)
	}
	p.replace(value.start, value.end, lead+text)
}

// layoutOf returns the layout for new values in a flow collection that has entries.
func (p *patch) layoutOf(n *yaml.Node) flowLayout {
	first := p.start(n.Content[0])
	if !p.json || !p.startsLine(first) {
		return flowLayout{}
	}
	indent := p.indentation(first)
	return flowLayout{indent: indent, step: strings.TrimPrefix(indent, p.indentation(p.content(n)))}
}

// comma returns the offset of the comma after an entry, or -1.
func (p *patch) comma(e span) int {
	if next := p.nextToken(e.end); p.at(next) == ',' {
		return next
	}
	return -1
}

// spaceBeforeComma keeps a key with no value from running into a comma: `a:,` is one word.
func (p *patch) spaceBeforeComma(e span) string {
	if p.at(e.end-1) == ':' {
		return " "
	}
	return ""
}

func (p *patch) spliceFlow(old *yaml.Node, hunks []hunk, layout flowLayout) {
	entries := p.entries(old)
	ownLines := p.haveOwnLines(entries)
	for _, h := range hunks {
		texts := p.flowEntries(h.added, layout)
		if ownLines {
			p.spliceFlowLines(entries, h, texts)
		} else {
			p.spliceFlowInline(entries, h, texts)
		}
	}
}

func (p *patch) haveOwnLines(entries []span) bool {
	for _, e := range entries {
		end := p.skipBlanks(e.end)
		if p.at(end) == ',' {
			end++
		} else if p.comma(e) >= 0 {
			return false
		}
		if !p.startsLine(e.start) || !p.endsLine(end) {
			return false
		}
	}
	return true
}

// spliceFlowLines adds and removes whole lines, and keeps the commas right.
func (p *patch) spliceFlowLines(entries []span, h hunk, texts []string) {
	last := entries[len(entries)-1]
	bareEnd := h.to == len(entries) && p.comma(last) < 0
	if bareEnd && h.from == h.to {
		p.insert(last.end, p.spaceBeforeComma(last)+",")
	} else if bareEnd && len(texts) == 0 && h.from > 0 {
		comma := p.comma(entries[h.from-1])
		p.replace(comma, comma+1, "")
	}
	var lines strings.Builder
	for i, text := range texts {
		if !bareEnd || i < len(texts)-1 {
			text += ","
		}
		lines.WriteString(p.indentation(entries[0].start) + text + p.lineBreak)
	}
	p.insert(p.lineFor(nil, entries, h), lines.String())
	p.removeLines(entries[h.from:h.to])
}

func (p *patch) spliceFlowInline(entries []span, h hunk, texts []string) {
	text := strings.Join(texts, ", ")
	if h.to == len(entries) && h.from > 0 {
		// At the end, each entry takes the comma before it.
		before, end := entries[h.from-1].end, entries[h.to-1].end
		if h.from == h.to || !strings.Contains(p.text[before:entries[h.from].start], "#") {
			p.replace(before, end, strings.Join(append([]string{p.spaceBeforeComma(entries[h.from-1])}, texts...), ", "))
			return
		}
	}
	if text != "" && (h.to < len(entries) || p.comma(entries[h.to-1]) >= 0) {
		text += ", "
	}
	p.insert(entries[h.from].start, text)
	for _, e := range entries[h.from:h.to] {
		if comma := p.comma(e); comma >= 0 {
			if e.end = p.skipSpace(comma + 1); p.at(e.end) == '#' {
				e.end = comma + 1 // a comment needs the space before it
			}
		}
		p.replace(e.start, e.end, "")
	}
}
