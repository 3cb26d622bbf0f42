package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	kptfilev1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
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

// checkFields refuses a key under node that the type has no field for. A misspelt one would change what runs.
func checkFields(node *yaml.Node, of reflect.Type, at string) error {
	switch of.Kind() {
	case reflect.Pointer:
		return checkFields(node, of.Elem(), at)
	case reflect.Slice:
		for i, item := range yamlnode.Items(node) {
			if err := checkFields(yamlnode.Resolve(item), of.Elem(), fmt.Sprintf("%s[%d]", at, i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		fields := map[string]reflect.Type{}
		for f := range of.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			fields[name] = f.Type
		}
		for _, e := range yamlnode.Entries(node) {
			if fields[e.Key.Value] == nil {
				names := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
				return &yamledit.Error{Line: e.Key.Line, Err: fmt.Errorf("%s.%s: unknown field; the fields here are %s", at, e.Key.Value, names)}
			}
			if err := checkFields(yamlnode.Resolve(e.Value), fields[e.Key.Value], at+"."+e.Key.Value); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}

// pipelineFields are the fields of a Kptfile's pipeline. Unknown ones outside it are passed over, since kpt keeps adding some.
type pipelineFields struct {
	Mutators   []v1alpha1.Function `json:"mutators"`
	Validators []v1alpha1.Function `json:"validators"`
}

// steps returns a package's mutators and then its validators.
func (in *input) steps(s *subpackage) ([]*step, error) {
	apiVersion, kind := yamlnode.Text(s.root, yaml.APIVersionField), yamlnode.Text(s.root, yaml.KindField)
	if apiVersion != kptfilev1.KptFileGVK().GroupVersion().String() || kind != kptfilev1.KptFileGVK().Kind {
		return nil, fmt.Errorf("%s: must be a Kptfile of kpt.dev/v1, not a %q of %q", s.kptfileName(), kind, apiVersion)
	}
	parsed, err := kptfile.Parse(in.files[s.kptfileName()])
	if err = cmp.Or(err, checkFields(yamlnode.Lookup(s.root, "pipeline"), reflect.TypeFor[pipelineFields](), "pipeline")); err != nil {
		return nil, krm.InFile(s.kptfileName(), err)
	}
	var steps []*step
	for _, list := range []struct {
		key       string
		functions []v1alpha1.Function
	}{{"mutators", parsed.Mutators}, {"validators", parsed.Validators}} {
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
	return in.asRead(s.config), ""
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
