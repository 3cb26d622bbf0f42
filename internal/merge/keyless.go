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

// namingFields say which item of a list with no key is which, though several may share one.
var namingFields = []string{"name", "alert", "record", "path", "host", "key"}

// alignment matches the items of a list that has no key.
type alignment struct {
	table[*yaml.Node]
	// isCommandLine is true if the items are flags and arguments. A flag and its value are then one item.
	isCommandLine bool
	// guessed are the items of a side that only their place matches with an item of the base.
	guessed map[*yaml.Node]bool
	// blurred are the items of the base in a stretch that a side replaced, with no telling which became which.
	blurred map[*yaml.Node]bool
}

// mergeKeyless merges a list that has no key, item by item. A conflict shows its items but is
// the list's, since a position does not find an item for certain later.
func (m *valueMerger) mergeKeyless(path Path, v nodes) *yaml.Node {
	if !yamlnode.IsList(v.Base) || v.Upstream == nil || v.Local == nil {
		return m.pick(path, v)
	}
	if m.same(path, v.Base, v.Upstream) || m.same(path, v.Upstream, v.Local) || len(m.edits(path, v.Base, v.Local)) == 0 {
		return m.withItemComments(path, v)
	}
	a := alignKeyless(path, v)
	if unclear := a.unclear(); len(unclear) > 0 {
		return m.decide(path, v, unclear)
	}
	trial := m.trial(m.LocalWins)
	merged := trial.mergeAligned(path, v, a)
	if len(trial.conflicts) == 0 {
		return merged
	}
	var excerpts []excerpt
	for _, c := range trial.conflicts {
		if excerpts = append(excerpts, c.excerpts...); len(c.excerpts) == 0 {
			excerpts = append(excerpts, excerpt{Upstream: c.Upstream, Local: c.Local})
		}
	}
	ifLocalWins := merged
	if !m.LocalWins && !m.isTrial {
		ifLocalWins = m.trial(true).mergeAligned(path, v, a)
	}
	m.report(path, v, ifLocalWins, excerpts)
	return merged
}

func (m *valueMerger) mergeAligned(path Path, v nodes, a alignment) *yaml.Node {
	merged := emptied(v)
	for i, r := range interleave(m.spine(path, a.table, yamlnode.OneLine), a.local, a.upstream) {
		at, merge := path.with("["+strconv.Itoa(i)+"]"), m.merge
		isGuess := (a.guessed[r.Upstream] || a.guessed[r.Local]) && !IsLines(r.Base)
		if bothChanged(*r) && (isGuess || widensAccess(*r)) {
			merge = func(path Path, v nodes) *yaml.Node { return m.decide(path, v, nil) }
		} else if isGuess {
			merge = m.pick
		}
		switch item := merge(at, *r); {
		case a.isCommandLine && yamlnode.IsList(item):
			merged.Content = append(merged.Content, item.Content...)
		case item != nil:
			merged.Content = append(merged.Content, item)
		}
	}
	return merged
}

func bothChanged(v nodes) bool {
	return !yamlnode.StrictEqual(v.Base, v.Upstream) && !yamlnode.StrictEqual(v.Base, v.Local) && !yamlnode.StrictEqual(v.Upstream, v.Local)
}

// widensAccess reports whether the sides changed different fields of an RBAC rule. Those multiply, so together they would grant what neither did.
func widensAccess(v nodes) bool {
	changed := slices.DeleteFunc(fieldTable(v).rows, func(r *row[field]) bool {
		return yamlnode.StrictEqual(r.Base.value, r.Upstream.value) && yamlnode.StrictEqual(r.Base.value, r.Local.value)
	})
	return yamlnode.Key(v.Base, "verbs") != nil && len(changed) > 1
}

func alignKeyless(path Path, v nodes) alignment {
	a := alignment{guessed: map[*yaml.Node]bool{}, blurred: map[*yaml.Node]bool{}}
	hasCollections := slices.ContainsFunc(slices.Concat(v.Base.Content, v.Upstream.Content, v.Local.Content), func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode })
	name := itemName
	if list := strings.ToLower(path.Last()); !hasCollections && (list == "command" || strings.HasSuffix(list, "args")) {
		a.isCommandLine, name = true, flagName
		v = nodes{withFlagsJoined(v.Base), withFlagsJoined(v.Upstream), withFlagsJoined(v.Local)}
	}
	same, named := rule[*yaml.Node]{key: numbered(krm.DigestNode, v)}, rule[*yaml.Node]{key: name}
	// Both sides may add a flag that can be repeated, each with a value of its own.
	repeated, seen := map[string]bool{}, map[string]*yaml.Node{}
	for _, list := range []*yaml.Node{v.Base, v.Upstream, v.Local} {
		for _, item := range list.Content {
			repeated[name(item)], seen[name(item)] = repeated[name(item)] || seen[name(item)] == list && a.isCommandLine, list
		}
	}
	named.allows = func(item, _ *yaml.Node) bool { return !repeated[name(item)] }
	inherited := []rule[*yaml.Node]{same, named, resembling(func(item *yaml.Node) traits { return traitsOf(item) }), {pairs: a.pairByPlace}}
	a.table = tabulate(v.Base.Content, v.Upstream.Content, v.Local.Content, inherited, []rule[*yaml.Node]{same, named})
	return a
}

// pairByPlace matches what a side has removed with what it has added in the same place.
func (a alignment) pairByPlace(base, side []*yaml.Node, known map[*yaml.Node]*yaml.Node) map[*yaml.Node]*yaml.Node {
	// A place is known by the item of the side that precedes it.
	removed, added := map[*yaml.Node][]*yaml.Node{}, map[*yaml.Node][]*yaml.Node{}
	kept, pairs := map[*yaml.Node]bool{}, map[*yaml.Node]*yaml.Node{}
	var after *yaml.Node
	for _, item := range base {
		if known[item] == nil {
			removed[after] = append(removed[after], item)
		} else {
			after, kept[known[item]] = known[item], true
		}
	}
	after = nil
	for _, item := range side {
		if kept[item] {
			after = item
		} else {
			added[after] = append(added[after], item)
		}
	}
	for place, gone := range removed {
		for i, item := range gone {
			if i < len(added[place]) && !a.areOtherFlags(item, added[place][i]) {
				pairs[item], a.guessed[added[place][i]] = added[place][i], true
			}
			a.blurred[item] = a.blurred[item] || len(added[place]) > 0 && len(gone)+len(added[place]) > 2 && !a.isFlag(item)
		}
	}
	return pairs
}

func (a alignment) isFlag(item *yaml.Node) bool { return a.isCommandLine && flagName(item) != "" }

func (a alignment) areOtherFlags(x, y *yaml.Node) bool {
	return (a.isFlag(x) || a.isFlag(y)) && flagName(x) != flagName(y)
}

// unclear returns the changes that cannot be told apart item by item.
func (a alignment) unclear() (excerpts []excerpt) {
	var theirs, ours *yaml.Node
	for _, r := range a.rows {
		if a.blurred[r.Base] && !yamlnode.StrictEqual(r.Base, r.Upstream) && !yamlnode.StrictEqual(r.Base, r.Local) &&
			(r.Upstream == nil && r.Local == nil || !yamlnode.StrictEqual(r.Upstream, r.Local)) {
			excerpts = append(excerpts, excerpt{Upstream: a.changesOf(func(r *nodes) *yaml.Node { return r.Upstream }), Local: a.changesOf(func(r *nodes) *yaml.Node { return r.Local })})
			break
		}
		// An argument that is no flag has its meaning from its position.
		if a.isCommandLine && r.Base == nil && (r.Upstream == nil || r.Local == nil) && !a.isFlag(cmp.Or(r.Upstream, r.Local)) {
			theirs, ours = cmp.Or(theirs, r.Upstream), cmp.Or(ours, r.Local)
		}
	}
	if theirs != nil && ours != nil {
		excerpts = append(excerpts, excerpt{Upstream: theirs, Local: ours})
	}
	return excerpts
}

// changesOf lists the items of a side that the base lacks.
func (a alignment) changesOf(side func(*nodes) *yaml.Node) *yaml.Node {
	changes := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	for _, r := range a.rows {
		if side(r) != nil && !yamlnode.StrictEqual(r.Base, side(r)) {
			changes.Content = append(changes.Content, side(r))
		}
	}
	return changes
}

func itemName(item *yaml.Node) string {
	for _, field := range namingFields {
		if name := yamlnode.Text(item, field); name != "" {
			return field + "=" + name
		}
	}
	return ""
}

// flagName returns "" for an argument that is no flag.
func flagName(item *yaml.Node) string {
	if yamlnode.IsList(item) {
		item = item.Content[0]
	}
	if name, _, _ := strings.Cut(item.Value, "="); strings.HasPrefix(name, "-") && strings.Trim(name, "-.0123456789") != "" {
		return name
	}
	return ""
}

// withFlagsJoined makes a list of two of each flag whose value is the next item.
func withFlagsJoined(list *yaml.Node) *yaml.Node {
	joined := &yaml.Node{Kind: yaml.SequenceNode}
	for i := 0; i < len(list.Content); i++ {
		item := list.Content[i]
		if flagName(item) == item.Value && item.Value != "" && i+1 < len(list.Content) && flagName(list.Content[i+1]) == "" {
			item, i = &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: list.Content[i : i+2]}, i+1
		}
		joined.Content = append(joined.Content, item)
	}
	return joined
}
