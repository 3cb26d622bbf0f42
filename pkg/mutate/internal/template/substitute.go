package template

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/mutate/internal/plain"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const literalAdvice = `write ` + escapedBraces + ` for a literal {{`

var decimal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

// substitution fills in the scalars of one execution.
type substitution struct {
	variables map[string]string
	budget    *int
}

// convert returns the scalar n with its placeholders filled in.
func (s *substitution) convert(n *yaml.Node) (*yaml.Node, error) {
	out, err := s.fill(n)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", n.Line, err)
	}
	// apply-setters finds its fields by these comments.
	if strings.Contains(n.LineComment, "kpt-set:") {
		out.LineComment = unmark.Replace(n.LineComment)
	}
	return out, nil
}

func (s *substitution) fill(n *yaml.Node) (*yaml.Node, error) {
	if strings.Contains(n.Value, "{{") {
		return nil, fmt.Errorf("{{ is not closed on its line; %s", literalAdvice)
	}
	if !strings.ContainsAny(n.Value, openMark+literalMark) {
		return plain.Scalar(n), s.spend(n.Value)
	}
	var text strings.Builder
	for rest := n.Value; rest != ""; {
		literal, after, found := strings.Cut(rest, openMark)
		text.WriteString(unmark.Replace(literal))
		if !found {
			break
		}
		var placeholder string
		placeholder, rest, _ = strings.Cut(after, closeMark)
		name, filter, filtered := strings.Cut(placeholder, "|")
		value, err := s.lookup(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if filtered && n.Value != openMark+placeholder+closeMark {
			return nil, fmt.Errorf("%q has a filter, so it must be the whole value", "{{"+placeholder+"}}")
		}
		if filtered {
			return typed(strings.TrimSpace(name), value, strings.TrimSpace(filter))
		}
		text.WriteString(value)
	}
	return yamledit.String(text.String()), s.spend(n.Value)
}

func (s *substitution) lookup(name string) (string, error) {
	value, ok := s.variables[name]
	if !ok {
		return "", fmt.Errorf("unknown variable %q; the known ones are %q (%s)", name, slices.Sorted(maps.Keys(s.variables)), literalAdvice)
	}
	return value, s.spend(value)
}

func (s *substitution) spend(text string) error {
	if *s.budget -= len(text); *s.budget < 0 {
		return errors.New("the templated resources grow past the size limit of a file")
	}
	return nil
}

// typed returns a variable's value as the number or boolean that a filter asks for.
func typed(name, value, filter string) (*yaml.Node, error) {
	scalar := func(tag, text string) (*yaml.Node, error) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text}, nil
	}
	text := strings.TrimSpace(value)
	switch filter {
	case "bool":
		if text = strings.ToLower(text); text == "true" || text == "false" {
			return scalar(yaml.NodeTagBool, text)
		}
		return nil, fmt.Errorf("variable %q is %q, not true or false", name, value)
	case "int":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return scalar(yaml.NodeTagInt, strconv.FormatInt(n, 10))
		}
		return nil, fmt.Errorf("variable %q is %q, not a 64-bit integer", name, value)
	case "float":
		f, err := strconv.ParseFloat(text, 64)
		if err != nil || !decimal.MatchString(text) {
			return nil, fmt.Errorf("variable %q is %q, not a decimal number", name, value)
		}
		if text = strconv.FormatFloat(f, 'f', -1, 64); !strings.Contains(text, ".") {
			text += ".0"
		}
		return scalar(yaml.NodeTagFloat, text)
	default:
		return nil, fmt.Errorf("unknown filter %q; the known ones are bool, float and int", filter)
	}
}
