package builtin

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/fsslice"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// metadataConfig is the config of set-annotations or set-labels.
type metadataConfig struct {
	Annotations      map[string]string `yaml:"annotations"`
	Labels           map[string]string `yaml:"labels"`
	AnnotationFields types.FsSlice     `yaml:"additionalAnnotationFields"`
	LabelFields      types.FsSlice     `yaml:"additionalLabelFields"`
	// FieldSpecs is the former name of both lists of fields.
	FieldSpecs types.FsSlice `yaml:"fieldSpecs"`
}

func readMetadataConfig(node *yaml.Node, kinds ...string) (config metadataConfig, err error) {
	plain, err := isConfigMap(node, kinds...)
	if err != nil {
		return config, err
	}
	if !plain {
		if err = node.Decode(&config); config.FieldSpecs != nil && len(config.LabelFields)+len(config.AnnotationFields) > 0 {
			err = errors.New("the config has its list of fields under both the present name and the former, fieldSpecs")
		}
		return config, err
	}
	data, err := dataOf(node)
	return metadataConfig{Annotations: data, Labels: data}, err
}

func setAnnotations(in function.Input) error {
	config, err := readMetadataConfig(in.Config, "SetAnnotations", "SetAnnotationConfig")
	if err != nil {
		return err
	}
	if len(config.Annotations) == 0 {
		return errors.New("the config has no annotations")
	}
	fields := slices.Concat(config.AnnotationFields, config.FieldSpecs, metadataFields("annotations"))
	return each(in.Items, func(item *function.Item) error { return putKeys(item, fields, config.Annotations, true) })
}

// setLabelsV1 labels every resource, and adds the labels to every selector.
func setLabelsV1(in function.Input) error {
	config, err := readMetadataConfig(in.Config, "SetLabels", "SetLabelConfig")
	if err != nil {
		return err
	}
	if len(config.Labels) == 0 {
		return errors.New("the config has no labels")
	}
	fields := slices.Concat(config.LabelFields, config.FieldSpecs, labelFields, optionalSelectors, schedulingSelectorsV1)
	return each(in.Items, func(item *function.Item) error { return putKeys(item, fields, config.Labels, true) })
}

// setLabelsV2 skips local config and creates no template. In optional selectors it changes
// only the keys that they have.
func setLabelsV2(in function.Input) error {
	config, err := readMetadataConfig(in.Config, "SetLabels")
	if err != nil {
		return err
	}
	if len(config.Labels) == 0 {
		return warnings{"the config has no labels"}
	}
	optional := slices.Concat(optionalSelectors, schedulingSelectorsV2)
	return each(deployed(in.Items), func(item *function.Item) error {
		fields := slices.DeleteFunc(slices.Clone(labelFields), func(field types.FieldSpec) bool { return lacksTemplate(item.Node, field) })
		return errors.Join(putKeys(item, fields, config.Labels, true), putKeys(item, optional, config.Labels, false))
	})
}

func lacksTemplate(resource *yaml.Node, field types.FieldSpec) bool {
	parent, _, isTemplate := strings.Cut(field.Path, "/metadata/")
	return isTemplate && yamlnode.Lookup(resource, strings.Split(strings.TrimSuffix(parent, "[]"), "/")...) == nil
}

// putKeys sets keys in each of an item's maps that fields name, and adds the missing ones if asked to.
func putKeys(item *function.Item, fields types.FsSlice, values map[string]string, add bool) error {
	keys := slices.Sorted(maps.Keys(values))
	return visitFields(item, fields, yaml.MappingNode, func(mapping *yaml.Node) error {
		for _, key := range keys {
			if !add && yamlnode.Lookup(mapping, key) == nil {
				continue
			}
			if err := putText(mapping, values[key], key); err != nil {
				return err
			}
		}
		return nil
	})
}

// visitFields visits each of an item's fields, and first creates those that ask for it as a node of the given kind.
func visitFields(item *function.Item, fields types.FsSlice, create yaml.Kind, visit func(*yaml.Node) error) error {
	kind := item.Kind()
	_, err := fsslice.Filter{
		FsSlice:    slices.DeleteFunc(slices.Clone(fields), func(field types.FieldSpec) bool { return field.Kind != "" && field.Kind != kind }),
		CreateKind: create,
		SetValue: func(node *yaml.RNode) error {
			if node.YNode().Kind == yaml.MappingNode {
				node.YNode().Tag = yaml.NodeTagMap // kustomize turns a null into a map, and keeps its tag
			}
			return visit(node.YNode())
		},
	}.Filter(yaml.NewRNode(item.Node))
	return err
}
