package mutate

import (
	"errors"
	"fmt"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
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

// expandTemplates makes the products of every entry of spec.resources, in order.
func (m *mutation) expandTemplates() error {
	if len(m.variant.Spec.Resources) == 0 {
		return nil
	}
	variables, err := m.variables()
	if err != nil {
		return err
	}
	budget := krm.MaxFileBytes
	for i, entry := range m.variant.Spec.Resources {
		where, text := fmt.Sprintf("spec.resources[%d] (%q)", i, entry.Name), entry.Template
		if ref := entry.ConfigMapRef; ref != nil {
			if text, err = m.configMapText(ref); err != nil {
				return fmt.Errorf("%s: %w", where, err)
			}
			where += ", " + describeKey(ref)
		}
		parsed, err := template.Parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		nodes, err := parsed.Execute(variables, &budget)
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		for _, node := range nodes {
			p := m.addProduct(entry.Name, node, fmt.Sprintf("%s, line %d", where, node.Line))
			if err := checkTemplatable(p.resource); err != nil {
				return fmt.Errorf("%s: %s: %w", p.where, p.resource, err)
			}
			text, err := yamledit.AppendDocument("", node)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", p.where, p.resource, err)
			}
			m.applied.Resources = append(m.applied.Resources, Templated{Entry: entry.Name, YAML: text})
		}
	}
	return nil
}

// parseProducts reads the products that an earlier expansion made.
func (m *mutation) parseProducts() error {
	for _, templated := range m.applied.Resources {
		where := fmt.Sprintf("the template %q", templated.Entry)
		roots, err := yamledit.Parse(templated.YAML)
		if err != nil || len(roots) != 1 {
			return fmt.Errorf("a recorded resource of %s is not one YAML document", where)
		}
		m.addProduct(templated.Entry, roots[0], where)
	}
	return nil
}

func (m *mutation) addProduct(entry string, node *yaml.Node, where string) *product {
	p := &product{resource: &resource{node: node}, entry: entry, made: origin{m.applied.Variant + "/" + entry, krm.DigestNode(node)}, where: where}
	m.products = append(m.products, p)
	return p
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
