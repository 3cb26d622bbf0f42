package merge

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// containerLists are the lists of a pod's spec in which, taken together, a name may stand once.
var containerLists = []string{"containers", "initContainers", "ephemeralContainers"}

// listsWith returns the names of a pod's lists that have a container of this name.
func listsWith(pod *yaml.Node, name string) []string {
	return slices.DeleteFunc(slices.Clone(containerLists), func(list string) bool {
		return !slices.ContainsFunc(yamlnode.Items(yamlnode.Lookup(pod, list)), isNamed(name))
	})
}

func isNamed(name string) func(*yaml.Node) bool {
	return func(container *yaml.Node) bool { return yamlnode.Text(container, "name") == name }
}

// containerNames returns the names of a pod's containers, each once. Any other map has none.
func containerNames(pod *yaml.Node) (names []string) {
	for _, f := range fieldsOf(pod) {
		if !slices.Contains(containerLists, f.key.Value) {
			continue
		}
		for _, container := range yamlnode.Items(f.value) {
			if name := yamlnode.Text(container, "name"); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// disputedContainers returns the names that each side has in another list, and that a merge by fields would
// have in both. It tries both winners, because a conflict may later be settled the other way.
func (m *valueMerger) disputedContainers(path Path, v nodes) []string {
	return slices.DeleteFunc(containerNames(v.Local), func(name string) bool {
		upstream, local := listsWith(v.Upstream, name), listsWith(v.Local, name)
		if len(upstream) != 1 || len(local) != 1 || upstream[0] == local[0] {
			return true
		}
		repeats := func(localWins bool) bool {
			return len(listsWith(m.trial(localWins).mergeFields(path, v, nil), name)) > 1
		}
		return !repeats(false) && !repeats(true)
	})
}

// withWinningContainers leaves each disputed container of a merged pod only in the winner's list.
func (m *valueMerger) withWinningContainers(merged *yaml.Node, v nodes, disputed []string) *yaml.Node {
	for _, name := range disputed {
		lists := listsWith(merged, name)
		if len(lists) < 2 {
			continue
		}
		loser := lists[0]
		if slices.Contains(listsWith(m.winner(v), name), loser) {
			loser = lists[1]
		}
		// The list may be one side's own node, which must stay as it is.
		at := 2 * slices.Index(yamlnode.Keys(merged), loser)
		rest := *merged.Content[at+1]
		rest.Content = slices.DeleteFunc(slices.Clone(rest.Content), isNamed(name))
		if merged.Content[at+1] = &rest; len(rest.Content) == 0 {
			merged.Content = slices.Delete(merged.Content, at, at+2)
		}
	}
	return merged
}

// onlyContainer returns a pod with nothing but the container of this name.
func onlyContainer(pod *yaml.Node, name string) *yaml.Node {
	only := withOnly(pod, listsWith(pod, name))
	list := *only.Content[1]
	at := slices.IndexFunc(list.Content, isNamed(name))
	list.Content, only.Content[1] = list.Content[at:at+1], &list
	return only
}
