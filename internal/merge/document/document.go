package document

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Document is one YAML document of a file, or the resource of a JSON file.
type Document struct {
	// Path is the path of the file.
	Path string
	// Lead is the separators and comments between the previous document and this one.
	Lead string
	// Node is the document node, with aliases expanded. It may be changed or replaced.
	Node *yaml.Node

	body       string // the text that Node was read from
	bodyIsJSON bool
}

// Root returns the document's value. A nil Document has none.
func (d *Document) Root() *yaml.Node {
	if d == nil {
		return nil
	}
	return d.Node.Content[0]
}

// Comments returns the lines of the comments in and before the document. A nil Document has none.
func (d *Document) Comments() []string {
	if d == nil {
		return nil
	}
	return CommentLines(strings.Join(append(yamlnode.Comments(d.Node), d.Lead), "\n"))
}

// IsIdentical reports whether two documents, which may be nil, are written alike and are in the same file.
func (d *Document) IsIdentical(other *Document) bool {
	return d != nil && other != nil && d.Path == other.Path && d.Lead == other.Lead && yamlnode.Identical(d.Node, other.Node)
}

// MayHaveAliases is false if the document was written with none.
func (d *Document) MayHaveAliases() bool {
	return strings.Contains(d.body, "&") && strings.Contains(d.body, "*")
}

// CommentLines returns the lines of text that are comments, trimmed.
func CommentLines(text string) []string {
	var comments []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			comments = append(comments, line)
		}
	}
	return comments
}

// JoinHeader attaches the comment that heads the document to its first key, as Porch does when
// it drops the blank line between them.
func (d *Document) JoinHeader() {
	if root := d.Root(); yamlnode.IsMap(root) && len(root.Content) > 0 {
		first := root.Content[0]
		first.HeadComment = strings.TrimSpace(d.Node.HeadComment + "\n" + first.HeadComment)
		d.Node.HeadComment = ""
	}
}

// text writes Node in the first way that reads back as Node: by splicing the values that changed
// into the original text, by patching whole lines, which also carries comments and styles, or afresh.
func (d *Document) text(unterminated bool) (string, error) {
	if d.bodyIsJSON {
		// The resource moves from a JSON file, whose text is no model for YAML.
		return d.encodeAfresh(indentation{width: yaml.DefaultIndent}, unterminated)
	}
	original, _ := decode(d.body, unterminated)
	if identical(original, d.Node) {
		return d.body, nil
	}
	if spliced, ok := d.splice(unterminated); ok {
		return spliced, nil
	}
	style := detectIndent(original)
	patched := lines.Patch(style.encode(original), style.encode(d.Node), d.body)
	if node, ok := decode(patched, unterminated); ok && identical(node, d.Node) {
		return patched, nil
	}
	return d.encodeAfresh(style, unterminated)
}

// splice keeps the bytes of every value that did not change, even next to one that did.
func (d *Document) splice(unterminated bool) (string, bool) {
	ending := ""
	if unterminated {
		ending = "\n"
	}
	text, err := yamledit.Edit(strings.TrimSuffix(d.body, ending), func(f *yamledit.File) error { return f.Rewrite(0, d.Root()) })
	if err != nil {
		return "", false
	}
	node, ok := decode(text+ending, unterminated)
	return text + ending, ok && sameForm(node, d.Node) && yamlnode.StrictEqual(node.Content[0], d.Root())
}

// sameForm reports whether two trees have the same spellings, styles and comments in the same places.
// Folded text counts as literal, which is how a splice writes out an alias of it.
func sameForm(a, b *yaml.Node) bool {
	block := yaml.FoldedStyle | yaml.LiteralStyle
	return a.Kind == b.Kind && a.Value == b.Value && (a.Style == b.Style || a.Style&block != 0 && b.Style&block != 0) &&
		a.HeadComment == b.HeadComment && a.LineComment == b.LineComment && a.FootComment == b.FootComment &&
		slices.EqualFunc(a.Content, b.Content, sameForm)
}

func (d *Document) encodeAfresh(style indentation, unterminated bool) (string, error) {
	// The encoder garbles some block scalars and misplaces comments in flow collections.
	for _, text := range []string{style.encode(d.Node), style.encode(plainest(d.Node))} {
		if node, ok := decode(text, unterminated); ok && yamlnode.StrictEqual(node.Content[0], d.Root()) {
			return text, nil
		}
	}
	return "", fmt.Errorf("%s: %s cannot be written as YAML without changing its meaning", d.Path, d)
}

// identical reports whether two documents have the same meaning and the same comments.
func identical(a, b *yaml.Node) bool {
	if yamlnode.Identical(a, b) {
		return true
	}
	comments := func(n *yaml.Node) []string {
		return slices.Sorted(slices.Values(CommentLines(strings.Join(yamlnode.Comments(n), "\n"))))
	}
	return yamlnode.StrictEqual(a.Content[0], b.Content[0]) && slices.Equal(comments(a), comments(b))
}

// plainest returns a copy of n in the styles that the encoder always gets right.
func plainest(n *yaml.Node) *yaml.Node {
	n = yamlnode.Copy(n)
	yamlnode.Walk(n, func(n *yaml.Node) {
		n.Style &^= yaml.FlowStyle
		if strings.Contains(n.Value, "\n") {
			n.Style = yaml.DoubleQuotedStyle
		}
	})
	return n
}

// indentation is how a document indents maps and lists.
type indentation struct {
	width     int
	wideLists bool
}

// detectIndent takes the indentation of the first nested map and the first nested list.
func detectIndent(document *yaml.Node) indentation {
	mapIndent, listIndent := 0, -1
	yamlnode.Walk(document, func(n *yaml.Node) {
		for i := 0; yamlnode.IsMap(n) && i < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			switch {
			case value.Style&yaml.FlowStyle != 0 || value.Line <= key.Line:
			case yamlnode.IsMap(value) && mapIndent == 0:
				mapIndent = value.Column - key.Column
			case yamlnode.IsList(value) && listIndent < 0:
				listIndent = value.Column - key.Column
			}
		}
	})
	width := max(mapIndent, yaml.DefaultIndent)
	return indentation{width: width, wideLists: listIndent >= width}
}

// encode returns "" for a node that the encoder refuses, which reads back as no document.
func (i indentation) encode(n *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(i.width)
	if i.wideLists {
		encoder.DefaultSeqIndent()
	}
	if encoder.Encode(n) != nil || encoder.Close() != nil {
		return ""
	}
	return out.String()
}
