package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	kptfilev1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// step is one function of a pipeline.
type step struct {
	v1alpha1.Function
	// position is its place in the Kptfile, for errors.
	position    string
	isValidator bool
	// config is where its config is written, or zero if it has no file.
	config function.Origin
}

func (s *step) label() string {
	label := cmp.Or(s.Image, s.Exec)
	if s.Name != "" {
		label = fmt.Sprintf("%s (%s)", s.Name, label)
	}
	return label
}

// kptfileFields are the fields of a Kptfile, with those that newer versions of kpt add.
type kptfileFields struct {
	yaml.ResourceMeta `yaml:",inline"`
	Upstream          *kptfilev1.Upstream     `yaml:"upstream"`
	UpstreamLock      *kptfilev1.UpstreamLock `yaml:"upstreamLock"`
	Info              *kptfilev1.PackageInfo  `yaml:"info"`
	Inventory         *kptfilev1.Inventory    `yaml:"inventory"`
	Status            yaml.Node               `yaml:"status"`
	Pipeline          struct {
		Mutators   []v1alpha1.Function `yaml:"mutators"`
		Validators []v1alpha1.Function `yaml:"validators"`
	} `yaml:"pipeline"`
}

// steps returns a package's mutators and then its validators. It refuses an unknown field, as kpt does.
func (in *input) steps(s *subpackage) ([]*step, error) {
	var fields kptfileFields
	decoder := yaml.NewDecoder(strings.NewReader(in.files[s.kptfileName()]))
	decoder.KnownFields(true)
	for range s.kptfile.Roots() {
		if err := decoder.Decode(&fields); err != nil {
			return nil, fmt.Errorf("%s: %s", s.kptfileName(), strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
		}
	}
	if fields.APIVersion != kptfilev1.KptFileGVK().GroupVersion().String() || fields.Kind != kptfilev1.KptFileGVK().Kind {
		return nil, fmt.Errorf("%s: must be a Kptfile of kpt.dev/v1, not a %q of %q", s.kptfileName(), fields.Kind, fields.APIVersion)
	}
	var steps []*step
	for _, list := range []struct {
		key       string
		functions []v1alpha1.Function
	}{{"mutators", fields.Pipeline.Mutators}, {"validators", fields.Pipeline.Validators}} {
		nodes := yamlnode.Items(yamlnode.Lookup(s.root, "pipeline", list.key))
		for i, declared := range list.functions {
			next := &step{Function: declared, isValidator: list.key == "validators"}
			next.position = fmt.Sprintf("%s:%d: pipeline.%s[%d]", s.kptfileName(), nodes[i].Line, list.key, i)
			if err := cmp.Or(next.check(), next.findConfig(s)); err != nil {
				return nil, fmt.Errorf("%s: %w", next.position, err)
			}
			steps = append(steps, next)
		}
	}
	return steps, nil
}

func (s *step) check() error {
	switch {
	case s.Tag != "" && s.Image == "":
		return errors.New("tag: needs an image")
	case (s.Image == "") == (s.Exec == ""):
		return errors.New("needs either image or exec")
	case s.ConfigRef != nil && (s.ConfigPath != "" || len(s.ConfigMap) > 0):
		return errors.New("configRef: excludes configPath and configMap")
	case s.ConfigPath != "" && len(s.ConfigMap) > 0:
		return errors.New("configPath: excludes configMap")
	}
	return nil
}

// findConfig finds the one resource of the function's own package that is its config.
func (s *step) findConfig(in *subpackage) error {
	if s.ConfigPath == "" && s.ConfigRef == nil {
		return nil
	}
	var found []string
	for _, item := range in.items {
		if s.ConfigRef == nil && item.Path == path.Clean(s.ConfigPath) || s.ConfigRef != nil && refersTo(*s.ConfigRef, item) {
			s.config, found = item.Origin, append(found, item.File())
		}
	}
	switch {
	case len(found) == 1:
		return nil
	case s.ConfigRef == nil && len(found) == 0:
		return fmt.Errorf("configPath: the package has no file %q with a resource, or .krmignore lists it", s.ConfigPath)
	case s.ConfigRef == nil:
		return fmt.Errorf("configPath: %s must hold one resource, not %d", found[0], len(found))
	case len(found) == 0:
		return fmt.Errorf("configRef: the package has no %s named %q", s.ConfigRef.Kind, s.ConfigRef.Name)
	}
	return fmt.Errorf("configRef: %s %q matches several resources, in %s", s.ConfigRef.Kind, s.ConfigRef.Name, strings.Join(found, " and "))
}

func refersTo(ref v1alpha1.ConfigReference, item *function.Item) bool {
	return ref.Kind == item.Kind() && ref.Name == item.Name() &&
		matches(v1alpha1.Selector{APIVersion: ref.APIVersion, Namespace: ref.Namespace}, item)
}

// configOf returns a function's config, and the folder for the resources that it makes. A mutator
// gets its config as earlier functions left it; a validator, as it was read.
func (in *input) configOf(s *step, of *subpackage, items []*function.Item) (config *yaml.Node, folder string) {
	if s.config == (function.Origin{}) {
		return inlineConfig(s.ConfigMap), ""
	}
	for _, item := range items {
		isConfig := item.Path == s.ConfigPath || s.ConfigRef != nil && item.Origin == s.config
		if isConfig && item.Package == of.folder && !s.isValidator {
			if folder = path.Dir(item.Path); path.Base(folder) == "functions" {
				folder = path.Dir(folder)
			}
			return yaml.CopyYNode(item.Node), folder
		}
	}
	return function.Expand(in.texts[s.config.File].Get(s.config.Document)), ""
}

func inlineConfig(data map[string]string) *yaml.Node {
	if len(data) == 0 {
		return nil
	}
	config, values := &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		values.Content = append(values.Content, yamledit.String(key), yamledit.String(data[key]))
	}
	yamlnode.Put(config, yamledit.String("v1"), yaml.APIVersionField)
	yamlnode.Put(config, yamledit.String("ConfigMap"), yaml.KindField)
	yamlnode.Put(config, yamledit.String("function-input"), yaml.MetadataField, yaml.NameField)
	yamlnode.Put(config, values, "data")
	return config
}
