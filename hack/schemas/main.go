// Command schemas finishes the CRDs in one folder, and turns them into JSON schemas for editors in another.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

type schema = apiextensions.JSONSchemaProps

func main() {
	err := errors.New("usage: schemas CRD_DIR OUTPUT_DIR")
	if len(os.Args) == 3 {
		if err = eachCRD(os.Args[1], requireLabelValues); err == nil {
			err = convertAll(os.Args[1], os.Args[2])
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "schemas:", err)
		os.Exit(1)
	}
}

func convertAll(from, to string) error {
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	return eachCRD(from, func(crdFile string) error { return convert(crdFile, to) })
}

func eachCRD(dir string, do func(crdFile string) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := do(filepath.Join(dir, entry.Name())); err != nil {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

// convert writes a file for each served version, under the name that kubeconform looks for.
func convert(crdFile, to string) error {
	text, err := os.ReadFile(crdFile)
	if err != nil {
		return err
	}
	var crd apiextensions.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(text, &crd); err != nil {
		return err
	}
	kind := crd.Spec.Names.Kind
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		root := forEditors(*version.Schema.OpenAPIV3Schema)
		root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", kind
		for field, value := range map[string]string{"apiVersion": crd.Spec.Group + "/" + version.Name, "kind": kind} {
			root.Properties[field] = schema{Type: "string", Enum: []apiextensions.JSON{{Raw: fmt.Appendf(nil, "%q", value)}}}
		}
		root.Required = slices.Compact(slices.Sorted(slices.Values(append(root.Required, "apiVersion", "kind", "metadata"))))
		encoded, err := json.MarshalIndent(root, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, strings.ToLower(kind)+"_"+version.Name+".json"), append(encoded, '\n'), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// forEditors spells out what Kubernetes implies: an unknown field is a mistake, and int-or-string is one of two types.
func forEditors(s schema) schema {
	if s.XIntOrString {
		s.AnyOf = []schema{{Type: "integer"}, {Type: "string"}}
	}
	for name, property := range s.Properties {
		s.Properties[name] = forEditors(property)
	}
	if s.Items != nil {
		s.Items.Schema = new(forEditors(*s.Items.Schema))
	}
	switch more := s.AdditionalProperties; {
	case more != nil && more.Schema != nil:
		more.Schema = new(forEditors(*more.Schema))
		more.Schema.Default = nil // An editor would offer that of labelValue.
	case len(s.Properties) > 0 && !ptr.Deref(s.XPreserveUnknownFields, false):
		s.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Allows: false}
	}
	// Only an API server knows these.
	s.XIntOrString, s.XPreserveUnknownFields, s.XValidations, s.XListType, s.XListMapKeys, s.XMapType = false, nil, nil, nil, nil, nil
	return s
}
