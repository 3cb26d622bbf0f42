package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// listKey is the fields that tell a list's items apart. Only the first must be present.
type listKey []string

// knownKeys are the keys of Kubernetes' own lists, by the list's name, best first.
var knownKeys = map[string][]listKey{
	"conditions":                {{"type"}},
	"hostAliases":               {{"ip"}},
	"ownerReferences":           {{"uid"}},
	"ports":                     {{"name"}, {"containerPort", "protocol"}, {"port", "protocol"}},
	"readinessGates":            {{"conditionType"}},
	"topologySpreadConstraints": {{"topologyKey", "whenUnsatisfiable"}},
	"volumeDevices":             {{"devicePath"}},
	"volumeMounts":              {{"mountPath"}},
}

func listKeys(path Path) []listKey {
	return append(slices.Clip(knownKeys[path.Last()]), listKey{"name"}, listKey{"name", "kind", "namespace"})
}

// label returns the step of a Path that leads to item, or "" if item lacks the key.
func (k listKey) label(item *yaml.Node) string {
	if yamlnode.Text(item, k[0]) == "" {
		return ""
	}
	var parts []string
	for _, name := range k {
		// TCP is the default, so spelling it out makes no other port.
		if value := yamlnode.Text(item, name); value != "" && (name != "protocol" || value != "TCP") {
			parts = append(parts, name+"="+value)
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func (k listKey) fits(list *yaml.Node) bool {
	seen := map[string]bool{"": true}
	for _, item := range yamlnode.Items(list) {
		label := k.label(item)
		if seen[label] {
			return false
		}
		seen[label] = true
	}
	return true
}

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
			return tableBy(key.label, v), key.label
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
		return m.mergeWholeList(path, v)
	}
	// A function added by hand runs after the one that upstream adds in the same place.
	first, second := t.local, t.upstream
	if m.isPipeline(path) {
		first, second = second, first
	}
	merged := emptied(v)
	for _, r := range interleave(m.spine(path, t, label), first, second) {
		if item := m.merge(path.with(label(cmp.Or(r.Local, r.Upstream))), *r); item != nil {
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

// mergeWholeList takes one side's list, with the comments that either side has on its items.
func (m *valueMerger) mergeWholeList(path Path, v nodes) *yaml.Node {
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
