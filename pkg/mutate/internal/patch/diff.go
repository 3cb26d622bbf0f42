package patch

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Fragment is a patch for one change to a resource. The fragments of one Diff may be applied in any order, and joined.
type Fragment struct {
	// Body is a strategic merge patch, or with a Target a list of JSON 6902 operations.
	Body   *yaml.Node
	Target *v1alpha1.PatchTarget
	// Value is all that Body holds beside names. It is nil for a removal.
	Value *yaml.Node
}

// Diff returns the fragments that turn one resource into another, which is nil if it was deleted.
// It leaves out a change that no patch makes. crd is the resource's schema from its CRD, or nil.
func Diff(before, after, crd *yaml.Node) ([]Fragment, error) {
	if after == nil {
		return []Fragment{{Body: join(header(before), directive("delete"))}}, nil
	}
	d := differ{resource: yamlnode.Bare(before), crd: crd}
	known, err := schemaOf(before, crd)
	if err != nil {
		return nil, err
	}
	d.split(nil, known, d.resource, yamlnode.Bare(after))
	return d.found, nil
}

// step leads to a field of a map, or to an item of a list that has keys.
type step struct {
	// name is the field's, or the item's position.
	name string
	// keys has the key of the item and of each before it. A merge moves the items that it names to the front.
	keys []*yaml.Node
}

type differ struct {
	resource, crd *yaml.Node
	found         []Fragment
}

// split finds the changes that do not depend on each other. A list that gains, loses or reorders items is one change.
func (d *differ) split(path []step, s *openapi.ResourceSchema, before, after *yaml.Node) {
	path = slices.Clip(path)
	isFirstOfMetadata := before == nil && len(path) == 2 && path[0].name == "metadata" && !yamlnode.IsEmpty(after)
	was, is := itemKeys(s, before), itemKeys(s, after)
	switch {
	case yamlnode.StrictEqual(before, after):
	case yamlnode.IsMap(after) && (yamlnode.IsMap(before) || isFirstOfMetadata):
		for _, name := range fieldsOf(before, after) {
			d.split(append(path, step{name: name}), field(s, name), yamlnode.Lookup(before, name), yamlnode.Lookup(after, name))
		}
	case was != nil && slices.EqualFunc(was, is, yamlnode.Equal):
		for i := range was {
			d.split(append(path, step{strconv.Itoa(i), was[:i+1]}), s.Elements(), before.Content[i], after.Content[i])
		}
	default:
		candidates, want := d.candidates(path, s, before, after), withValue(d.resource, path, after)
		if at := slices.IndexFunc(candidates, func(f Fragment) bool { return d.gives(f, want) }); at >= 0 {
			d.found = append(d.found, candidates[at])
		}
	}
}

// candidates returns the ways to write a change. Those that keep fitting when upstream changes come first.
func (d *differ) candidates(path []step, s *openapi.ResourceSchema, before, after *yaml.Node) (candidates []Fragment) {
	had, has := yamlnode.Items(before), yamlnode.Items(after)
	isAppended := len(had) > 0 && len(has) > len(had) && slices.EqualFunc(had, has[:len(had)], yamlnode.Equal)
	if isAppended && itemKeys(s, before) == nil && !slices.ContainsFunc(path, func(at step) bool { return at.keys != nil }) {
		candidates = append(candidates, d.operations(append(path, step{name: "-"}), "add", has[len(had):]...))
	}
	if after == nil {
		return append(candidates, d.merging(path, nil), d.operations(path, "remove", nil))
	}
	candidates = append(candidates, d.merging(path, mergeValue(s, before, after)))
	if yamlnode.IsList(after) {
		candidates = append(candidates, d.merging(path, list(append(slices.Clip(has), directive("replace"))...)))
	}
	return append(candidates, d.operations(path, "add", after))
}

func (d *differ) gives(f Fragment, want *yaml.Node) bool {
	apply := func() (*yaml.Node, error) { return Merge(d.resource, f.Body, d.crd) }
	if f.Target != nil {
		apply = func() (*yaml.Node, error) { return Operate(d.resource, f.Body.Content) }
	}
	got, err := apply()
	return err == nil && yamlnode.StrictEqual(got, want)
}

func (d *differ) merging(path []step, value *yaml.Node) Fragment {
	body := cmp.Or(value, null())
	for _, at := range slices.Backward(path) {
		if at.keys == nil {
			body = entry(at.name, body)
			continue
		}
		last := len(at.keys) - 1
		body = list(append(slices.Clone(at.keys[:last]), join(at.keys[last], body))...)
	}
	return Fragment{Body: join(header(d.resource), body), Value: value}
}

// operations returns one operation for each value. It can reach an item only by position, so it first tests the item's key.
func (d *differ) operations(path []step, op string, values ...*yaml.Node) Fragment {
	id := ID(d.resource)
	f := Fragment{Body: list(), Target: &v1alpha1.PatchTarget{
		Group: regexp.QuoteMeta(id.Group), Kind: id.Kind, Name: regexp.QuoteMeta(id.Name), Namespace: regexp.QuoteMeta(id.Namespace),
	}}
	add := func(op, pointer string, value *yaml.Node) {
		operation := join(entry("op", yamledit.String(op)), entry("path", yamledit.String(pointer)))
		yamlnode.Put(operation, value, "value")
		f.Body.Content = append(f.Body.Content, operation)
	}
	pointer, escape := "", strings.NewReplacer("~", "~0", "/", "~1").Replace
	for _, at := range path {
		if pointer += "/" + escape(at.name); at.keys != nil {
			key := yamlnode.Entries(at.keys[len(at.keys)-1])[0]
			add("test", pointer+"/"+escape(key.Key.Value), key.Value)
		}
	}
	for _, value := range values {
		add(op, pointer, value)
	}
	if values[0] != nil {
		f.Value = list(values...)
	}
	return f
}

// mergeValue returns what a strategic merge patch has for a value.
func mergeValue(s *openapi.ResourceSchema, before, after *yaml.Node) *yaml.Node {
	switch was, is := itemKeys(s, before), itemKeys(s, after); {
	case after == nil:
		return null()
	case yamlnode.IsMap(before) && yamlnode.IsMap(after):
		changed := mapping()
		for _, name := range fieldsOf(before, after) {
			if had, has := yamlnode.Lookup(before, name), yamlnode.Lookup(after, name); !yamlnode.StrictEqual(had, has) {
				changed = join(changed, entry(name, mergeValue(field(s, name), had, has)))
			}
		}
		return changed
	case was != nil && is != nil:
		return mergeItems(s.Elements(), before.Content, after.Content, was, is)
	}
	return after
}

// mergeItems names the items up to the last that is new, changed or out of order, and those that are deleted.
func mergeItems(s *openapi.ResourceSchema, before, after, was, is []*yaml.Node) *yaml.Node {
	items, named := list(), len(after)
	for limit := len(before); named > 0; named-- {
		from := indexOf(was, is[named-1])
		if from < 0 || from >= limit || !yamlnode.Equal(before[from], after[named-1]) {
			break
		}
		limit = from
	}
	for i, item := range after[:named] {
		if from := indexOf(was, is[i]); from >= 0 {
			item = join(is[i], mergeValue(s, before[from], item))
		}
		items.Content = append(items.Content, item)
	}
	for _, key := range was {
		if indexOf(is, key) < 0 {
			items.Content = append(items.Content, join(key, directive("delete")))
		}
	}
	return items
}

// itemKeys returns each item of a list with only its key, or nil unless a merge tells the items apart by keys.
func itemKeys(s *openapi.ResourceSchema, n *yaml.Node) (keys []*yaml.Node) {
	if s == nil || !yamlnode.IsList(n) || !schema.IsAssociative(s, nil, false) {
		return nil
	}
	_, names := s.PatchStrategyAndKeyList()
	for _, item := range n.Content {
		key := mapping()
		for _, name := range names {
			yamlnode.Put(key, yamlnode.Lookup(item, name), name)
		}
		if yamlnode.IsEmpty(key) || indexOf(keys, key) >= 0 {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}

// withValue returns a copy of a resource with a value at a path, or with nil none.
func withValue(resource *yaml.Node, path []step, value *yaml.Node) *yaml.Node {
	resource = yamlnode.Copy(resource)
	parent, last := resource, len(path)-1
	for _, at := range path[:last] {
		if yamlnode.Lookup(parent, at.name) == nil {
			yamlnode.Put(parent, mapping(), at.name)
		}
		parent = yamlnode.Lookup(parent, at.name)
	}
	yamlnode.Put(parent, value, path[last].name)
	return resource
}

// identityFields are those by which a strategic merge patch names its resource.
var identityFields = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

func header(resource *yaml.Node) *yaml.Node { return withIdentityOf(resource, mapping()) }

func withIdentityOf(resource, patch *yaml.Node) *yaml.Node {
	for _, path := range identityFields {
		var value *yaml.Node
		if text := yamlnode.Text(resource, path...); text != "" {
			value = yamledit.String(text)
		}
		yamlnode.Put(patch, value, path...)
	}
	return patch
}

// fieldsOf returns the fields of after, and then those that only before has.
func fieldsOf(before, after *yaml.Node) []string {
	return append(yamlnode.Keys(after), slices.DeleteFunc(yamlnode.Keys(before), func(name string) bool { return yamlnode.Key(after, name) != nil })...)
}
