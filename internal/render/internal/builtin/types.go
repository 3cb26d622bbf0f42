package builtin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// typed is for the functions that put a piece of text into any field and leave its type to the
// reader. It runs edit, and gives each value that changed the type of its field. Text in a field for
// a number or a boolean gets a warning and no error, since it may be a placeholder that is filled later.
func typed(items []*function.Item, edit func() error) error {
	before := make([]*yaml.Node, len(items))
	for i, item := range items {
		before[i] = yaml.CopyYNode(item.Node)
	}
	if err := edit(); err != nil {
		return err
	}
	schemas := &schemas{items: items}
	var misfits warnings
	for i, item := range items {
		changedScalars(before[i], item.Node, nil, func(old, value *yaml.Node, path []string) {
			wanted := schemas.typeOf(item, path)
			if isText := giveType(old, value, wanted); isText && typeNames[wanted] != "" {
				misfits = append(misfits, fmt.Sprintf("%s: %s is now text, but Kubernetes takes only %s there", item, strings.Join(path, "."), typeNames[wanted]))
			}
		})
	}
	if len(misfits) > 0 {
		return misfits
	}
	return nil
}

var typeNames = map[fieldType]string{numberField: "a number", booleanField: "true or false"}

// changedScalars visits the scalars of after that before lacks or has otherwise.
func changedScalars(before, after *yaml.Node, path []string, visit func(old, value *yaml.Node, path []string)) {
	switch after.Kind {
	case yaml.ScalarNode:
		if before == nil || before.Kind != after.Kind || before.Value != after.Value {
			visit(before, after, path)
		} else {
			after.Tag, after.Style = before.Tag, before.Style
		}
	case yaml.SequenceNode:
		for i, item := range after.Content {
			index := strconv.Itoa(i)
			changedScalars(yamlnode.Lookup(before, index), item, append(path, index), visit)
		}
	case yaml.MappingNode:
		old := yamlnode.Index(yamlnode.Entries(before))
		for _, e := range yamlnode.Entries(after) {
			changedScalars(old[e.Key.Value], e.Value, append(path, e.Key.Value), visit)
		}
	}
}

// giveType decides whether a value that could be read as a number, a boolean or a null is a string.
func giveType(old, value *yaml.Node, wanted fieldType) (isText bool) {
	tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: value.Value}).ShortTag()
	isBoolean := tag == yaml.NodeTagBool || yamlnode.IsOldBool(value.Value)
	switch {
	case old == nil && value.Tag == yaml.NodeTagNull:
		return false
	case tag == yaml.NodeTagString && yamledit.String(value.Value).Style == 0:
		isText = true
	default:
		switch wanted {
		case textField:
			isText = true
		case numberField:
			isText = tag != yaml.NodeTagInt && tag != yaml.NodeTagFloat
		case booleanField:
			isText = !isBoolean
		default:
			isText = seemsText(old, value, tag)
		}
	}
	switch {
	case isText:
		setText(value, value.Value)
	case yamlnode.IsOldBool(value.Value):
		value.Tag, value.Style, value.Line = tag, 0, max(value.Line, 1) // see IsBareOldBool
	default:
		value.Tag, value.Style = tag, 0
	}
	return isText
}

// seemsText judges a value in a field that no schema describes. As in kpt, 3 and true are a number
// and a boolean unless they are quoted. A spelling that would be lost, as in 007 or no, is text
// unless the field held a number or a boolean.
func seemsText(old, value *yaml.Node, tag string) bool {
	wasTyped := old != nil && !yamlnode.IsNull(old) && (old.ShortTag() != yaml.NodeTagString || yamlnode.IsBareOldBool(old))
	switch {
	case value.Style&^yaml.TaggedStyle != 0, tag == yaml.NodeTagString && !yamlnode.IsOldBool(value.Value):
		return true
	case wasTyped:
		return false
	case value.Tag != "" && value.Tag != yaml.NodeTagNull:
		// It came with a type: that of the string that it replaces, or that of its source.
		return value.Tag == yaml.NodeTagString && old != nil
	}
	return !isUsualSpelling(value.Value, tag)
}

func isUsualSpelling(value, tag string) bool {
	switch tag {
	case yaml.NodeTagInt:
		number, err := strconv.ParseInt(value, 10, 64)
		return err == nil && strconv.FormatInt(number, 10) == value
	case yaml.NodeTagFloat:
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == strings.TrimSuffix(value, ".0")
	}
	return slices.Contains([]string{"true", "false", "null"}, value)
}
