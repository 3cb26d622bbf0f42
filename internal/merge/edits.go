package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// edits returns the paths at which local differs from base, apart from what tools note for themselves.
func (m *valueMerger) edits(path Path, base, local *yaml.Node) []Path {
	bothAre := func(is func(*yaml.Node) bool) bool { return is(local) && (is(base) || yamlnode.IsEmpty(base)) }
	switch {
	case m.same(path, base, local), m.isOpenMap(path) && yamlnode.IsEmpty(base) && yamlnode.IsEmpty(local):
		return nil
	case isToolAnnotation(path):
		return nil
	case yamlnode.IsEmpty(local) && !m.isOpenMap(path):
		return []Path{path}
	case bothAre(yamlnode.IsMap), yamlnode.IsMap(base) && yamlnode.IsEmpty(local):
		var edits []Path
		for _, r := range fieldTable(nodes{Base: base, Local: local}).rows {
			edits = append(edits, m.edits(path.with(cmp.Or(r.Base.key, r.Local.key).Value), r.Base.value, r.Local.value)...)
		}
		return edits
	case bothAre(yamlnode.IsList):
		return m.listEdits(path, base, local)
	}
	return []Path{path}
}

func (m *valueMerger) listEdits(path Path, base, local *yaml.Node) []Path {
	var edits []Path
	t, label := m.itemTable(path, nodes{Base: base, Local: local})
	if label == nil {
		if len(yamlnode.Items(base)) != len(local.Content) {
			return []Path{path}
		}
		for i, item := range local.Content {
			edits = append(edits, m.edits(path.with("["+strconv.Itoa(i)+"]"), base.Content[i], item)...)
		}
		return edits
	}
	if !isUnordered(path) && !slices.Equal(within(t.base, t.local), within(t.local, t.base)) {
		edits = append(edits, path)
	}
	for _, r := range t.rows {
		itemPath := path.with(label(cmp.Or(r.Local, r.Base)))
		if r.Base == nil {
			edits = append(edits, itemPath)
			continue
		}
		edits = append(edits, m.edits(itemPath, r.Base, r.Local)...)
	}
	return edits
}

// Edit is a difference between the base and the local package.
type Edit struct {
	// File is where it is.
	File string
	// What says what was done there.
	What string
	// Path leads to the field that was changed, if it was one.
	Path Path
}

// String describes the edit for people.
func (e Edit) String() string { return e.File + ": " + e.What }

// Edits lists what was done to the local package, apart from formatting, comments, moves between
// files and what tools note for themselves.
func (s *set) Edits() []Edit {
	var edits []Edit
	for _, r := range s.Resources {
		edits = append(edits, s.ResourceEdits(r)...)
	}
	for _, t := range s.Texts {
		edits = append(edits, t.Edits()...)
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.File, b.File) })
	return edits
}

// ResourceEdits lists the Edits of one resource.
func (s *set) ResourceEdits(r *resource) []Edit {
	switch {
	case r.Base == r.Local:
		return nil
	case r.Local == nil:
		return []Edit{{File: r.Base.Path, What: r.Base.String() + " was deleted"}}
	case r.Base == nil:
		return []Edit{{File: r.Local.Path, What: r.Local.String() + " was added"}}
	}
	var edits []Edit
	m := valueMerger{options: s.options, local: r.Local}
	for _, path := range m.edits(nil, r.Base.Root(), r.Local.Root()) {
		what := r.Local.String() + ": " + cmp.Or(path.String(), "the value") + " was changed"
		edits = append(edits, Edit{File: r.Local.Path, What: what, Path: path})
	}
	return edits
}

// worked reports whether a person has edited or commented a resource that is in both versions.
func (s *set) worked(r *resource) bool {
	return len(s.ResourceEdits(r)) > 0 || addsComments(r.Base.Comments(), r.Local.Comments())
}

func addsComments(before, after []string) bool { return len(within(after, before)) < len(after) }

func upstreamChanged(r *resource) bool {
	m := valueMerger{local: r.Base}
	upstream := document.Document{Node: yamlnode.Copy(r.Upstream.Node)}
	upstream.TakeIdentity(r.Base)
	return !m.same(nil, r.Base.Root(), upstream.Root())
}

// toolAnnotations are the prefixes of the annotations that kpt and the variant keep for themselves.
var toolAnnotations = []string{
	"cnrm.cloud.google.com/blueprint", "config.k8s.io/id", "config.kubernetes.io/index", "config.kubernetes.io/path",
	"internal.config.kubernetes.io/", "internal.kpt.dev/", kpt.InjectionPoint, v1alpha1.DigestAnnotation,
}

func isToolAnnotation(at Path) bool {
	return len(at) == 3 && at[0] == "metadata" && at[1] == "annotations" &&
		slices.ContainsFunc(toolAnnotations, func(prefix string) bool { return strings.HasPrefix(at[2], prefix) })
}
