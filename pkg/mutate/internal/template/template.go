// Package template turns a template of Kubernetes resources into resources. Variables are
// substituted after parsing, so no value can add structure.
package template

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/plain"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// YAML reads an unquoted "{{" as structure, so braces are swapped for these Unicode
// noncharacters while the text is parsed.
const (
	openMark    = "\uFDD0"
	closeMark   = "\uFDD1"
	literalMark = "\uFDD2"
	// escapedBraces is how a template writes a literal "{{".
	escapedBraces = "{{{{"
)

var (
	braces = regexp.MustCompile(`\{\{\{\{|\{\{[^{}\n]*\}\}`)
	unmark = strings.NewReplacer(openMark, "{{", closeMark, "}}", literalMark, "{{")
)

// Template is a parsed template: a mapping for each resource.
type Template struct {
	resources []*yaml.Node
	check     func(*yaml.Node) error
	// recheck is true if the results are checked too.
	recheck bool
}

// Parse reads YAML documents, a JSON array or a List. Errors carry the line.
func Parse(text string) (*Template, error) {
	return parse(text, &Template{check: checkIdentity, recheck: true})
}

// ParseWith is Parse for documents that need not be resources. check sees each of them once, in order.
func ParseWith(text string, check func(*yaml.Node) error) (*Template, error) {
	return parse(text, &Template{check: check})
}

func parse(text string, t *Template) (*Template, error) {
	if strings.ContainsAny(text, openMark+closeMark+literalMark) {
		return nil, errors.New("the text contains a Unicode noncharacter (U+FDD0 to U+FDD2)")
	}
	documents, err := yamledit.Parse(braces.ReplaceAllStringFunc(text, func(match string) string {
		if match == escapedBraces {
			return literalMark
		}
		return openMark + match[2:len(match)-2] + closeMark
	}))
	if err != nil {
		return nil, err
	}
	if err := t.collect(documents); err != nil {
		return nil, err
	}
	return t, nil
}

// collect flattens arrays and Lists.
func (t *Template) collect(nodes []*yaml.Node) error {
	for _, n := range nodes {
		var err error
		switch n = yamlnode.Resolve(n); {
		case yamlnode.IsNull(n), n.Kind == yaml.MappingNode && len(n.Content) == 0:
		case n.Kind == yaml.SequenceNode:
			err = t.collect(n.Content)
		case kpt.IsList(n):
			err = t.collect([]*yaml.Node{yamlnode.Lookup(n, "items")})
		default:
			err = t.check(n)
			t.resources = append(t.resources, n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkIdentity(resource *yaml.Node) error {
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}} {
		if yamlnode.Text(resource, path...) == "" {
			return fmt.Errorf("line %d: not a Kubernetes resource: it has no %s", resource.Line, strings.Join(path, "."))
		}
	}
	return nil
}

// Execute returns the template's resources with the variables substituted. It takes the bytes
// of their text off budget, and fails when none is left. A resource's Line is its line in the template.
func (t *Template) Execute(variables map[string]string, budget *int) ([]*yaml.Node, error) {
	s := &substitution{variables: variables, budget: budget}
	resources := make([]*yaml.Node, len(t.resources))
	for i, n := range t.resources {
		resource, err := plain.Copy(n, s.convert)
		if err != nil {
			return nil, err
		}
		if err := checkIdentity(resource); err != nil && t.recheck {
			return nil, err
		}
		resources[i] = resource
	}
	return resources, nil
}
