package builtin

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// search is the config of search-replace.
type search struct {
	byValue, byFile      string
	byPath               []string
	byRegexp             *regexp.Regexp
	putValue, putComment string
}

var (
	searchKeysV1 = []string{"by-value", "by-value-regex", "by-path", "put-value", "put-comment"}
	groupNumber  = regexp.MustCompile(`\$\{\d+\}`)
)

// searchReplaceV1 cannot search by file, and so needs a value or a path.
func searchReplaceV1(in function.Input) error {
	s, err := readSearch(in.Config, searchKeysV1)
	if err != nil {
		return err
	}
	if s.byValue == "" && s.byRegexp == nil && s.byPath == nil {
		return errors.New("the config needs by-value, by-value-regex or by-path")
	}
	return s.replace(in.Items)
}

func searchReplaceV2(in function.Input) error {
	s, err := readSearch(in.Config, append([]string{"by-file-path"}, searchKeysV1...))
	if err != nil {
		return err
	}
	return s.replace(in.Items)
}

func readSearch(config *yaml.Node, keys []string) (*search, error) {
	data, err := dataOf(config)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if !slices.Contains(keys, key) {
			return nil, fmt.Errorf("the config has the key %q; this version takes %s", key, strings.Join(keys, ", "))
		}
	}
	s := &search{byValue: data["by-value"], byFile: data["by-file-path"], putValue: data["put-value"], putComment: data["put-comment"]}
	if !doublestar.ValidatePattern(s.byFile) {
		return nil, fmt.Errorf("by-file-path: %q is not a pattern", s.byFile)
	}
	if path := data["by-path"]; path != "" {
		s.byPath = strings.Split(path, ".")
	}
	if pattern := data["by-value-regex"]; pattern != "" {
		if s.byValue != "" {
			return nil, errors.New("by-value and by-value-regex exclude each other")
		}
		if s.byRegexp, err = regexp.Compile(pattern); err != nil {
			return nil, fmt.Errorf("by-value-regex: %w", err)
		}
	}
	return s, nil
}

func (s *search) replace(items []*function.Item) error {
	// A value for a plain path is written whether or not the field exists.
	creates := s.putValue != "" && s.byPath != nil && s.byValue == "" && s.byRegexp == nil &&
		!slices.ContainsFunc(s.byPath, func(step string) bool { return step == "" || strings.ContainsAny(step, "*[") })
	return typed(items, func() error {
		return each(items, func(item *function.Item) error {
			if s.byFile != "" && !doublestar.MatchUnvalidated(s.byFile, item.Path) {
				return nil
			}
			if !creates {
				return s.visit(item.Node, "")
			}
			target, err := field(item.Node, s.byPath...)
			if err == nil {
				target.Kind, target.Tag, target.Value, target.Content = yaml.ScalarNode, "", s.putValue, nil
				target.Style &^= yaml.FlowStyle
			}
			return err
		})
	})
}

// visit changes the matches at and below a node, whose path is spelt as .spec.ports[0].name.
func (s *search) visit(node *yaml.Node, path string) error {
	if node.Kind == yaml.ScalarNode {
		return s.visitScalar(node, path)
	}
	for i, item := range yamlnode.Items(node) {
		if err := s.visit(item, path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	for _, e := range yamlnode.Entries(node) {
		below := path + "." + e.Key.Value
		if s.putComment != "" && len(yamlnode.Items(e.Value)) > 0 && s.isAt(below) {
			e.Key.LineComment, e.Value.LineComment, e.Value.Style = asComment(s.putComment), "", 0
		}
		if err := s.visit(e.Value, below); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) visitScalar(node *yaml.Node, path string) error {
	var groups []string
	switch {
	case s.byRegexp != nil:
		if groups = s.byRegexp.FindStringSubmatch(node.Value); groups == nil {
			return nil
		}
	case s.byValue != "" && node.Value != s.byValue, s.byValue == "" && s.byPath == nil:
		return nil
	}
	if s.byPath != nil && !s.isAt(path) {
		return nil
	}
	comment, commentErr := withGroups(s.putComment, groups)
	value, valueErr := withGroups(s.putValue, groups)
	if s.putComment != "" {
		node.LineComment = asComment(comment)
	}
	if s.putValue != "" {
		node.Value, node.Tag = value, ""
	}
	return errors.Join(commentErr, valueErr)
}

func asComment(text string) string {
	if strings.HasPrefix(text, "#") {
		return text
	}
	return "# " + text
}

// withGroups fills ${1} and so on with the groups of a match, if the search is by a regular expression.
func withGroups(template string, groups []string) (filled string, err error) {
	if groups == nil {
		return template, nil
	}
	filled = groupNumber.ReplaceAllStringFunc(template, func(reference string) string {
		if number, _ := strconv.Atoi(reference[2 : len(reference)-1]); number >= 1 && number < len(groups) {
			return groups[number]
		}
		err = fmt.Errorf("by-value-regex has no group for %s", reference)
		return reference
	})
	return filled, err
}

// isAt reports whether by-path matches a path. A step of * is any one step, and ** any number.
func (s *search) isAt(path string) bool {
	steps := strings.Split(strings.TrimPrefix(path, "."), ".")
	// reached[n] says that the pattern so far matches the first n steps.
	reached := make([]bool, len(steps)+1)
	reached[0] = true
	for _, pattern := range s.byPath {
		next := make([]bool, len(reached))
		for n := range next {
			if pattern == "**" {
				next[n] = reached[n] || n > 0 && next[n-1]
			} else {
				next[n] = n > 0 && reached[n-1] && stepMatches(pattern, steps[n-1])
			}
		}
		reached = next
	}
	return reached[len(steps)]
}

// stepMatches also allows a * for the name or the index in name[index].
func stepMatches(pattern, step string) bool {
	wantedName, wantedIndex, wantsItem := strings.Cut(pattern, "[")
	name, index, isItem := strings.Cut(step, "[")
	return pattern == "*" || pattern == step ||
		wantsItem && isItem && (wantedName == "*" || wantedName == name) && (wantedIndex == "*]" || wantedIndex == index)
}
