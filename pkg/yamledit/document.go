package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// document is the text of one document, from its `---` to the next, and its parsed form.
type document struct {
	text      string
	firstLine int
	root      *yaml.Node
	// opened is the document node that Open read, until an edit moves one of its nodes.
	opened *yaml.Node
	// swapped is true once words have been swapped.
	swapped bool
}

// caution is what a patch gives up so that a block scalar cannot swallow the comment
// below it or lose its last line break.
type caution struct{ quoteText, dropInnerComments, endWithLineBreak bool }

// cautions are tried in order until the result means what was wanted.
var cautions = []caution{
	{},
	{quoteText: true},
	{quoteText: true, endWithLineBreak: true},
	{quoteText: true, dropInnerComments: true},
	{quoteText: true, dropInnerComments: true, endWithLineBreak: true},
}

func isUnterminated(text string) bool { return strings.TrimRight(text, lineBreaks) == text }

func (d *document) newPatch(path []string, lineBreak string) patch {
	p := patch{root: d.root}
	text := d.text
	if p.unterminated = isUnterminated(text); p.unterminated {
		text += lineBreak
	}
	p.source = newSource(text, d.firstLine)
	p.style = detectStyle(p.source, d.root, path, lineBreak)
	return p
}

// become splices the text to mean want, or leaves the document as it is and fails.
func (d *document) become(want *yaml.Node, blank patch, path []string) error {
	for _, c := range cautions {
		p := blank
		p.caution, p.noLiterals = c, c.quoteText
		if p.rewrite != nil {
			clear(p.rewrite.anchors)
		}
		p.change(d.root, want, place{})
		if d.adopt(p.result(), want) {
			return nil
		}
	}
	if alias := strandedAlias(want); alias != nil {
		return errorAt(alias.Line, "changing %s would also change the alias *%s; write that value out in full", pathName(path), alias.Value)
	}
	near := d.root
	for i := range path {
		if n := yamlnode.Lookup(d.root, path[:i+1]...); n != nil {
			near = n
		}
	}
	return errorAt(near.Line, "%s cannot be changed without changing other values; write it in plain block style", pathName(path))
}

// adopt makes text the document's, if it means want.
func (d *document) adopt(text string, want *yaml.Node) bool {
	root := parseAs(text, want)
	if root == nil {
		return false
	}
	if d.firstLine != 1 {
		root = newParsed([]*yaml.Node{root}).copy()[0]
		walk(root, func(n *yaml.Node) { n.Line += d.firstLine - 1 })
	}
	d.text, d.root, d.opened = text, root, nil
	return true
}

// parseAs returns the root of text if that is one document which means want. The nodes may be shared.
func parseAs(text string, want *yaml.Node) *yaml.Node {
	known, _, err := recall(charset.Body(text))
	if err != nil || len(known.documents) != 1 || !yamlnode.Equal(known.documents[0], want) {
		return nil
	}
	return known.documents[0].Content[0]
}
