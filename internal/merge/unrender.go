package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Scope says which edits Unrender carries.
type Scope int

// The scopes.
const (
	// BesideOutput leaves out the edits of what the render wrote or generated.
	BesideOutput Scope = iota
	// OverOutput carries those too.
	OverOutput
	// absorbed carries every edit whole, and merges none into the source.
	absorbed
	// inverted takes out of the source what the render adds to it once more.
	inverted
)

// Unrender returns source with the edits that turned rendered, which was made from source, into
// stored. It never conflicts: it undoes a known change, and merges no second author's.
func Unrender(source, rendered, stored krm.Files, scope Scope) (krm.Files, error) {
	relevant := func(name string) bool {
		// Resources move among the other files, and one that only the source has may hold what the render moved elsewhere.
		if name == krm.KptfileName && scope != inverted && sameFile(source, stored, name) {
			return false
		}
		return !hasFile(rendered, name) || !sameFile(rendered, stored, name)
	}
	s := matchOnly(relevant, rendered, source, stored, options{})
	s.pairRenamed(s.order.upstream, upstreamOf)
	s.join(s.order.local, localOf, func(r *resource) bool { return r.Base == nil && r.Upstream != nil }, func(r *resource) bool { return r.Base == nil && r.Upstream == nil })
	if scope == inverted {
		s.join(s.order.base, baseOf, func(r *resource) bool { return r.Upstream != nil && r.Local != nil }, func(r *resource) bool { return r.Upstream == nil && r.Local == nil })
	}
	result := s.leftOut(source)
	for _, t := range s.Texts {
		if text := unrenderText(t, scope); text != nil {
			result[t.Path] = *text
		}
	}
	documents := map[*resource]*document.Document{}
	for _, r := range s.Resources {
		if doc := unrenderDocument(r, scope); doc != nil {
			documents[r] = doc
		}
	}
	return result, s.writeDocuments(documents, result)
}

// Absorb returns stored, which was made from before, less the edits that after has by itself.
func Absorb(before, after, stored krm.Files) (krm.Files, error) {
	return Unrender(before, after, stored, absorbed)
}

// Invert is for a source that the pipeline changes although it is wanted as it stands, as a function does that
// adds a prefix or an item on every run. It returns the source without one such addition. Only a render can confirm that.
func Invert(source, rendered, wanted krm.Files) (krm.Files, error) {
	return Unrender(source, rendered, wanted, inverted)
}

func hasFile(files krm.Files, name string) bool {
	_, found := files[name]
	return found
}

func sameFile(a, b krm.Files, name string) bool {
	return a[name] == b[name] && hasFile(a, name) == hasFile(b, name)
}

type side = func(*resource) **document.Document

func baseOf(r *resource) **document.Document     { return &r.Base }
func upstreamOf(r *resource) **document.Document { return &r.Upstream }
func localOf(r *resource) **document.Document    { return &r.Local }

// pairRenamed joins what is left of the base and of one side.
func (s *set) pairRenamed(order []*resource, of side) {
	s.join(order, of, func(r *resource) bool { return r.Base != nil }, func(r *resource) bool { return r.Base == nil && (r.Upstream == nil || r.Local == nil) })
}

// join gives each resource that lacks one side the version that another has, by file and kind. A function can
// rename a resource that has no upstream identity, such as one that a site added.
func (s *set) join(order []*resource, of side, takes, gives func(*resource) bool) {
	takers := slices.DeleteFunc(slices.Clone(s.Resources), func(r *resource) bool { return *of(r) != nil || !takes(r) })
	givers := slices.DeleteFunc(slices.Clone(s.Resources), func(r *resource) bool { return *of(r) == nil || !gives(r) })
	fileAndKind := func(r *resource) string {
		doc := cmp.Or(r.Base, r.Upstream, r.Local)
		return doc.Path + " " + doc.GroupKind()
	}
	for taker, giver := range pair(takers, givers, []rule[*resource]{{key: fileAndKind, inOrder: true}}) {
		*of(taker), *of(giver) = *of(giver), nil
		order[slices.Index(order, giver)] = taker
	}
}

func unrenderText(t *Text, scope Scope) *string {
	switch {
	case sameText(t.Base, t.Upstream):
		return t.Local
	case sameText(t.Base, t.Local), scope == BesideOutput && t.Local != nil:
		return t.Upstream
	}
	return t.Local
}

func unrenderDocument(r *resource, scope Scope) *document.Document {
	some := cmp.Or(r.Upstream, r.Base, r.Local)
	if some == nil {
		return nil
	}
	// A missing or different identity is no edit: not every tool stamps one.
	for _, doc := range []*document.Document{r.Base, r.Local} {
		if doc != nil && doc != some {
			doc.TakeIdentity(some)
		}
	}
	u := unrenderer{valueMerger{local: some}, scope}
	root := u.value(nil, nodes{r.Base.Root(), r.Upstream.Root(), r.Local.Root()})
	if root == nil {
		return nil
	}
	doc := *cmp.Or(r.Local, r.Upstream)
	node := *doc.Node
	if r.Base != nil && r.Upstream != nil && r.Local != nil {
		node = *withComments(r.Local.Node, nodes{r.Base.Node, r.Upstream.Node, r.Local.Node})
		doc.Path = choose(r.Base.Path, r.Upstream.Path, r.Local.Path)
		doc.Lead = mergeFiller(r.Base.Lead, r.Upstream.Lead, r.Local.Lead)
	}
	node.Content = []*yaml.Node{root}
	doc.Node = &node
	return &doc
}

// unrenderer works on rows whose Upstream is the source, Base the render's result and Local what is stored.
type unrenderer struct {
	valueMerger
	scope Scope
}

func (u *unrenderer) value(path Path, v nodes) *yaml.Node {
	source, rendered, stored := v.Upstream, v.Base, v.Local
	allAre := func(is func(*yaml.Node) bool) bool {
		return is(source) && is(stored) && (is(rendered) || yamlnode.IsEmpty(rendered))
	}
	switch {
	case u.sameWithComments(path, rendered, stored):
		return source
	case u.sameWithComments(path, rendered, source):
		return stored
	case u.scope == absorbed && (rendered == nil || !allAre(yamlnode.IsMap) && (!allAre(yamlnode.IsList) || !u.hasKeys(path, v))):
		return stored
	case allAre(yamlnode.IsMap):
		return u.fields(path, v)
	case allAre(yamlnode.IsList):
		return u.items(path, v)
	case source != nil && u.same(path, rendered, stored):
		return withComments(source, v)
	case u.same(path, rendered, source), stored == nil:
		return withComments(stored, v)
	case u.scope == BesideOutput:
		return withComments(source, v)
	case u.scope == inverted && allAre(func(n *yaml.Node) bool { return n != nil && n.Kind == yaml.ScalarNode }) && rendered != nil:
		prefix, suffix, _ := strings.Cut(rendered.Value, stored.Value)
		text := *source
		text.Value = strings.TrimSuffix(strings.TrimPrefix(source.Value, prefix), suffix)
		return &text
	case IsLines(source) && IsLines(rendered) && IsLines(stored):
		// By lines, so that the placeholders in the other lines are there for the next render.
		text := *stored
		text.Value = lines.Merge(rendered.Value, source.Value, stored.Value, func(c lines.Clash) string { return c.Local })
		return &text
	}
	return stored
}

func (u *unrenderer) hasKeys(path Path, v nodes) bool {
	_, label := u.itemTable(path, v)
	return label != nil
}

func (u *unrenderer) sameWithComments(path Path, a, b *yaml.Node) bool {
	return yamlnode.Identical(a, b) || u.same(path, a, b) && slices.Equal(yamlnode.Comments(a), yamlnode.Comments(b))
}

func (u *unrenderer) fields(path Path, v nodes) *yaml.Node {
	t, result := fieldTable(v), emptied(v)
	for _, r := range interleave(t.local, t.local, t.upstream) {
		key := withComments(cmp.Or(r.Local.key, r.Upstream.key), nodes{r.Base.key, r.Upstream.key, r.Local.key})
		if value := u.value(path.with(key.Value), nodes{r.Base.value, r.Upstream.value, r.Local.value}); value != nil {
			result.Content = append(result.Content, key, value)
		}
	}
	return result
}

func (u *unrenderer) items(path Path, v nodes) *yaml.Node {
	t, label := u.alignedItems(path, v)
	if u.scope == absorbed {
		t, label = u.itemTable(path, v)
	}
	spine := t.local
	if slices.Equal(within(t.base, t.local), within(t.local, t.base)) {
		spine = t.upstream
	}
	result := emptied(v)
	for _, r := range interleave(spine, t.upstream, t.local) {
		if item := u.value(path.with(label(cmp.Or(r.Upstream, r.Local))), *r); item != nil {
			result.Content = append(result.Content, item)
		}
	}
	for _, r := range t.rows {
		if u.scope == inverted && r.Upstream == nil && r.Local == nil {
			if at := slices.IndexFunc(result.Content, func(item *yaml.Node) bool { return yamlnode.Equal(item, r.Base) }); at >= 0 {
				result.Content = slices.Delete(result.Content, at, at+1)
			}
		}
	}
	return result
}
