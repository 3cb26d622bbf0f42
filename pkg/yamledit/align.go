package yamledit

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// alignment says what becomes of each entry of a collection.
type alignment struct {
	kept  []*yaml.Node // for each old entry its wanted value, or nil if it goes
	added [][]entry    // the new entries before each old one, then those at the end
}

func newAlignment(entries int) alignment {
	return alignment{kept: make([]*yaml.Node, entries), added: make([][]entry, entries+1)}
}

// hunk replaces the old entries from..to (exclusive) with added.
type hunk struct {
	from, to int
	added    []entry
}

func (a alignment) hunks() []hunk {
	var hunks []hunk
	var h hunk
	for i, added := range a.added {
		h.to, h.added = i, append(h.added, added...)
		if i < len(a.kept) && a.kept[i] == nil {
			continue
		}
		if h.to > h.from || len(h.added) > 0 {
			hunks = append(hunks, h)
		}
		h = hunk{from: i + 1}
	}
	return hunks
}

// alignKeys matches entries by key. A new key follows the key that it follows in want.
func alignKeys(old, want *yaml.Node, standsFor func(*yaml.Node) *yaml.Node) alignment {
	a := newAlignment(len(old.Content) / 2)
	wanted := yamlnode.Entries(want)
	values := yamlnode.Index(wanted)
	own := make(map[string]int, len(a.kept))
	var inherited map[string]*yaml.Node
	for i := range a.kept {
		key, value := old.Content[2*i], old.Content[2*i+1]
		if !yamlnode.IsMergeKey(key) {
			name := yamlnode.Resolve(key).Value
			own[name], a.kept[i] = i, values[name]
		} else if inherited = inheritedIfWanted(key, value, values, standsFor); inherited != nil {
			a.kept[i] = value
		}
	}
	next := 0
	if inherited != nil {
		next = len(a.kept) // some readers let a merge key override the keys before it
	}
	for _, e := range wanted {
		if i, found := own[e.Key.Value]; found {
			if inherited == nil {
				next = i + 1
			}
		} else if from := inherited[e.Key.Value]; from == nil || !yamlnode.Equal(from, e.Value) {
			a.added[next] = append(a.added[next], e)
		}
	}
	return a
}

// inheritedIfWanted returns what a merge key brings in, or nil if it brings a key that has to go.
func inheritedIfWanted(key, value *yaml.Node, wanted map[string]*yaml.Node, standsFor func(*yaml.Node) *yaml.Node) map[string]*yaml.Node {
	sources := &yaml.Node{Kind: yaml.SequenceNode}
	for _, source := range yamlnode.MergeSources(value) {
		if source = standsFor(source); !yamlnode.IsMap(yamlnode.Resolve(source)) {
			return nil
		}
		sources.Content = append(sources.Content, source)
	}
	inherited := yamlnode.Index(yamlnode.Entries(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, sources}}))
	for name := range inherited {
		if wanted[name] == nil {
			return nil
		}
	}
	return inherited
}

// alignSameItems keeps exactly the items that are the same node in both lists.
func alignSameItems(old, want []*yaml.Node) alignment {
	a := newAlignment(len(old))
	matchInOrder(old, want, func(n *yaml.Node) *yaml.Node { return n }, a.kept, func(from, _ int, gap []*yaml.Node) {
		a.added[from] = itemEntries(gap)
	})
	return a
}

// alignItems keeps the items that mean the same in both lists. Between those, items are
// changed in place if their number stays, and are otherwise replaced.
func alignItems(old, want []*yaml.Node) alignment {
	a := newAlignment(len(old))
	start, oldEnd, wantEnd := 0, len(old), len(want)
	for ; start < min(oldEnd, wantEnd) && yamlnode.Equal(old[start], want[start]); start++ {
		a.kept[start] = old[start]
	}
	for ; start < min(oldEnd, wantEnd) && yamlnode.Equal(old[oldEnd-1], want[wantEnd-1]); oldEnd, wantEnd = oldEnd-1, wantEnd-1 {
		a.kept[oldEnd-1] = old[oldEnd-1]
	}
	matchInOrder(old[start:oldEnd], want[start:wantEnd], yamlnode.Sum, a.kept[start:], func(from, to int, gap []*yaml.Node) {
		for i, item := range gap {
			if at := start + from + i; to-from != len(gap) {
				a.added[start+from] = append(a.added[start+from], entry{Value: item})
			} else if changesInPlace(old[at], yamlnode.Resolve(item)) {
				a.kept[at] = item
			} else {
				a.added[at] = []entry{{Value: item}}
			}
		}
	})
	return a
}

// alignCopiedItems pairs each item with the one that it is a copy of, however much it has changed.
func alignCopiedItems(old, want []*yaml.Node) alignment {
	a := newAlignment(len(old))
	position := func(n *yaml.Node) [2]int { return [2]int{n.Line, n.Column} }
	copies, next := map[int]*yaml.Node{}, 0
	matchInOrder(old, want, position, a.kept, func(from, to int, gap []*yaml.Node) {
		if to-from+len(gap) > 0 {
			between := alignItems(old[from:to], gap)
			copy(a.kept[from:], between.kept)
			copy(a.added[from:], between.added)
		}
		next += len(gap) + 1
		if to < len(old) {
			copies[to] = want[next-1]
		}
	})
	for i, item := range copies {
		if changesInPlace(yamlnode.Resolve(old[i]), yamlnode.Resolve(item)) || yamlnode.Equal(old[i], item) {
			a.kept[i] = item
		} else {
			a.kept[i], a.added[i] = nil, append(a.added[i], entry{Value: item})
		}
	}
	return a
}

func changesInPlace(old, want *yaml.Node) bool {
	return old.Kind == want.Kind && !yamlnode.IsEmpty(old) && !yamlnode.IsEmpty(want)
}

// matchInOrder marks in kept the old items that want has in the same order, and calls
// gap with each range of old items between them and the wanted items that go there.
func matchInOrder[ID comparable](old, want []*yaml.Node, id func(*yaml.Node) ID, kept []*yaml.Node, gap func(from, to int, items []*yaml.Node)) {
	places := make(map[ID][]int, len(old))
	for i, item := range old {
		key := id(item)
		places[key] = append(places[key], i)
	}
	nextOld, nextWant := 0, 0
	for i, item := range want {
		key := id(item)
		left := places[key]
		for len(left) > 0 && left[0] < nextOld {
			left = left[1:]
		}
		if places[key] = left; len(left) > 0 {
			gap(nextOld, left[0], want[nextWant:i])
			kept[left[0]] = old[left[0]]
			nextOld, nextWant = left[0]+1, i+1
		}
	}
	gap(nextOld, len(old), want[nextWant:])
}
