package patch

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Join makes one patch of the strategic merge fragments for each resource, and one of its operations.
func Join(fragments []Fragment) (joined []Fragment) {
	for _, f := range fragments {
		at := slices.IndexFunc(joined, func(other Fragment) bool {
			if f.Target != nil || other.Target != nil {
				return f.Target != nil && other.Target != nil && *f.Target == *other.Target
			}
			return ID(f.Body) == ID(other.Body)
		})
		switch {
		case at < 0:
			joined = append(joined, Fragment{Body: f.Body, Target: f.Target})
		case f.Target != nil:
			joined[at].Body = list(slices.Concat(joined[at].Body.Content, f.Body.Content)...)
		default:
			joined[at].Body = join(joined[at].Body, f.Body)
		}
	}
	// Operations go last, because they may write what no merge can read.
	hasTarget := func(f Fragment) bool { return f.Target != nil }
	merges := slices.DeleteFunc(slices.Clone(joined), hasTarget)
	return append(merges, slices.DeleteFunc(joined, func(f Fragment) bool { return !hasTarget(f) })...)
}

// join lays b over a copy of a. Two fragments share a list only on the way to their values, where each names its first items.
func join(a, b *yaml.Node) *yaml.Node {
	if a == nil || a.Kind != b.Kind || b.Kind == yaml.ScalarNode {
		return b
	}
	joined := yamlnode.Copy(a)
	for _, e := range yamlnode.Entries(b) {
		value := join(yamlnode.Lookup(a, e.Key.Value), e.Value)
		if yamlnode.Key(a, e.Key.Value) == nil {
			joined.Content = append(joined.Content, e.Key, value)
		} else {
			yamlnode.Put(joined, value, e.Key.Value)
		}
	}
	for i, item := range yamlnode.Items(b) {
		if i < len(a.Content) {
			joined.Content[i] = join(a.Content[i], item)
		} else {
			joined.Content = append(joined.Content, item)
		}
	}
	return joined
}
