// Package compat checks that what the last release offered keeps working. Its testdata is that
// release's CRDs, and the Go API that "make check-api" compares with.
package compat

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type (
	crd    = apiextensionsv1.CustomResourceDefinition
	schema = apiextensionsv1.JSONSchemaProps
)

const variants = "config.porch.kpt.dev_packagevariants.yaml"

func read(t *testing.T, dir, name string) *crd {
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	var definition crd
	require.NoError(t, yaml.UnmarshalStrict(text, &definition))
	return &definition
}

// labelValue is the one break that is meant: a selector's label with no value was dropped, and is now refused.
var labelValue = regexp.MustCompile(`\.(matchLabels|(selectors|exclude)\[\]\.(labels|annotations))\.\* has other rules$`)

func TestTheCRDsAcceptWhatTheReleasedOnesDid(t *testing.T) {
	for _, name := range []string{variants, "config.porch.kpt.dev_packagevariantsets.yaml"} {
		assert.Empty(t, slices.DeleteFunc(breaks(read(t, "testdata", name), read(t, "../../config/crd/bases", name)), labelValue.MatchString), name)
	}
}

func TestBreaksAreFound(t *testing.T) {
	for want, change := range map[string]func(spec *schema){
		"v1alpha1.spec.suspend is gone":         func(spec *schema) { delete(spec.Properties, "suspend") },
		"v1alpha1.spec.suspend has other rules": func(spec *schema) { spec.Properties["suspend"] = schema{Type: "string"} },
		"v1alpha1.spec.upstream is required":    func(spec *schema) { spec.Required = append(spec.Required, "upstream") },
		`v1alpha1.spec.approvalPolicy refuses "manual"`: func(spec *schema) {
			policy := spec.Properties["approvalPolicy"]
			policy.Enum = slices.DeleteFunc(policy.Enum, func(value apiextensionsv1.JSON) bool { return string(value.Raw) == `"manual"` })
			spec.Properties["approvalPolicy"] = policy
		},
		"v1alpha1.spec.injectors[].name is gone": func(spec *schema) { delete(spec.Properties["injectors"].Items.Schema.Properties, "name") },
	} {
		changed := read(t, "testdata", variants)
		root := changed.Spec.Versions[0].Schema.OpenAPIV3Schema
		spec := root.Properties["spec"]
		change(&spec)
		root.Properties["spec"] = spec
		assert.Equal(t, []string{want}, breaks(read(t, "testdata", variants), changed))
	}
}

// breaks lists what a client or a stored object of the old CRD would miss in the new one.
func breaks(old, now *crd) []string {
	var found []string
	if !reflect.DeepEqual(old.Spec.Names, now.Spec.Names) || old.Spec.Scope != now.Spec.Scope {
		found = append(found, "the names or the scope differ")
	}
	for _, was := range old.Spec.Versions {
		at := slices.IndexFunc(now.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == was.Name })
		if at < 0 || was.Served && !now.Spec.Versions[at].Served || !reflect.DeepEqual(was.Subresources, now.Spec.Versions[at].Subresources) {
			found = append(found, was.Name+" is not served as it was")
			continue
		}
		found = append(found, schemaBreaks(was.Name, was.Schema.OpenAPIV3Schema, now.Spec.Versions[at].Schema.OpenAPIV3Schema)...)
	}
	return found
}

func schemaBreaks(path string, old, now *schema) []string {
	if !reflect.DeepEqual(rules(*old), rules(*now)) {
		return []string{path + " has other rules"}
	}
	var found []string
	for _, value := range old.Enum {
		if len(now.Enum) > 0 && !slices.ContainsFunc(now.Enum, func(other apiextensionsv1.JSON) bool { return reflect.DeepEqual(value, other) }) {
			found = append(found, fmt.Sprintf("%s refuses %s", path, value.Raw))
		}
	}
	if len(old.Enum) == 0 && len(now.Enum) > 0 {
		found = append(found, path+" has become an enum")
	}
	for _, name := range now.Required {
		if !slices.Contains(old.Required, name) {
			found = append(found, path+"."+name+" is required")
		}
	}
	was, is := parts(old), parts(now)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] == nil {
			found = append(found, path+name+" is gone")
		} else {
			found = append(found, schemaBreaks(path+name, was[name], is[name])...)
		}
	}
	return found
}

// rules leaves what must stay exactly as it is: the type, the default, limits, patterns and how lists merge.
func rules(s schema) schema {
	s.Description, s.Enum, s.Required, s.Properties, s.Items, s.AdditionalProperties = "", nil, nil, nil, nil, nil
	return s
}

func parts(s *schema) map[string]*schema {
	found := map[string]*schema{}
	for name, property := range s.Properties {
		found["."+name] = &property
	}
	if s.Items != nil {
		found["[]"] = s.Items.Schema
	}
	if s.AdditionalProperties != nil {
		found[".*"] = s.AdditionalProperties.Schema
	}
	return found
}
