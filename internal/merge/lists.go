package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

func (m *valueMerger) isPipeline(path Path) bool {
	return len(path) == 2 && m.inKptfile(path[:1], "pipeline")
}

// isUnordered is true for the lists that controllers sort as they please.
func isUnordered(path Path) bool {
	return path.Last() == "conditions" || path.Last() == "readinessGates"
}

// itemTable matches the items of a list that has a key, and returns how to label them.
// For any other list the function is nil.
func (m *valueMerger) itemTable(path Path, v nodes) (table[*yaml.Node], func(*yaml.Node) string) {
	if m.isPipeline(path) {
		return functionTable(v), functionLabel
	}
	for _, key := range listKeys(path) {
		if key.fits(v.Base) && key.fits(v.Upstream) && key.fits(v.Local) {
			return keyedTable(key, m.itemKeys(path, v), v)
		}
	}
	return table[*yaml.Node]{}, nil
}

func tableBy(key func(*yaml.Node) string, v nodes) table[*yaml.Node] {
	rules := []rule[*yaml.Node]{{key: key}}
	return tabulate(yamlnode.Items(v.Base), yamlnode.Items(v.Upstream), yamlnode.Items(v.Local), rules, rules)
}

// numbered makes key unique within each list of v by counting its repeats.
func numbered(key func(*yaml.Node) string, v nodes) func(*yaml.Node) string {
	keys := map[*yaml.Node]string{}
	for _, list := range []*yaml.Node{v.Base, v.Upstream, v.Local} {
		repeats := map[string]int{}
		for _, item := range yamlnode.Items(list) {
			k := key(item)
			keys[item] = k + "#" + strconv.Itoa(repeats[k])
			repeats[k]++
		}
	}
	return func(item *yaml.Node) string { return keys[item] }
}

func (m *valueMerger) mergeList(path Path, v nodes) *yaml.Node {
	t, label := m.itemTable(path, v)
	if label == nil {
		return m.mergeKeyless(path, v)
	}
	if excerpts := replacedByBoth(t); len(excerpts) > 0 && !m.isPipeline(path) && !isUnordered(path) {
		return m.decide(path, v, excerpts)
	}
	before := len(m.conflicts)
	merged := m.mergeItems(path, v, t, label)
	// Items that were not matched can end up with one key, as when one side moves a port to the number of
	// one that the other adds. Both winners are tried, because a conflict may later be settled the other way.
	excerpts := m.repeatedItems(path, v, merged)
	if len(excerpts) == 0 && !m.isTrial && len(m.conflicts) > before && len(m.itemKeys(path, v)) > 0 {
		excerpts = m.repeatedItems(path, v, m.trial(!m.LocalWins).mergeItems(path, v, t, label))
	}
	if len(excerpts) > 0 {
		m.conflicts = m.conflicts[:before]
		return m.decide(path, v, excerpts)
	}
	return merged
}

// repeatedItems returns each side's item for every key that merged repeats and neither side does.
func (m *valueMerger) repeatedItems(path Path, v nodes, merged *yaml.Node) []excerpt {
	var excerpts []excerpt
	for _, key := range m.itemKeys(path, v) {
		for _, label := range key.repeats(merged) {
			in := func(list *yaml.Node) *yaml.Node {
				return cmp.Or(slices.DeleteFunc(slices.Clone(yamlnode.Items(list)), func(item *yaml.Node) bool { return key.label(item) != label })...)
			}
			excerpts = append(excerpts, excerpt{Upstream: in(v.Upstream), Local: in(v.Local)})
		}
	}
	return excerpts
}

func (m *valueMerger) mergeItems(path Path, v nodes, t table[*yaml.Node], label func(*yaml.Node) string) *yaml.Node {
	// A function added by hand runs after the one that upstream adds in the same place.
	first, second := t.local, t.upstream
	if m.isPipeline(path) {
		first, second = second, first
	}
	merged := emptied(v)
	for _, r := range interleave(m.spine(path, t, label), first, second) {
		at := path.with(label(cmp.Or(r.Local, r.Upstream)))
		if was, is := itemName(r.Base), itemName(r.Upstream); was != is && was != "" && is != "" && r.Local != nil && bothChanged(*r) && itemName(r.Local) == was {
			m.renamed = append(m.renamed, path.with("["+was+"]").String()+" is now ["+is+"]")
		}
		if item := m.merge(at, *r); item != nil {
			merged.Content = append(merged.Content, item)
		}
	}
	return merged
}

// spine returns the side whose order the merged list has.
func (m *valueMerger) spine(path Path, t table[*yaml.Node], label func(*yaml.Node) string) []*nodes {
	base := within(within(t.base, t.upstream), t.local)
	upstream, local := within(t.upstream, base), within(t.local, base)
	switch {
	case isUnordered(path):
		return t.local
	case slices.Equal(local, base):
		return t.upstream
	case slices.Equal(upstream, base), slices.Equal(upstream, local):
		return t.local
	}
	order := func(rows []*nodes) *yaml.Node {
		var labels []string
		for _, r := range rows {
			labels = append(labels, label(r.Local))
		}
		return asText("in the order " + strings.Join(labels, " "))
	}
	m.conflicts = append(m.conflicts, Conflict{Path: path, Upstream: order(upstream), Local: order(local)})
	if m.LocalWins {
		return t.local
	}
	return t.upstream
}

// withItemComments takes the list of the side that changed it, with the comments that either side has on its items.
func (m *valueMerger) withItemComments(path Path, v nodes) *yaml.Node {
	winner := m.pick(path, v)
	if yamlnode.IsEmpty(winner) || len(yamlnode.Comments(v.Upstream))+len(yamlnode.Comments(v.Local)) == 0 {
		return winner
	}
	shared := map[*yaml.Node]nodes{}
	for _, r := range tableBy(numbered(krm.DigestNode, v), v).rows {
		if r.Upstream != nil && r.Local != nil {
			shared[r.Upstream], shared[r.Local] = *r, *r
		}
	}
	merged := *winner
	merged.Content = slices.Clone(winner.Content)
	for i, item := range merged.Content {
		if versions, found := shared[item]; found {
			merged.Content[i] = m.merge(path.with("[]"), versions)
		}
	}
	return &merged
}
