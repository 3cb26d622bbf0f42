package function

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
)

// EncodeItems returns the ResourceList of a function that turned the items before into after.
// It gives each item the comments and style that it had, and removes the id by which kpt would
// do so: kpt's way doubles the time of a render.
func EncodeItems(before, after []*yaml.Node) ([]byte, error) {
	originals := make(map[string]*yaml.Node, len(before))
	for _, item := range before {
		originals[idOf(item)] = item
	}
	for _, item := range after {
		original := originals[idOf(item)]
		if original == nil {
			continue
		}
		copyForm(original, item)
		for _, id := range []string{kioutil.IdAnnotation, kioutil.LegacyIdAnnotation} { //nolint:staticcheck // kpt still sets it
			if err := yaml.NewRNode(item).PipeE(yaml.ClearAnnotation(id)); err != nil {
				return nil, err
			}
		}
	}
	list := yaml.NewMapRNode(&map[string]string{"apiVersion": kio.ResourceListAPIVersion, "kind": kio.ResourceListKind}).YNode()
	list.Content = append(list.Content, yaml.NewStringRNode("items").YNode(), &yaml.Node{Kind: yaml.SequenceNode, Content: after})
	return yaml.Marshal(list)
}

func idOf(item *yaml.Node) string {
	return yamlnode.Text(item, yaml.MetadataField, yaml.AnnotationsField, kioutil.IdAnnotation)
}

func copyForm(from, to *yaml.Node) {
	if from.Kind != to.Kind {
		return
	}
	to.HeadComment = cmp.Or(to.HeadComment, from.HeadComment)
	to.LineComment = cmp.Or(to.LineComment, from.LineComment)
	to.FootComment = cmp.Or(to.FootComment, from.FootComment)
	if len(from.Content) > 0 || from.Kind == yaml.ScalarNode && from.Value == to.Value && from.ShortTag() == to.ShortTag() {
		to.Style = from.Style
	}
	switch to.Kind {
	case yaml.MappingNode:
		copyFormOfEntries(from.Content, to.Content)
	case yaml.SequenceNode:
		for i, element := range to.Content {
			if original := counterpart(from.Content, element, i, len(to.Content)); original != nil {
				copyForm(original, element)
			}
		}
	}
}

func copyFormOfEntries(from, to []*yaml.Node) {
	places := make(map[string]int, len(from)/2)
	for i := 0; i < len(from); i += 2 {
		places[from[i].Value] = i
	}
	for i := 0; i < len(to); i += 2 {
		if place, found := places[to[i].Value]; found {
			copyForm(from[place], to[i])
			copyForm(from[place+1], to[i+1])
		}
	}
}

// counterpart finds what an element of a list was: the one with its name or value, or else the
// one in its place, if the list kept its length.
func counterpart(originals []*yaml.Node, element *yaml.Node, index, length int) *yaml.Node {
	identity := func(n *yaml.Node) string { return cmp.Or(n.Value, yamlnode.Text(n, yaml.NameField)) }
	id := identity(element)
	if id != "" && (index >= len(originals) || identity(originals[index]) != id) {
		if i := slices.IndexFunc(originals, func(n *yaml.Node) bool { return identity(n) == id }); i >= 0 {
			return originals[i]
		}
	}
	if index < len(originals) && (len(originals) == length || id != "" && identity(originals[index]) == id) {
		return originals[index]
	}
	return nil
}
