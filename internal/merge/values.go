package merge

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var (
	// openMaps hold independent entries, so one that is absent is the same as an empty one.
	openMaps = []string{"annotations", "labels", "data", "stringData", "binaryData"}
	// kptfileSections are open maps too.
	kptfileSections = []string{"info", "pipeline", "status"}
)

type nodes = row[*yaml.Node]

// valueMerger merges the values of one document.
type valueMerger struct {
	options
	local     *document.Document
	conflicts []Conflict
	// renamed names the edited items that upstream has renamed.
	renamed []string
	// isTrial spares a trial the trials of its own, whose number would double with each level.
	isTrial bool
}

func (m *valueMerger) merge(path Path, v nodes) *yaml.Node {
	var merged *yaml.Node
	switch {
	case yamlnode.Identical(v.Base, v.Local) && yamlnode.Identical(v.Base, v.Upstream):
		return v.Local
	case m.isLock(path):
		return m.pick(path, v)
	case m.divisible(path, v, yamlnode.IsMap, m.isOpenMap(path)):
		merged = m.mergeMap(path, v)
	case m.divisible(path, v, yamlnode.IsList, true):
		merged = m.mergeList(path, v)
	default:
		return m.pick(path, v)
	}
	switch {
	case !yamlnode.IsEmpty(merged):
		return merged
	case v.Upstream == nil || v.Local == nil:
		return nil
	case yamlnode.IsEmpty(v.Local):
		return v.Local
	case yamlnode.IsNull(v.Upstream):
		return v.Upstream
	}
	return merged
}

// divisible reports whether a value is merged part by part: both sides hold a collection, or one
// dropped an open one that the other changed.
func (m *valueMerger) divisible(path Path, v nodes, is func(*yaml.Node) bool, open bool) bool {
	if is(v.Upstream) && is(v.Local) {
		return true
	}
	// A chart writes a map that has become empty as null.
	if v.Upstream != nil && yamlnode.IsNull(v.Upstream) && yamlnode.IsMap(v.Base) && is(v.Base) && is(v.Local) {
		return !m.same(path, v.Base, v.Local)
	}
	dropped := func(n *yaml.Node) bool {
		return (n == nil && open && is(v.Base)) || (yamlnode.IsEmpty(n) && yamlnode.IsEmpty(v.Base))
	}
	return ((is(v.Upstream) && dropped(v.Local)) || (is(v.Local) && dropped(v.Upstream))) &&
		!m.same(path, v.Base, v.Upstream) && !m.same(path, v.Base, v.Local)
}

func (m *valueMerger) isOpenMap(path Path) bool {
	return slices.Contains(openMaps, path.Last()) || m.inKptfile(path, kptfileSections...)
}

// isLock reports whether path is part of a Kptfile's lock, whose fields make sense only together.
func (m *valueMerger) isLock(path Path) bool { return m.inKptfile(path, "upstream", "upstreamLock") }

func (m *valueMerger) inKptfile(path Path, sections ...string) bool {
	return m.local.IsKptfile() && len(path) == 1 && slices.Contains(sections, path[0])
}

// same compares by meaning. In a Kptfile it overlooks what kpt's decoder changes.
func (m *valueMerger) same(path Path, a, b *yaml.Node) bool {
	switch {
	case yamlnode.Identical(a, b):
		return true
	case !m.local.IsKptfile():
	case path.Last() == configField:
		a, b = asConfig(a), asConfig(b)
	case len(path) > 1 && path[len(path)-2] == configField && (a == nil) != (b == nil):
		return false
	default:
		a, b = asDecoded(a), asDecoded(b)
	}
	return yamlnode.StrictEqual(a, b)
}

// pick merges a value that has no fields or items to merge by.
func (m *valueMerger) pick(path Path, v nodes) *yaml.Node {
	switch {
	case m.same(path, v.Base, v.Upstream), m.same(path, v.Upstream, v.Local):
		return withComments(v.Local, v)
	case m.same(path, v.Base, v.Local), len(m.edits(path, v.Base, v.Local)) == 0:
		return withComments(v.Upstream, v)
	}
	if texts, ok := m.stringsOf(path, v); ok {
		return m.mergeString(path, v, texts)
	}
	return m.decide(path, v, differingYAMLLines(v))
}

// decide reports a conflict over a whole value, and returns the winner's.
func (m *valueMerger) decide(path Path, v nodes, excerpts []excerpt) *yaml.Node {
	m.report(path, v, v.Local, excerpts)
	return m.winner(v)
}

func (m *valueMerger) winner(v nodes) *yaml.Node {
	if m.LocalWins {
		return withComments(v.Local, v)
	}
	return withComments(v.Upstream, v)
}

func (m *valueMerger) report(path Path, v nodes, local *yaml.Node, excerpts []excerpt) {
	m.conflicts = append(m.conflicts, Conflict{
		Path: path, Base: v.Base, Upstream: v.Upstream, Local: local, excerpts: excerpts,
		// A function has no key to find it by later.
		Recheckable: !m.local.IsKptfile() || len(path) == 0 || path[0] != "pipeline",
	})
}

// trial returns a merger that shows what a winner would write, and whose conflicts go nowhere.
func (m *valueMerger) trial(localWins bool) *valueMerger {
	trial := &valueMerger{options: m.options, local: m.local, isTrial: true}
	trial.LocalWins = localWins
	return trial
}

// withComments returns a shallow copy of n with the merged comments of its versions.
func withComments(n *yaml.Node, v nodes) *yaml.Node {
	if n == nil || v.Upstream == nil || v.Local == nil || v.Upstream.Kind != v.Local.Kind {
		return n
	}
	var base yaml.Node
	if v.Base != nil {
		base = *v.Base
	}
	merged := *n
	merged.HeadComment = mergeComment(base.HeadComment, v.Upstream.HeadComment, v.Local.HeadComment)
	merged.LineComment = mergeComment(base.LineComment, v.Upstream.LineComment, v.Local.LineComment)
	merged.FootComment = mergeComment(base.FootComment, v.Upstream.FootComment, v.Local.FootComment)
	return &merged
}

// mergeComment lets a changed comment come down where the old one is missing, since Porch drops some.
func mergeComment(base, upstream, local string) string {
	if local == "" && upstream != base {
		return upstream
	}
	return choose(base, upstream, local)
}

// field is an entry of a map.
type field struct{ key, value *yaml.Node }

func fieldsOf(n *yaml.Node) []field {
	if !yamlnode.IsMap(n) {
		return nil
	}
	fields := make([]field, len(n.Content)/2)
	for i := range fields {
		fields[i] = field{n.Content[2*i], n.Content[2*i+1]}
	}
	return fields
}

func fieldTable(v nodes) table[field] {
	byKey := []rule[field]{{key: func(f field) string { return "." + f.key.Value }}}
	return tabulate(fieldsOf(v.Base), fieldsOf(v.Upstream), fieldsOf(v.Local), byKey, byKey)
}

func (m *valueMerger) mergeMap(path Path, v nodes) *yaml.Node {
	disputed, containers := m.disputedFields(path, v), m.disputedContainers(path, v)
	by := func(merger *valueMerger) *yaml.Node {
		return merger.withWinningContainers(merger.mergeFields(path, v, disputed), v, containers)
	}
	var excerpts []excerpt
	if len(disputed) > 0 {
		excerpts = append(excerpts, excerpt{Upstream: withOnly(v.Upstream, disputed), Local: withOnly(v.Local, disputed)})
	}
	for _, name := range containers {
		excerpts = append(excerpts, excerpt{Upstream: onlyContainer(v.Upstream, name), Local: onlyContainer(v.Local, name)})
	}
	if len(excerpts) > 0 && !m.isTrial {
		m.report(path, v, by(m.trial(true)), excerpts)
	}
	return by(m)
}

// mergeFields merges a map key by key, but takes the disputed fields from the winner.
func (m *valueMerger) mergeFields(path Path, v nodes, disputed []string) *yaml.Node {
	t, merged := fieldTable(v), emptied(v)
	for _, r := range interleave(t.local, t.local, t.upstream) {
		key := withComments(cmp.Or(r.Local.key, r.Upstream.key), nodes{r.Base.key, r.Upstream.key, r.Local.key})
		var value *yaml.Node
		if versions := (nodes{r.Base.value, r.Upstream.value, r.Local.value}); slices.Contains(disputed, key.Value) {
			value = m.winner(versions)
		} else {
			value = m.merge(path.with(key.Value), versions)
		}
		if value != nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	return merged
}

// emptied returns the collection that a merge fills: local's style, unless local has nothing in it.
func emptied(v nodes) *yaml.Node {
	model := v.Local
	if yamlnode.IsEmpty(model) && (yamlnode.IsMap(v.Upstream) || yamlnode.IsList(v.Upstream)) {
		model = v.Upstream
	}
	empty := *withComments(model, v)
	empty.Content = nil
	return &empty
}
