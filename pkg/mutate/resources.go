package mutate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9-]+`)

// origin identifies a templated resource however the pipeline renames or edits it.
type origin struct{ owner, digest string }

func (r *resource) origin() origin {
	return origin{r.annotation(v1alpha1.TemplateAnnotation), r.annotation(v1alpha1.DigestAnnotation)}
}

// templated reports whether one of this variant's templates made r.
func (m *mutation) templated(r *resource) bool {
	variant, _, ok := strings.Cut(r.annotation(v1alpha1.TemplateAnnotation), "/")
	return ok && variant == m.applied.Variant
}

// addResources makes the variant's templated resources those that spec.resources produces.
func (m *mutation) addResources() error {
	products := m.products
	wanted := map[origin]*product{}
	for _, p := range products {
		wanted[p.made] = p
	}
	var stale, foreign []*resource
	for _, r := range m.resources {
		if !m.templated(r) {
			foreign = append(foreign, r)
		} else if p := wanted[r.origin()]; p != nil {
			p.inPackage = r
		} else {
			stale = append(stale, r)
		}
	}
	if err := checkClashes(products, foreign); err != nil {
		return err
	}
	m.counts = countByKind(products)
	return m.replace(stale, products)
}

// rewriteUndigested writes afresh the templated resources whose digest a person has removed.
func (m *mutation) rewriteUndigested() error {
	var undigested []*resource
	present := map[origin]bool{}
	for _, r := range m.resources {
		if present[r.origin()] = true; m.templated(r) && r.origin().digest == "" {
			undigested = append(undigested, r)
		}
	}
	if len(undigested) == 0 {
		return nil
	}
	if err := m.parseProducts(); err != nil {
		return err
	}
	return m.replace(undigested, slices.DeleteFunc(m.products, func(p *product) bool { return present[p.made] || !present[origin{owner: p.made.owner}] }))
}

// replace removes the stale resources and writes the products that the package lacks.
func (m *mutation) replace(stale []*resource, products []*product) error {
	vacated := map[string]bool{}
	for _, r := range stale {
		if err := m.remove(r); err != nil {
			return err
		}
		vacated[r.path] = !m.has(r.path)
	}
	for _, p := range products {
		if p.inPackage != nil {
			continue
		}
		r, err := m.write(p)
		if err != nil {
			return err
		}
		verb := "added"
		if vacated[r.path] {
			verb = "updated"
		}
		m.note(r.path, "%s %s from the template %q", verb, r, p.entry)
	}
	for _, r := range stale {
		if !vacated[r.path] || !m.has(r.path) {
			m.note(r.path, "removed %s, which the templates no longer produce", r)
		}
	}
	return nil
}

func (m *mutation) write(p *product) (*resource, error) {
	annotations, err := yaml.NewRNode(p.node).Pipe(yaml.LookupCreate(yaml.MappingNode, "metadata", "annotations"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.where, err)
	}
	node := annotations.YNode()
	*node = yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Content: append(node.Content,
		yamledit.String(v1alpha1.TemplateAnnotation), yamledit.String(p.made.owner),
		yamledit.String(v1alpha1.DigestAnnotation), yamledit.String(p.made.digest))}
	return m.add(kustomization.TemplatedDir+"/"+fileName(p.entry)+"/"+fileName(p.kind()+"-"+p.name()), p.node)
}

// fileName reduces text to one path segment that every file system accepts.
func fileName(text string) string {
	const maxLength = 100
	name := unsafeInFileName.ReplaceAllString(strings.ToLower(text), "_")
	return name[:min(len(name), maxLength)]
}

func countByKind(products []*product) []v1alpha1.ResourceCount {
	byKind := map[string]v1alpha1.ResourceCount{}
	for _, p := range products {
		count := byKind[p.kind()]
		count.Kind = p.kind()
		count.Wanted++
		if p.inPackage != nil {
			count.Present++
		}
		byKind[count.Kind] = count
	}
	return slices.SortedFunc(maps.Values(byKind), func(a, b v1alpha1.ResourceCount) int { return strings.Compare(a.Kind, b.Kind) })
}
