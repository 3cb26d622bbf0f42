package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// splice replaces a span with text.
type splice struct {
	span
	text string
}

// patch collects the splices that turn one document into another.
type patch struct {
	*source
	style
	caution
	root *yaml.Node
	// exactList is a wanted list whose items are kept only if they are the old nodes.
	exactList *yaml.Node
	// rewrite is set when the wanted tree is an edited copy of the document.
	rewrite *rewrite
	// unterminated says that the last line break of the source is not in the real text.
	unterminated bool
	splices      []splice
}

// place is where a value stands in its parent.
type place struct {
	key    *yaml.Node // nil for an item and for the root
	column int        // of the key or dash, in a block collection
	flow   bool
	layout flowLayout
}

func (p *patch) replace(start, end int, text string) {
	if start < end || text != "" {
		p.splices = append(p.splices, splice{span{start, end}, text})
	}
}

func (p *patch) insert(at int, text string) { p.replace(at, at, text) }

// result applies the splices. Insertions at one offset keep the order they were made in.
func (p *patch) result() string {
	slices.SortStableFunc(p.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var out strings.Builder
	out.Grow(len(p.text))
	done := 0
	for _, s := range p.splices {
		out.WriteString(p.text[done:max(done, s.start)])
		out.WriteString(s.text)
		done = max(done, s.end)
	}
	out.WriteString(p.text[done:])
	if p.unterminated && !p.endWithLineBreak {
		return strings.TrimSuffix(strings.TrimSuffix(out.String(), "\n"), "\r")
	}
	return out.String()
}

// change makes old mean want, going as deep as both have the same shape.
func (p *patch) change(old, want *yaml.Node, at place) {
	if old == want && p.rewrite == nil {
		return
	}
	want = yamlnode.Resolve(want)
	if p.rewrite != nil && old.Anchor != "" && !p.rewrite.expandAliases {
		p.rewrite.anchors[old] = want
	}
	switch {
	case isCollection(old) && changesInPlace(old, want) && len(entriesOf(want)) > 0 && !p.isBarePair(old):
		p.changeEntries(old, want)
	case p.stays(old, want):
	case at.flow:
		p.replaceInFlow(old, want, at)
	case old == p.root:
		p.replaceRoot(want)
	default:
		p.replaceInBlock(old, want, at)
	}
}

// stays reports whether the text of old will mean want.
func (p *patch) stays(old, want *yaml.Node) bool {
	now := p.standsFor(old)
	return now != nil && yamlnode.Equal(now, want)
}

func (p *patch) changeEntries(old, want *yaml.Node) {
	var a alignment
	switch {
	case old.Kind == yaml.MappingNode:
		a = alignKeys(old, want, p.standsFor)
	case want == p.exactList:
		a = alignSameItems(old.Content, want.Content)
	case p.rewrite != nil:
		a = alignCopiedItems(old.Content, want.Content)
	default:
		a = alignItems(old.Content, want.Content)
	}
	var at place
	if at.flow = !isBlockCollection(old); at.flow {
		at.layout = p.layoutOf(old)
	} else if old.Kind == yaml.MappingNode {
		at.column = p.columnOf(p.keyStart(old.Content[0]))
	} else {
		at.column = p.columnOf(p.content(old))
	}
	// Values first: a line added inside an entry comes before one added after it.
	for i, value := range a.kept {
		switch {
		case value == nil:
		case old.Kind != yaml.MappingNode:
			p.change(old.Content[i], value, at)
		case !yamlnode.IsMergeKey(old.Content[2*i]):
			at.key = old.Content[2*i]
			p.change(old.Content[2*i+1], value, at)
		}
	}
	if hunks := a.hunks(); len(hunks) > 0 && at.flow {
		p.spliceFlow(old, hunks, at.layout)
	} else if len(hunks) > 0 {
		p.spliceBlock(old, hunks, at.column)
	}
}

func (p *patch) replaceRoot(want *yaml.Node) {
	text := p.document(want)
	if isOmitted(p.root) {
		p.insert(len(p.text), text)
		return
	}
	start := p.start(p.root)
	if p.startsLine(start) {
		start = p.lineStart(start)
	} else {
		start, text = p.skipBlanksBack(start), p.lineBreak+text
	}
	p.replace(start, p.end(p.root), strings.TrimSuffix(text, p.lineBreak))
}

// valueSpan returns the text of a value that is not a block collection, and what must
// precede a value written there: a colon or a space that is missing, and its anchor.
func (p *patch) valueSpan(old *yaml.Node, at place) (value span, lead string) {
	if isOmitted(old) && old.Anchor == "" && old.Style == 0 && at.key != nil {
		colon := p.afterColon(at.key)
		if colon == p.end(at.key) {
			return span{colon, colon}, ": "
		}
		return span{colon, colon}, " "
	}
	return span{p.start(old), p.end(old)}, anchorOf(old)
}

func anchorOf(n *yaml.Node) string {
	if n.Anchor == "" {
		return ""
	}
	return "&" + n.Anchor + " "
}

// quotesFor keeps the quotes of a string that is replaced by another.
func quotesFor(old, want *yaml.Node) yaml.Style {
	if quotes := old.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle); quotes != 0 {
		return quotes
	}
	return want.Style
}
