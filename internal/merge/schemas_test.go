package merge

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/kubernetes/scheme"
)

// builtInFields visits each field that a manifest of one of Kubernetes' stable kinds can have, with the kind.
func builtInFields(visit func(kind, name string, field reflect.StructField)) {
	seen := map[reflect.Type]bool{}
	var walk func(kind string, t reflect.Type)
	walk = func(kind string, t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || seen[t] {
			return
		}
		seen[t] = true
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "status" {
				visit(kind, name, field)
				walk(kind, field.Type)
			}
		}
	}
	for gvk, t := range scheme.Scheme.AllKnownTypes() {
		if !strings.Contains(gvk.Version, "alpha") && !strings.Contains(gvk.Version, "beta") {
			walk(gvk.Kind, t)
		}
	}
}

func TestEveryMergeKeyAndUnionOfKubernetesIsKnown(t *testing.T) {
	keys, unions := 0, 0
	builtInFields(func(kind, name string, field reflect.StructField) {
		if mergeKey := field.Tag.Get("patchMergeKey"); mergeKey != "" {
			keys++
			known := slices.ContainsFunc(listKeys(Path{name}), func(key listKey) bool { return key[0] == mergeKey })
			assert.True(t, known, "%s: %s has the key %s", kind, name, mergeKey)
		}
		if strings.Contains(field.Tag.Get("patchStrategy"), "retainKeys") {
			unions++
			assert.NotEmpty(t, knownOneOfs()[name], "%s: %s is a union", kind, name)
		}
	})
	assert.Greater(t, keys, 10)
	assert.Greater(t, unions, 2)
}

func TestEveryOneOfNamesFieldsOfKubernetes(t *testing.T) {
	names := map[string]bool{}
	builtInFields(func(_, name string, _ reflect.StructField) { names[name] = true })
	// The type of a CustomResourceDefinition is not among those of the client.
	for holder, oneOfs := range knownOneOfs() {
		for _, o := range oneOfs {
			for _, name := range o.fields() {
				assert.True(t, name != "" && names[name] || holder == "conversion", "%s: %q", holder, name)
			}
		}
	}
}
