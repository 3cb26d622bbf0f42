package merge

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Conflict is something that both sides changed, each in its own way.
type Conflict struct {
	// Text describes it on one line of bounded length, with no Secret's value.
	Text string
	// File is where it is in the result. Document holds it there, at Path, and is nil in a text file.
	File     string
	Document *document.Document
	Path     Path
	// Base, Upstream and Local are the three values, each nil where it is absent. Where a value merged in part,
	// Local is what LocalWins writes: the local value with those of upstream's changes that do not clash.
	Base, Upstream, Local *yaml.Node
	// Secret is true if the values must not be stored.
	Secret bool
	// Recheckable is true if finding Local at Path later means that nothing was lost.
	Recheckable bool
	// Rebase is true if Upstream is a published revision's value and Local the draft's.
	Rebase bool

	// excerpts are the parts of the values to show to a person. With none, the values are shown whole.
	excerpts []excerpt
	// problem says what would be wrong with the merged value, if that is the cause.
	problem string
}

// excerpt is a part of a conflict's values in which they differ.
type excerpt struct {
	// Line is where it starts in a string or text file, from 1. It is 0 in a map or a list.
	Line int
	// Upstream and Local are the part on each side, nil where the whole value is deleted.
	Upstream, Local *yaml.Node
}

func lineExcerpts(clashes ...lines.Clash) []excerpt {
	var excerpts []excerpt
	for _, c := range clashes {
		c = c.Narrow()
		excerpts = append(excerpts, excerpt{Line: c.Line, Upstream: asText(c.Upstream), Local: asText(c.Local)})
	}
	return excerpts
}

// differingLines returns the lines in which the sides of a text differ, if one has several. Where
// one side deleted the text, they are the lines that the other changed.
func differingLines(base, upstream, local *string) []excerpt {
	if !hasLines(upstream) && !hasLines(local) || isBinary(base) || isBinary(upstream) || isBinary(local) {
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
func differingYAMLLines(v nodes) []excerpt {
	multiline := false
	write := func(n *yaml.Node) *string {
		if n == nil {
			return nil
		}
		n = yamlnode.Bare(n)
		yamlnode.Walk(n, func(inner *yaml.Node) {
			if inner.Style &^= yaml.FlowStyle; inner != n && IsLines(inner) {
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

func isOrHoldsSecret(doc *document.Document) bool {
	return doc.GroupKind() == "|Secret" || containsSecret(doc.Root())
}

// containsSecret reports whether a Secret is nested in n.
func containsSecret(n *yaml.Node) bool {
	found := false
	yamlnode.Walk(n, func(inner *yaml.Node) {
		found = found || inner != n && yamlnode.Text(inner, "kind") == "Secret" &&
			(yamlnode.Key(inner, "data") != nil || yamlnode.Key(inner, "stringData") != nil)
	})
	return found
}

// addConflicts reports conflicts of a resource that is merged into doc.
func (o *outcome) addConflicts(r *resource, doc *document.Document, conflicts ...Conflict) {
	if len(conflicts) == 0 {
		return
	}
	secret := containsSecret(r.Upstream.Root()) || containsSecret(r.Local.Root())
	for _, c := range conflicts {
		c.File, c.Document, c.Secret = doc.Path, doc, secret || yamlnode.ContainsSecretText(c.Upstream, c.Local)
		o.Conflicts = append(o.Conflicts, c)
	}
}
