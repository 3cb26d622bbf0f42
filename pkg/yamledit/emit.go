package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// entry is a key and its value, or, with no key, an item of a list.
type entry = yamlnode.Entry

func entriesOf(n *yaml.Node) []entry {
	if n.Kind == yaml.MappingNode {
		return yamlnode.Entries(n)
	}
	return itemEntries(n.Content)
}

func itemEntries(items []*yaml.Node) []entry {
	entries := make([]entry, len(items))
	for i, item := range items {
		entries[i].Value = item
	}
	return entries
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// blockEntries writes entries as whole lines, with their keys or dashes at column.
// Aliases are expanded. Comments come along, since kpt's setters live in them.
func (st style) blockEntries(entries []entry, column int) string {
	var out strings.Builder
	for _, e := range entries {
		value := yamlnode.Resolve(e.Value)
		head, body := st.blockValue(value, column, e.Key == nil)
		lead, above, beside := "-"+spaces(st.dashWidth-1), e.Value.HeadComment, e.Value.LineComment
		if e.Key != nil {
			lead, above = st.key(e.Key, false)+": ", e.Key.HeadComment
			beside = strings.TrimSpace(e.Key.LineComment + " " + beside)
		}
		for _, line := range commentLines(above) {
			out.WriteString(spaces(column) + line + st.lineBreak)
		}
		out.WriteString(spaces(column))
		if e.Key == nil && head == "" {
			out.WriteString(lead + strings.TrimLeft(body, " "))
			continue
		}
		line := append([]string{strings.TrimRight(lead+head, " ")}, commentLines(beside)...)
		out.WriteString(strings.Join(line, " ") + st.lineBreak + body)
	}
	return out.String()
}

func commentLines(comment string) []string {
	var lines []string
	for _, line := range strings.FieldsFunc(comment, func(r rune) bool { return strings.ContainsRune(lineBreaks, r) }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		} else if line != "" {
			lines = append(lines, "# "+line)
		}
	}
	return lines
}

// blockValue writes the value of a key or dash at column: head goes on its line, body below.
func (st style) blockValue(n *yaml.Node, column int, item bool) (head, body string) {
	indent := st.mapIndent
	if item {
		indent = st.dashWidth
	} else if n.Kind == yaml.SequenceNode {
		indent = st.listIndent
	}
	switch {
	case isCollection(n) && len(entriesOf(n)) > 0:
		return "", st.blockEntries(entriesOf(n), column+indent)
	case isText(n) && !st.noLiterals && fitsLiteral(n.Value):
		return st.literal(n.Value, column+indent)
	case isCollection(n):
		return st.flowValue(n, flowLayout{}), ""
	}
	return st.scalar(n, n.Style, false), ""
}

func (st style) literal(s string, column int) (head, body string) {
	s, clipped := strings.CutSuffix(s, "\n")
	var out strings.Builder
	for line := range strings.SplitSeq(s, "\n") {
		if line != "" {
			out.WriteString(spaces(column) + line)
		}
		out.WriteString(st.lineBreak)
	}
	if clipped {
		return "|", out.String()
	}
	return "|-", out.String()
}

// flowLayout places the entries of nested flow collections: on one line when step is
// empty, and otherwise each on its own, as in indented JSON.
type flowLayout struct{ indent, step string }

func (st style) flowEntry(e entry, layout flowLayout) string {
	value := st.flowValue(yamlnode.Resolve(e.Value), layout)
	if e.Key == nil {
		return value
	}
	return st.key(e.Key, true) + ": " + value
}

func (st style) flowEntries(entries []entry, layout flowLayout) []string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = st.flowEntry(e, layout)
	}
	return texts
}

func (st style) flowValue(n *yaml.Node, layout flowLayout) string {
	if !isCollection(n) {
		return st.scalar(n, n.Style, true)
	}
	opener, closer := "[", "]"
	if n.Kind == yaml.MappingNode {
		opener, closer = "{", "}"
	}
	inner := flowLayout{layout.indent + layout.step, layout.step}
	texts := st.flowEntries(entriesOf(n), inner)
	if layout.step == "" || len(texts) == 0 {
		return opener + strings.Join(texts, ", ") + closer
	}
	newLine := st.lineBreak + inner.indent
	return opener + newLine + strings.Join(texts, ","+newLine) + st.lineBreak + layout.indent + closer
}

// document writes n as the whole of a document.
func (st style) document(n *yaml.Node) string {
	if isCollection(n) && len(entriesOf(n)) > 0 {
		return st.blockEntries(entriesOf(n), 0)
	}
	return st.flowValue(n, flowLayout{}) + st.lineBreak
}
