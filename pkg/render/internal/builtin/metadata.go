package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/api/filters/annotations"
	"sigs.k8s.io/kustomize/api/filters/fsslice"
	"sigs.k8s.io/kustomize/api/filters/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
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

// readConfig reads a ConfigMap, or the function's own kind by its present or former name.
func readConfig(object *fn.KubeObject, kinds ...string) (config metadataConfig, err error) {
	switch node := object.CopyToResourceNode(); {
	case object.GetAPIVersion() == "v1" && object.GetKind() == "ConfigMap":
		data := node.GetDataMap()
		return metadataConfig{Annotations: data, Labels: data}, nil
	case object.GetAPIVersion() == "fn.kpt.dev/v1alpha1" && slices.Contains(kinds, object.GetKind()):
		return config, node.YNode().Decode(&config)
	default:
		return config, fmt.Errorf("the config must be a ConfigMap or a %s", kinds[0])
	}
}

func setAnnotations(list *fn.ResourceList) error {
	config, err := readConfig(list.FunctionConfig, "SetAnnotations", "SetAnnotationConfig")
	if err != nil {
		return err
	}
	if len(config.Annotations) == 0 {
		return errors.New("the config has no annotations")
	}
	fields := slices.Concat(config.AnnotationFields, config.FieldSpecs, metadataFields("annotations"))
	return filterItems(list.Items, annotations.Filter{Annotations: config.Annotations, FsSlice: fields})
}

// setLabelsV1 labels every resource, and adds the labels to every selector.
func setLabelsV1(list *fn.ResourceList) error {
	config, err := readConfig(list.FunctionConfig, "SetLabels", "SetLabelConfig")
	if err != nil {
		return err
	}
	if len(config.Labels) == 0 {
		return errors.New("the config has no labels")
	}
	fields := slices.Concat(config.LabelFields, config.FieldSpecs, labelFields, optionalSelectors, schedulingSelectorsV1)
	return filterItems(list.Items, labels.Filter{Labels: config.Labels, FsSlice: fields})
}

// setLabelsV2 skips local config and creates no template. In optional selectors it changes
// only the keys that they have.
func setLabelsV2(list *fn.ResourceList) error {
	config, err := readConfig(list.FunctionConfig, "SetLabels")
	if err != nil {
		return err
	}
	update := kio.FilterAll(fsslice.Filter{FsSlice: slices.Concat(optionalSelectors, schedulingSelectorsV2), SetValue: updateKeys(config.Labels)})
	return filterItems(list.Items.WhereNot(fn.IsLocalConfig), kio.FilterFunc(func(nodes []*yaml.RNode) ([]*yaml.RNode, error) {
		fields := slices.DeleteFunc(slices.Clone(labelFields), func(field types.FieldSpec) bool { return lacksTemplate(nodes[0], field) })
		if _, err := (labels.Filter{Labels: config.Labels, FsSlice: fields}).Filter(nodes); err != nil {
			return nil, err
		}
		return update.Filter(nodes)
	}))
}

func lacksTemplate(resource *yaml.RNode, field types.FieldSpec) bool {
	parent, _, isTemplate := strings.Cut(field.Path, "/metadata/")
	if !isTemplate {
		return false
	}
	node, err := resource.Pipe(yaml.Lookup(strings.Split(strings.TrimSuffix(parent, "[]"), "/")...))
	return err == nil && node == nil
}

func updateKeys(values map[string]string) func(*yaml.RNode) error {
	return func(selector *yaml.RNode) error {
		for key, value := range values {
			if selector.Field(key) == nil {
				continue
			}
			if err := selector.PipeE(yaml.SetField(key, yaml.NewStringRNode(value))); err != nil {
				return err
			}
		}
		return nil
	}
}
