package mutate

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const podSecurityPrefix = "pod-security.kubernetes.io/"

var podSecurityVersion = regexp.MustCompile(`^(latest|v1\.(0|[1-9][0-9]*))$`)

// labelRule is what the layers together say about one key. An empty value removes the label.
type labelRule struct {
	value     string
	overwrite bool
}

func (m *mutation) readLayers() error {
	for i, layer := range m.variant.Spec.NamespaceLabels {
		labels, err := m.layerLabels(layer)
		if err != nil {
			return fmt.Errorf("spec.namespaceLabels[%d]: %w", i, err)
		}
		m.applied.Labels = append(m.applied.Labels, v1alpha1.LabelLayer{Labels: labels, Overwrite: layer.Overwrite})
	}
	return nil
}

func mergeLayers(layers []v1alpha1.LabelLayer) map[string]labelRule {
	rules := map[string]labelRule{}
	for _, layer := range layers {
		for key, value := range layer.Labels {
			// Once a layer has overwritten or removed the package's label, later layers replace ours.
			rules[key] = labelRule{value: value, overwrite: rules[key].overwrite || layer.Overwrite || value == ""}
		}
	}
	return rules
}

// layerLabels returns a layer's labels, checked.
func (m *mutation) layerLabels(layer v1alpha1.LabelLayer) (map[string]string, error) {
	if layer.ConfigMapRef == nil {
		for _, key := range slices.Sorted(maps.Keys(layer.Labels)) {
			if err := checkLabel(key, layer.Labels[key]); err != nil {
				return nil, fmt.Errorf("label %q: %w", key, err)
			}
		}
		return layer.Labels, nil
	}
	text, err := m.configMapText(layer.ConfigMapRef)
	if err != nil {
		return nil, err
	}
	labels, err := parseLabelFile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", describeKey(layer.ConfigMapRef), err)
	}
	return labels, nil
}

// parseLabelFile reads "key: value" lines. Values are taken as written, so true and 1.30 are text.
func parseLabelFile(text string) (map[string]string, error) {
	documents, err := yamledit.Parse(text)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, document := range documents {
		if !yamlnode.IsNull(document) && document.Kind != yaml.MappingNode {
			return nil, fmt.Errorf(`line %d: expected "key: value" lines`, document.Line)
		}
		for _, f := range yamlnode.Entries(document) {
			key, value := f.Key.Value, yamlnode.Text(f.Value)
			err := checkLabel(key, value)
			if _, repeated := labels[key]; repeated {
				err = errors.New("the key appears twice")
			} else if yamlnode.Resolve(f.Value).Kind != yaml.ScalarNode {
				err = errors.New("the value must be text")
			}
			if err != nil {
				return nil, fmt.Errorf("line %d: label %q: %w", f.Key.Line, key, err)
			}
			labels[key] = value
		}
	}
	return labels, nil
}

// checkLabel refuses what the API server would, and a misspelt Pod Security label, which it would ignore.
func checkLabel(key, value string) error {
	if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	setting, isPodSecurity := strings.CutPrefix(key, podSecurityPrefix)
	if !isPodSecurity || value == "" {
		return nil
	}
	switch mode, isVersion := strings.CutSuffix(setting, "-version"); {
	case mode != "enforce" && mode != "audit" && mode != "warn":
		return errors.New("the Pod Security labels are enforce, audit and warn, each with or without -version")
	case isVersion && !podSecurityVersion.MatchString(value):
		return fmt.Errorf("a Pod Security version is latest or like v1.34, not %q", value)
	case !isVersion && value != "privileged" && value != "baseline" && value != "restricted":
		return fmt.Errorf("a Pod Security level is privileged, baseline or restricted, not %q", value)
	}
	return nil
}
