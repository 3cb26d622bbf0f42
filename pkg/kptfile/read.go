package kptfile

import (
	"fmt"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// value is a node being read. An absent or null one reads as empty. One of the wrong type does too, and
// is the mistake of its whole tree.
//
// The YAML library's decoder is not used: its time is quadratic in the keys of a mapping.
type value struct {
	node *yaml.Node
	*reading
}

// reading is a Kptfile's root, and the first mistake that was met below it.
type reading struct {
	root *yaml.Node
	err  error
}

func (v value) is(kind yaml.Kind, what string) bool {
	if yamlnode.IsNull(v.node) {
		return false
	}
	if v.node.Kind != kind && v.err == nil {
		name, _ := nameOf(v.node, v.root)
		v.err = errorAt(v.node, "%s must be %s", strings.TrimPrefix(name, "."), what)
	}
	return v.node.Kind == kind
}

// nameOf returns the path to where a node is written below another.
func nameOf(wanted, below *yaml.Node) (name string, found bool) {
	for i, child := range below.Content {
		rest, found := nameOf(wanted, child)
		switch {
		case !found:
		case below.Kind == yaml.SequenceNode:
			return fmt.Sprintf("[%d]%s", i, rest), true
		case strings.ContainsFunc(below.Content[i&^1].Value, func(c rune) bool { return !unicode.IsLetter(c) }):
			return fmt.Sprintf("[%q]%s", below.Content[i&^1].Value, rest), true
		default:
			return "." + below.Content[i&^1].Value + rest, true
		}
	}
	return "", wanted == below
}

func (v value) at(path ...string) value {
	for _, key := range path {
		if !v.is(yaml.MappingNode, "a mapping") {
			return value{nil, v.reading}
		}
		v.node = yamlnode.Lookup(v.node, key)
	}
	return v
}

func (v value) text() string {
	if !v.is(yaml.ScalarNode, "a string") {
		return ""
	}
	return v.node.Value
}

func (v value) texts() map[string]string {
	if !v.is(yaml.MappingNode, "a mapping") {
		return nil
	}
	texts := map[string]string{}
	for _, e := range yamlnode.Entries(v.node) {
		texts[e.Key.Value] = value{yamlnode.Resolve(e.Value), v.reading}.text()
	}
	return texts
}

func (v value) items() []*yaml.Node {
	if !v.is(yaml.SequenceNode, "a list") {
		return nil
	}
	return v.node.Content
}

func readList[T any](v value, read func(value) T) (list []T) {
	for _, item := range v.items() {
		list = append(list, read(value{yamlnode.Resolve(item), v.reading}))
	}
	return list
}

func readLock(v value) *Lock {
	if yamlnode.IsNull(v.node) {
		return nil
	}
	lock := Lock{Repo: v.at("repo").text(), Directory: v.at("directory").text(), Ref: v.at("ref").text(), Commit: v.at("commit").text()}
	return new(lock.WithoutCredentials())
}

func readGate(v value) string { return v.at(gateList.key).text() }

func readCondition(v value) Condition {
	return Condition{Type: v.at("type").text(), Status: v.at("status").text(), Reason: v.at("reason").text(), Message: v.at("message").text()}
}

func readFunction(v value) v1alpha1.Function {
	fn := v1alpha1.Function{
		Image:      v.at("image").text(),
		Exec:       v.at("exec").text(),
		Tag:        v.at("tag").text(),
		When:       v.at("when").text(),
		ConfigPath: v.at("configPath").text(),
		ConfigMap:  v.at("configMap").texts(),
		Name:       v.at("name").text(),
		Selectors:  readList(v.at("selectors"), readSelector),
		Exclude:    readList(v.at("exclude"), readSelector),
	}
	if ref := v.at("configRef"); !yamlnode.IsNull(ref.node) {
		s := readSelector(ref)
		fn.ConfigRef = &v1alpha1.ConfigReference{APIVersion: s.APIVersion, Kind: s.Kind, Name: s.Name, Namespace: s.Namespace}
	}
	return fn
}

func readSelector(v value) v1alpha1.Selector {
	return v1alpha1.Selector{
		APIVersion:  v.at("apiVersion").text(),
		Kind:        v.at("kind").text(),
		Name:        v.at("name").text(),
		Namespace:   v.at("namespace").text(),
		Labels:      v.at("labels").texts(),
		Annotations: v.at("annotations").texts(),
	}
}
