package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// listKey is the fields that tell a list's items apart. Only the first must be present.
type listKey []string

// knownKeys are the keys of Kubernetes' own lists, by the list's name, best first. Each is unique
// in its list. A test holds them against the merge keys of Kubernetes' types.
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

// repeats returns the labels that several items of a list have.
func (k listKey) repeats(list *yaml.Node) []string {
	var repeated []string
	counts := map[string]int{}
	for _, item := range yamlnode.Items(list) {
		label := k.label(item)
		if counts[label]++; label != "" && counts[label] == 2 {
			repeated = append(repeated, label)
		}
	}
	return repeated
}

// itemKeys returns the keys that a list's items must not share, unless a version shows that they may.
func (m *valueMerger) itemKeys(path Path, v nodes) []listKey {
	keys := knownKeys[path.Last()]
	if m.isPipeline(path) {
		keys = []listKey{{"name"}}
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key listKey) bool {
		return len(key.repeats(v.Base))+len(key.repeats(v.Upstream))+len(key.repeats(v.Local)) > 0
	})
}

// keyedTable matches items by key, and those that are left by others or by their content: a port stays one port when a
// side renames it. An item's label is one that finds it in the result, whichever side wins.
func keyedTable(key listKey, others []listKey, v nodes) (table[*yaml.Node], func(*yaml.Node) string) {
	rules := []rule[*yaml.Node]{{key: key.label}}
	for _, other := range others {
		if !slices.Equal(other, key) {
			rules = append(rules, rule[*yaml.Node]{key: other.label})
		}
	}
	renamed := resembling(func(item *yaml.Node) traits { return traitsOf(item, key...) })
	t := tabulate(yamlnode.Items(v.Base), yamlnode.Items(v.Upstream), yamlnode.Items(v.Local), append(slices.Clip(rules), renamed), rules)
	labels := map[*yaml.Node]string{}
	for _, r := range t.rows {
		if r.Upstream == nil || r.Local == nil {
			continue
		}
		label := choose(key.label(r.Base), key.label(r.Upstream), key.label(r.Local))
		for _, rule := range slices.Backward(rules) {
			if shared := rule.key(r.Local); shared != "" && shared == rule.key(r.Upstream) {
				label = shared
			}
		}
		labels[r.Upstream], labels[r.Local] = label, label
	}
	return t, func(item *yaml.Node) string { return cmp.Or(labels[item], key.label(item)) }
}
