package merge

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// conflict is something that both sides changed, each in its own way.
type conflict struct {
	// File is where it is in the result.
	File string
	// Document is the document that holds it, or nil in a text file.
	Document *document.Document
	// Path leads to it in Document.
	Path Path
	// Line is where it starts in a text file, or 0 for all of the file.
	Line int
	// Upstream and Local are the two values, nil where deleted. Where a value merged in part, Local is
	// what options.LocalWins writes: the local value with those of upstream's changes that do not clash.
	Upstream, Local *yaml.Node
	// Base is the value that both sides changed, or nil.
	Base *yaml.Node
	// Excerpts are the parts of the values to show to a person. With none, the values are shown whole.
	Excerpts []Excerpt
	// Recheckable is true if finding Local at Path later means that nothing was lost.
	Recheckable bool
	// InSecretText is true in a file or document that holds a Secret but is none, such as a Helm template or a List, and for a string that does.
	InSecretText bool
}

// Excerpt is a part of a conflict's values in which they differ.
type Excerpt struct {
	// Line is where it starts in a string or text file, from 1. It is 0 in a map or a list.
	Line int
	// Upstream and Local are the part on each side, nil where the whole value is deleted.
	Upstream, Local *yaml.Node
}

func lineExcerpts(clashes ...lines.Clash) []Excerpt {
	var excerpts []Excerpt
	for _, c := range clashes {
		c = c.Narrow()
		excerpts = append(excerpts, Excerpt{Line: c.Line, Upstream: asText(c.Upstream), Local: asText(c.Local)})
	}
	return excerpts
}

// differingLines returns the lines in which the sides of a text differ, if one has several. Where
// one side deleted the text, they are the lines that the other changed.
func differingLines(base, upstream, local *string) []Excerpt {
	if !isMultiline(upstream) && !isMultiline(local) || isBinary(base) || isBinary(upstream) || isBinary(local) {
		return nil
	}
	either := func(side *string) string {
		switch {
		case side != nil:
			return *side
		case base != nil:
			return *base
		}
		return ""
	}
	excerpts := lineExcerpts(lines.Differences(either(upstream), either(local))...)
	for i := range excerpts {
		if upstream == nil {
			excerpts[i].Upstream = nil
		}
		if local == nil {
			excerpts[i].Local = nil
		}
	}
	return excerpts
}

// differingYAMLLines is differingLines for maps and lists that hold a multi-line string, written as YAML.
func differingYAMLLines(v nodes) []Excerpt {
	multiline := false
	write := func(n *yaml.Node) *string {
		if n == nil {
			return nil
		}
		n = yamlnode.Bare(n)
		yamlnode.Walk(n, func(inner *yaml.Node) {
			if inner.Style &^= yaml.FlowStyle; inner != n && isMultiline(&inner.Value) {
				inner.Style, multiline = yaml.LiteralStyle, true
			}
		})
		text, _ := yaml.String(n) // a value that the encoder refuses shows as empty here, and whole in the conflict
		return &text
	}
	base, upstream, local := write(v.Base), write(v.Upstream), write(v.Local)
	if !multiline {
		return nil
	}
	excerpts := differingLines(base, upstream, local)
	for i := range excerpts {
		excerpts[i].Line = 0
	}
	return excerpts
}

// holdsSecret reports whether a Secret is nested in n.
func holdsSecret(n *yaml.Node) bool {
	found := false
	yamlnode.Walk(n, func(inner *yaml.Node) {
		found = found || inner != n && yamlnode.Text(inner, "kind") == "Secret" &&
			(yamlnode.Key(inner, "data") != nil || yamlnode.Key(inner, "stringData") != nil)
	})
	return found
}

// addConflicts reports conflicts of a resource that is merged into doc.
func (o *outcome) addConflicts(r *resource, doc *document.Document, conflicts ...conflict) {
	if len(conflicts) == 0 {
		return
	}
	secret := holdsSecret(r.Upstream.Root()) || holdsSecret(r.Local.Root())
	for _, c := range conflicts {
		c.File, c.Document, c.InSecretText = doc.Path, doc, secret || yamlnode.HoldsSecretText(c.Upstream, c.Local)
		o.Conflicts = append(o.Conflicts, c)
	}
}
