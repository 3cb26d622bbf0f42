package merge

import (
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

type (
	documentKey  = func(*document.Document) string
	documentRule = rule[*document.Document]
)

// matcher says which documents are versions of each other.
type matcher struct {
	places map[*document.Document]place
}

// inheritedRules match a side with the base by kpt's upstream identity, in the same file before any
// other. The current name decides between copies, and stands in for an identity that was lost.
func (m matcher) inheritedRules() []documentRule {
	origin, current := (*document.Document).OriginID, (*document.Document).CurrentID
	rules := []documentRule{
		{key: m.position},
		m.by(true, origin, nameOf, fileOf), m.by(true, origin, nameOf, m.scope),
		m.by(true, origin, fileOf), m.by(true, origin, m.scope),
		m.by(true, m.cloned, m.scope),
		m.by(true, current, fileOf), m.by(true, current, m.scope),
		m.by(false, nameOf, m.scope), m.by(false, origin),
		// A clone gives a JSON resource no identity, but it is alone in its file.
		{key: m.jsonFile},
	}
	for i := range rules {
		// What the variant's templates made replaces a resource of the base; it is no version of it.
		rules[i].allows = func(base, other *document.Document) bool {
			return isTemplated(base) || !isTemplated(other)
		}
	}
	return rules
}

// addedRules match what both sides added, under one name.
func (m matcher) addedRules() []documentRule {
	current := (*document.Document).CurrentID
	rules := []documentRule{m.by(true, current, fileOf), m.by(false, current, m.scope)}
	for i := range rules {
		rules[i].allows = func(upstream, local *document.Document) bool {
			return isTemplated(upstream) == isTemplated(local) &&
				(upstream.Path == local.Path || (!m.places[upstream].twin && !m.places[local].twin))
		}
	}
	// A side that renamed its resource may have kept the identity that the other side's has as its name.
	renamed := m.by(false, (*document.Document).OriginID, m.scope)
	renamed.allows = func(upstream, local *document.Document) bool {
		return isTemplated(upstream) == isTemplated(local) && !m.places[upstream].twin && !m.places[local].twin &&
			(upstream.OriginID() == upstream.CurrentID() || local.OriginID() == local.CurrentID())
	}
	return append(rules, renamed, documentRule{key: m.position})
}

// by makes a rule for named resources from the parts of its key.
func (m matcher) by(inOrder bool, parts ...documentKey) documentRule {
	return documentRule{inOrder: inOrder, key: func(d *document.Document) string {
		if m.position(d) != "" {
			return ""
		}
		var key strings.Builder
		for _, part := range parts {
			key.WriteString(part(d) + "\x00")
		}
		return key.String()
	}}
}

func (m matcher) position(d *document.Document) string { return m.places[d].position }

func (m matcher) scope(d *document.Document) string { return m.places[d].scope }

// jsonFile pairs the resources of one kind that the versions have in a JSON file.
func (m matcher) jsonFile(d *document.Document) string {
	if !kpt.IsJSON(d.Path) {
		return ""
	}
	return d.Path + "\x00" + d.GroupKind()
}

// cloned pairs a resource of the base with the one that a clone stamped with its name.
func (m matcher) cloned(d *document.Document) string {
	if m.places[d].inBase {
		return d.CurrentID()
	}
	return d.OriginID()
}

func fileOf(d *document.Document) string { return d.Path }

func nameOf(d *document.Document) string { return d.GroupKind() + "|" + d.Name() }

func isTemplated(d *document.Document) bool { return d.Annotation(v1alpha1.TemplateAnnotation) != "" }
