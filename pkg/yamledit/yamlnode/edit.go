package yamlnode

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The functions in this file do not look through aliases: use them on a Copy. A nil node is an absent value.

// IsMap reports whether n is a map.
func IsMap(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsList reports whether n is a list.
func IsList(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// StrictEqual is Equal, except that an absent value equals only another, and not null.
func StrictEqual(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return Equal(a, b)
}

// Items returns the items of n, or nothing if it is no list.
func Items(n *yaml.Node) []*yaml.Node {
	if !IsList(n) {
		return nil
	}
	return n.Content
}

// Keys returns the keys of n in order, or nothing if it is no map.
func Keys(n *yaml.Node) []string {
	var keys []string
	for i := 0; IsMap(n) && i < len(n.Content); i += 2 {
		keys = append(keys, n.Content[i].Value)
	}
	return keys
}

func indexOf(n *yaml.Node, key string) int {
	for i := 0; IsMap(n) && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Key returns the node of a map's key, which holds the field's comments.
func Key(n *yaml.Node, key string) *yaml.Node {
	if i := indexOf(n, key); i >= 0 {
		return n.Content[i]
	}
	return nil
}

// Put sets the value at a path of keys and creates the maps on the way. A nil value removes the
// field, and the maps that this leaves empty.
func Put(n, value *yaml.Node, path ...string) {
	if !IsMap(n) {
		return
	}
	i := indexOf(n, path[0])
	if len(path) > 1 {
		child := Lookup(n, path[0])
		if value == nil && Lookup(child, path[1:]...) == nil {
			return
		}
		if IsEmpty(child) {
			child = &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
		}
		Put(child, value, path[1:]...)
		if value = child; IsEmpty(child) {
			value = nil
		}
	}
	switch {
	case value == nil && i >= 0:
		n.Content = slices.Delete(n.Content, i, i+2)
	case i >= 0:
		n.Content[i+1] = value
	case value != nil:
		n.Content = append(n.Content, yaml.NewStringRNode(path[0]).YNode(), value)
	}
}

// Comments returns the comments of n and everything below it.
func Comments(n *yaml.Node) []string {
	var comments []string
	Walk(n, func(n *yaml.Node) {
		for _, comment := range []string{n.HeadComment, n.LineComment, n.FootComment} {
			if comment != "" {
				comments = append(comments, comment)
			}
		}
	})
	return comments
}

// Walk visits n and everything below it.
func Walk(n *yaml.Node, visit func(*yaml.Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Content {
		Walk(child, visit)
	}
}
