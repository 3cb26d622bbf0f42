package function

import (
	"cmp"
	"reflect"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// forgetPositions drops the positions that nodes had in a function's output, which could be
// taken for positions in a file. A scalar keeps its line, which marks a bare `on` as a boolean.
func forgetPositions(root *yaml.Node) {
	yamlnode.Walk(root, func(n *yaml.Node) { n.Column = 0 })
}

// RestoreForm gives a value that went through a function the comments and position that it had,
// and its spelling if the function only read and wrote it.
func RestoreForm(from, to *yaml.Node) {
	to.HeadComment = cmp.Or(to.HeadComment, from.HeadComment)
	to.LineComment = cmp.Or(to.LineComment, from.LineComment)
	if from.Kind != to.Kind {
		return
	}
	switch to.Kind {
	case yaml.ScalarNode:
		if readsTheSame(from, to) {
			to.Value, to.Tag, to.Style = from.Value, from.Tag, from.Style
		}
	case yaml.MappingNode:
		restoreEntries(from.Content, to.Content)
	case yaml.SequenceNode:
		to.Style = from.Style
		for i, original := range counterparts(from.Content, to.Content) {
			if original != nil {
				RestoreForm(original, to.Content[i])
			}
		}
	}
	to.Line, to.Column = from.Line, from.Column
}

// readsTheSame reports whether a YAML library gives a program the same value for both scalars,
// as it does for a date and its timestamp, or for `on` with and without quotes.
func readsTheSame(a, b *yaml.Node) bool {
	if a.Value == b.Value && a.ShortTag() == b.ShortTag() || yamlnode.Equal(a, b) {
		return true
	}
	var first, second any
	if a.Decode(&first) != nil || b.Decode(&second) != nil {
		return false
	}
	if date, ok := first.(time.Time); ok {
		other, ok := second.(time.Time)
		return ok && date.Format(time.RFC3339Nano) == other.Format(time.RFC3339Nano)
	}
	return reflect.DeepEqual(first, second)
}

func restoreEntries(from, to []*yaml.Node) {
	places := make(map[string]int, len(from)/2)
	for i := 0; i < len(from); i += 2 {
		places[from[i].Value] = i
	}
	for i := 0; i < len(to); i += 2 {
		place, found := places[to[i].Value]
		if !found {
			continue
		}
		key, value := to[i], to[i+1]
		// A line has one comment, which the parser gives to the key or to the value.
		comment := cmp.Or(value.LineComment, key.LineComment)
		unchanged := comment == "" || comment == cmp.Or(from[place+1].LineComment, from[place].LineComment)
		keyComment, valueComment := key.LineComment, value.LineComment
		RestoreForm(from[place], key)
		RestoreForm(from[place+1], value)
		if key.LineComment, value.LineComment = keyComment, valueComment; unchanged {
			key.LineComment, value.LineComment = from[place].LineComment, from[place+1].LineComment
		}
	}
}

// likenesses tell which item of a list is which, from the surest down. Empty means no likeness.
var likenesses = []func(*yaml.Node) string{
	func(n *yaml.Node) string { return cmp.Or(n.Value, yamlnode.Text(n, yaml.NameField)) },
	func(n *yaml.Node) string { sum := yamlnode.Sum(n); return string(sum[:]) },
	func(n *yaml.Node) string {
		if !yamlnode.IsMap(n) || len(n.Content) == 0 || n.Content[1].Value == "" {
			return ""
		}
		return n.Content[0].Value + ": " + n.Content[1].Value
	},
}

// counterparts returns what each item of a list was, or nil for a new one. Items that are like
// none are paired in order, if both lists have as many.
func counterparts(before, after []*yaml.Node) []*yaml.Node {
	paired, taken, count := make([]*yaml.Node, len(after)), make([]bool, len(before)), 0
	pair := func(likeness func(*yaml.Node) string) {
		free := map[string][]int{}
		for i, item := range before {
			if !taken[i] {
				key := likeness(item)
				free[key] = append(free[key], i)
			}
		}
		for i, item := range after {
			if paired[i] != nil {
				continue
			}
			if key := likeness(item); key != "" && len(free[key]) > 0 {
				at := free[key][0]
				paired[i], taken[at], free[key] = before[at], true, free[key][1:]
				count++
			}
		}
	}
	for _, likeness := range likenesses {
		if count < min(len(before), len(after)) && len(before)+len(after) > 2 {
			pair(likeness)
		}
	}
	if len(before) == len(after) {
		pair(func(*yaml.Node) string { return "any" })
	}
	return paired
}
