package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// style is how a document lays out its lines.
type style struct {
	lineBreak  string
	mapIndent  int  // from a key to the keys below it
	listIndent int  // from a key to the dashes below it
	dashWidth  int  // from a dash to its item
	json       bool // every string is in double quotes
	noLiterals bool // strings of several lines are in double quotes
}

func defaultStyle(lineBreak string) style {
	return style{lineBreak: lineBreak, mapIndent: 2, dashWidth: 2}
}

func lineBreakOf(text string) string {
	switch at := strings.IndexAny(text, "\r\n"); {
	case at < 0 || text[at] == '\n':
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"):
		return "\r\n"
	}
	return "\r"
}

// detectStyle copies the first nested mapping and list of the top-level section that is
// being edited, or else of the document.
func detectStyle(s *source, root *yaml.Node, path []string, lineBreak string) style {
	d := styleDetector{source: s, style: defaultStyle(lineBreak)}
	if root.Kind == yaml.MappingNode && len(path) > 0 {
		if i := ownKey(root, path[0]); i >= 0 {
			d.visitPair(root.Content[i], root.Content[i+1])
		}
	}
	d.visit(root)
	d.json = isCollection(root) && !isBlockCollection(root) && len(root.Content) > 0 && quotesAllStrings(root)
	return d.style
}

func quotesAllStrings(n *yaml.Node) bool {
	for _, child := range n.Content {
		if !quotesAllStrings(child) {
			return false
		}
	}
	return n.Tag != yaml.NodeTagString || n.Style == yaml.DoubleQuotedStyle
}

type styleDetector struct {
	*source
	style
	sawMap, sawList bool
}

func (d *styleDetector) visit(n *yaml.Node) {
	for i := 0; i < len(n.Content) && isBlockCollection(n) && (!d.sawMap || !d.sawList); i++ {
		if n.Kind == yaml.SequenceNode {
			d.visit(n.Content[i])
		} else if i%2 == 1 {
			d.visitPair(n.Content[i-1], n.Content[i])
		}
	}
}

func (d *styleDetector) visitPair(key, value *yaml.Node) {
	if !isBlockCollection(value) {
		return
	}
	if value.Kind == yaml.MappingNode && !d.sawMap {
		d.sawMap, d.mapIndent = true, max(value.Content[0].Column-key.Column, 1)
	}
	if value.Kind == yaml.SequenceNode && !d.sawList {
		dash := d.content(value)
		d.sawList, d.listIndent = true, max(d.columnOf(dash)+1-key.Column, 0)
		d.dashWidth = d.dashWidthAt(dash, d.dashWidth)
	}
	d.visit(value)
}

// dashWidthAt measures from a dash to its item, if that is on the same line.
func (s *source) dashWidthAt(dash, otherwise int) int {
	if s.at(dash) != '-' || s.endsLine(dash+1) {
		return otherwise
	}
	return max(s.skipBlanks(dash+1)-dash, 2)
}
