package manifests

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// decoder fills an API type from YAML by its JSON tags. Unlike the JSON decoders it knows
// lines, and it carries on after a mistake.
type decoder struct {
	file string
	// partial is for types that declare only some of their fields. Their metadata is still whole.
	partial  bool
	mistakes Mistakes
}

func (d *decoder) report(node *yaml.Node, path *field.Path, format string, args ...any) {
	d.mistakes = append(d.mistakes, Mistake{Position{d.file, node.Line}, path.String(), fmt.Sprintf(format, args...)})
}

func (d *decoder) decode(node *yaml.Node, out reflect.Value, path *field.Path) {
	if node = yamlnode.Resolve(node); yamlnode.IsNull(node) {
		return
	}
	if out.Kind() == reflect.Pointer {
		out.Set(reflect.New(out.Type().Elem()))
		out = out.Elem()
	}
	if custom, ok := out.Addr().Interface().(json.Unmarshaler); ok {
		d.decodeCustom(node, custom, path)
		return
	}
	switch out.Kind() {
	case reflect.Struct:
		d.decodeStruct(node, out, path)
	case reflect.Map:
		d.decodeMap(node, out, path)
	case reflect.Slice:
		d.decodeList(node, out, path)
	case reflect.String:
		d.decodeString(node, out, path)
	case reflect.Bool:
		if node.Style != 0 || node.Decode(out.Addr().Interface()) != nil {
			d.report(node, path, "must be true or false, not %s", describe(node))
		}
	default:
		if node.ShortTag() != yaml.NodeTagInt || node.Decode(out.Addr().Interface()) != nil {
			d.report(node, path, "must be a whole number that fits %s, not %s", out.Kind(), describe(node))
		}
	}
}

func (d *decoder) decodeCustom(node *yaml.Node, out json.Unmarshaler, path *field.Path) {
	if node.ShortTag() == yaml.NodeTagFloat {
		// 1.0 would pass for the integer 1, and 1.10 would lose its zero.
		d.report(node, path, "must be a whole number or a string: write %q with the quotes", node.Value)
		return
	}
	var value any = node.Value
	var err error
	if !isText(node) {
		err = node.Decode(&value)
	}
	var data []byte
	if err == nil {
		data, err = json.Marshal(value)
	}
	if err == nil {
		err = out.UnmarshalJSON(data)
	}
	if err != nil {
		d.report(node, path, "%v", err)
	}
}

func (d *decoder) decodeString(node *yaml.Node, out reflect.Value, path *field.Path) {
	switch {
	case node.Kind != yaml.ScalarNode:
		d.report(node, path, "must be a string, not %s", describe(node))
		return
	case !isText(node):
		d.report(node, path, "must be a string: write %q with the quotes", node.Value)
	}
	out.SetString(node.Value)
}

func (d *decoder) decodeList(node *yaml.Node, out reflect.Value, path *field.Path) {
	if node.Kind != yaml.SequenceNode {
		d.report(node, path, "must be a list, not %s", describe(node))
		return
	}
	out.Set(reflect.MakeSlice(out.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if yamlnode.IsNull(item) {
			d.report(item, path.Index(i), "is empty")
		}
		d.decode(item, out.Index(i), path.Index(i))
	}
}

func (d *decoder) decodeMap(node *yaml.Node, out reflect.Value, path *field.Path) {
	out.Set(reflect.MakeMap(out.Type()))
	for _, e := range d.entries(node, path) {
		if yamlnode.IsNull(e.Value) {
			continue // The API server drops it too.
		}
		value := reflect.New(out.Type().Elem()).Elem()
		d.decode(e.Value, value, path.Key(e.Key.Value))
		out.SetMapIndex(reflect.ValueOf(e.Key.Value).Convert(out.Type().Key()), value)
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, out reflect.Value, path *field.Path) {
	fields := jsonFields(out.Type())
	for _, e := range d.entries(node, path) {
		name := e.Key.Value
		if path == nil && name == "status" {
			continue // Left by kubectl get, and not an input.
		}
		if index, known := fields[name]; known {
			if name == "matchLabels" || out.Type() == reflect.TypeFor[v1alpha1.Selector]() {
				d.requireValues(e.Value, path.Child(name))
			}
			d.decode(e.Value, out.FieldByIndex(index), path.Child(name))
			continue
		}
		if d.partial && out.Type() != reflect.TypeFor[metav1.ObjectMeta]() {
			continue
		}
		if meant, found := d.reportUnknown(e.Key, path, fields); found && yamlnode.Lookup(node, meant) == nil {
			// Read on as it was meant, to find the mistakes inside and not call it missing.
			d.decode(e.Value, out.FieldByIndex(fields[meant]), path.Child(name))
		}
	}
}

// reportUnknown reports a key that is none of the fields, and returns the one that was probably meant.
func (d *decoder) reportUnknown(key *yaml.Node, parent *field.Path, fields map[string][]int) (meant string, found bool) {
	names := slices.Sorted(maps.Keys(fields))
	if meant, found = nearest(key.Value, names); found {
		d.report(key, parent.Child(key.Value), "unknown field; did you mean %q?", meant)
	} else {
		d.report(key, parent.Child(key.Value), "unknown field; the fields here are %s", strings.Join(names, ", "))
	}
	return meant, found
}

// requireValues refuses a selector's label with no value. To drop it would select more.
func (d *decoder) requireValues(labels *yaml.Node, path *field.Path) {
	for _, e := range yamlnode.Entries(labels) {
		if yamlnode.IsNull(e.Value) {
			d.report(e.Key, path.Key(e.Key.Value), `has no value; write "" to select an empty one`)
		}
	}
}

func (d *decoder) entries(node *yaml.Node, path *field.Path) []yamlnode.Entry {
	if node.Kind != yaml.MappingNode {
		d.report(node, path, "must be a map, not %s", describe(node))
		return nil
	}
	return slices.DeleteFunc(yamlnode.Entries(node), func(e yamlnode.Entry) bool {
		if e.Key.Kind != yaml.ScalarNode {
			d.report(e.Key, path, "a key must be a string, not %s", describe(e.Key))
		}
		return e.Key.Kind != yaml.ScalarNode
	})
}

func isText(node *yaml.Node) bool {
	tag := node.ShortTag()
	return node.Kind == yaml.ScalarNode && tag != yaml.NodeTagInt && tag != yaml.NodeTagFloat && tag != yaml.NodeTagBool
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a map"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isText(node):
		return fmt.Sprintf("the string %.40q", node.Value)
	default:
		return node.Value
	}
}

var fieldCache sync.Map // reflect.Type to map[string][]int

// jsonFields returns the index of each field of a struct by its JSON name, inlined ones included.
func jsonFields(t reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string][]int)
	}
	fields := map[string][]int{}
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			for inner, index := range jsonFields(f.Type) {
				fields[inner] = slices.Concat(f.Index, index)
			}
		case name != "" && name != "-":
			fields[name] = f.Index
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
