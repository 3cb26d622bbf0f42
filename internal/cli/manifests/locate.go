package manifests

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var quotedValue = regexp.MustCompile(`"([^"]+)"`)

// locate gives each error the line of its field, or of the nearest parent that is written.
// It leaves out the errors that only repeat a mistake of decoding.
func (d document) locate(errs field.ErrorList, known Mistakes) Mistakes {
	var mistakes Mistakes
	for _, err := range errs {
		if !slices.ContainsFunc(known, func(m Mistake) bool { return within(err.Field, m.Field) }) {
			mistakes = append(mistakes, Mistake{Position{d.File, lineOf(d.node, err.Field)}, err.Field, withSuggestion(err)})
		}
	}
	return mistakes
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// withSuggestion returns the message of an error, and for a misspelt value the one that may have been meant.
func withSuggestion(err *field.Error) string {
	message := err.ErrorBody()
	if err.Type != field.ErrorTypeNotSupported {
		return message
	}
	var supported []string
	for _, match := range quotedValue.FindAllStringSubmatch(err.Detail, -1) {
		supported = append(supported, match[1])
	}
	if meant, found := nearest(fmt.Sprint(err.BadValue), supported); found {
		message += fmt.Sprintf("; did you mean %q?", meant)
	}
	return message
}

// lineOf follows a field path such as spec.labels[a.b/c] or spec.injectors[0].name as far as it goes.
func lineOf(node *yaml.Node, path string) int {
	line := node.Line
	for path != "" && node != nil {
		var step string
		if strings.HasPrefix(path, "[") {
			step, path, _ = strings.Cut(path[1:], "]")
		} else if end := strings.IndexAny(path, ".["); end >= 0 {
			step, path = path[:end], path[end:]
		} else {
			step, path = path, ""
		}
		path = strings.TrimPrefix(path, ".")

		parent := node
		node = nil
		if i, err := strconv.Atoi(step); err == nil && parent.Kind == yaml.SequenceNode && i >= 0 && i < len(parent.Content) {
			node, line = yamlnode.Resolve(parent.Content[i]), parent.Content[i].Line
		}
		for _, e := range yamlnode.Entries(parent) {
			if e.Key.Value == step {
				node, line = yamlnode.Resolve(e.Value), e.Key.Line
			}
		}
	}
	return line
}

// nearest returns the candidate that word is most likely a misspelling of.
func nearest(word string, candidates []string) (string, bool) {
	const longestName = 100
	if len(word) > longestName {
		return "", false
	}
	word = strings.ToLower(word)
	best, bestDistance := "", longestName
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		shortened := min(len(word), len(lower)) >= 4 && (strings.HasPrefix(word, lower) || strings.HasPrefix(lower, word))
		if (distance <= max(2, len(word)/3) || shortened) && distance < min(bestDistance, len(word)) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}
