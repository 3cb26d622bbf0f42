package yamledit

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// rewrite is what a patch knows when the wanted tree is an edited copy of its document.
type rewrite struct {
	// anchors holds the wanted value of each anchored node that the patch has kept so far.
	anchors map[*yaml.Node]*yaml.Node
	// expandAliases writes every alias out.
	expandAliases bool
}

// standsFor returns what an old node will mean if its text stays, or nil for an alias that loses its anchor.
func (p *patch) standsFor(old *yaml.Node) *yaml.Node {
	if p.rewrite != nil && old.Kind == yaml.AliasNode {
		return p.rewrite.anchors[old.Alias]
	}
	return old
}

// Rewrite makes a document mean edited, which is a changed copy of its root with no aliases.
//
// The copy's lines and columns tell which item of a list is which. An alias stays if it still
// stands for the right value, and is otherwise written out. A line comment that the copy has
// gained is written too.
func (f *File) Rewrite(doc int, edited *yaml.Node) error {
	if err := f.check(doc); err != nil {
		return err
	}
	d := f.documents[doc]
	before := *d
	var err error
	if !d.swapWords(edited) {
		err = d.rewriteValues(edited, f.lineBreak)
	}
	if gained := gainedComments(before.root, edited); err == nil && len(gained) > 0 {
		p := d.newPatch(nil, f.lineBreak)
		p.writeComments(d.root, edited, gained)
		if !p.json && len(p.splices) > 0 && !d.adopt(p.result(), edited) {
			err = errorAt(d.root.Line, "a comment cannot be added without changing values")
		}
	}
	if err != nil {
		*d = before
	}
	return err
}

func (d *document) rewriteValues(want *yaml.Node, lineBreak string) (err error) {
	if yamlnode.Equal(d.root, want) {
		return nil
	}
	if err := checkWritable(want, 1); err != nil {
		return err
	}
	p := d.newPatch(nil, lineBreak)
	for _, expandAliases := range []bool{false, true} {
		p.rewrite = &rewrite{anchors: map[*yaml.Node]*yaml.Node{}, expandAliases: expandAliases}
		if err = d.become(want, p, nil); err == nil {
			break
		}
	}
	return err
}

// gainedComments returns the nodes of edited with a line comment that their line did not have.
func gainedComments(original, edited *yaml.Node) map[*yaml.Node]bool {
	type comment struct {
		line int
		text string
	}
	had, gained := map[comment]bool{}, map[*yaml.Node]bool{}
	walk(original, func(n *yaml.Node) {
		if n.LineComment != "" {
			had[comment{n.Line, n.LineComment}] = true
		}
	})
	walk(edited, func(n *yaml.Node) {
		if n.LineComment != "" && !had[comment{n.Line, n.LineComment}] {
			gained[n] = true
		}
	})
	return gained
}

// writeComments gives the entries of have the gained comments of want, which means the same.
func (p *patch) writeComments(have, want *yaml.Node, gained map[*yaml.Node]bool) {
	visit := func(key, value *yaml.Node, wanted entry) {
		for _, n := range []*yaml.Node{wanted.Value, wanted.Key} {
			if gained[n] {
				p.writeComment(key, value, n.LineComment)
				break
			}
		}
		p.writeComments(value, wanted.Value, gained)
	}
	switch have.Kind {
	case yaml.SequenceNode:
		for i, item := range have.Content {
			visit(nil, item, entry{Value: want.Content[i]})
		}
	case yaml.MappingNode:
		wanted := map[string]entry{}
		for _, e := range yamlnode.Entries(want) {
			wanted[e.Key.Value] = e
		}
		for i := 0; i < len(have.Content); i += 2 {
			if e, found := wanted[have.Content[i].Value]; found {
				visit(have.Content[i], have.Content[i+1], e)
			}
		}
	}
}

// writeComment sets the comment on an entry's line, unless more entries follow on that line.
func (p *patch) writeComment(key, value *yaml.Node, comment string) {
	var at int
	switch {
	case isBlockCollection(value) || isOmitted(value):
		if key == nil {
			return
		}
		at = p.afterColon(key)
	case isBlockScalar(value):
		at = p.header(value).end
	default:
		at = p.end(value)
	}
	if !p.endsLine(at) {
		return
	}
	start, end, text := p.skipBlanks(at), p.lineEnd(at), strings.Join(commentLines(comment), " ")
	if strings.TrimSpace(p.text[start:end]) != text {
		p.replace(at, end, cmp.Or(p.text[at:start], " ")+text)
	}
}
