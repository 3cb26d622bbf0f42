package mutate

import (
	"errors"
	"fmt"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// product is a resource that a template produces.
type product struct {
	*resource
	entry string
	made  origin
	// where locates the resource in its template, for messages.
	where string
	// inPackage is the package's copy, if it has a current one.
	inPackage *resource
}

// expandTemplates returns the resources of every entry of spec.resources, in order.
func (m *mutation) expandTemplates() ([]*product, error) {
	if len(m.variant.Spec.Resources) == 0 {
		return nil, nil
	}
	variables, err := m.variables()
	if err != nil {
		return nil, err
	}
	var products []*product
	budget := krm.MaxFileBytes
	for i, entry := range m.variant.Spec.Resources {
		where, text := fmt.Sprintf("spec.resources[%d] (%q)", i, entry.Name), entry.Template
		if ref := entry.ConfigMapRef; ref != nil {
			if text, err = m.configMapText(ref); err != nil {
				return nil, fmt.Errorf("%s: %w", where, err)
			}
			where += ", " + describeKey(ref)
		}
		parsed, err := template.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		nodes, err := parsed.Execute(variables, &budget)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		for _, node := range nodes {
			p := &product{
				resource: &resource{node: node},
				entry:    entry.Name,
				made:     origin{owner: m.variant.Name + "/" + entry.Name, digest: krm.DigestNode(node)},
				where:    fmt.Sprintf("%s, line %d", where, node.Line),
			}
			if err := checkTemplatable(p.resource); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", p.where, p.resource, err)
			}
			products = append(products, p)
		}
	}
	return products, nil
}

// variables returns the built-ins and, winning over them, the keys of the package context.
func (m *mutation) variables() (map[string]string, error) {
	variables := map[string]string{"variant": m.variant.Name}
	if m.variant.Namespace != "" {
		variables["namespace"] = m.variant.Namespace
	}
	if downstream := m.variant.Spec.Downstream; downstream != nil {
		variables["repository"], variables["package"] = downstream.Repo, downstream.Package
	}
	context, err := m.contextData()
	maps.Copy(variables, context)
	return variables, err
}

// checkTemplatable refuses the resources that another of the variant's mutations would also claim.
func checkTemplatable(r *resource) error {
	if r.isContext() || r.kind() == krm.KptfileName {
		return errors.New("a template cannot produce a Kptfile or the package context")
	}
	annotations := yamlnode.Lookup(r.node, "metadata", "annotations")
	if !yamlnode.IsNull(annotations) && annotations.Kind != yaml.MappingNode {
		return errors.New("metadata.annotations must be a map")
	}
	for _, key := range []string{v1alpha1.InjectionAnnotation, v1alpha1.TemplateAnnotation, v1alpha1.DigestAnnotation, v1alpha1.NamespaceLabelsAnnotation} {
		if yamlnode.Lookup(annotations, key) != nil {
			return fmt.Errorf("a template cannot set the annotation %s", key)
		}
	}
	return nil
}
