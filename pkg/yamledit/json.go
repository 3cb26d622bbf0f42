package yamledit

import (
	"encoding/json"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	// jsonEscape matches every escape, so that an escaped backslash is not taken for the start of one.
	jsonEscape = regexp.MustCompile(`\\u[dD][89a-fA-F]..|\\.`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// maskJSONEscapes replaces the escapes of a JSON text that the YAML library refuses, which are \/ and the halves
// of a surrogate pair, with others of the same length. So every node keeps its line and column.
func maskJSONEscapes(text string) string {
	mayHave := strings.Contains(text, `\/`) || strings.Contains(text, `\ud`) || strings.Contains(text, `\uD`)
	if !mayHave || !json.Valid([]byte(text)) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		switch {
		case escape == `\/`:
			return `\\`
		case len(escape) > len(`\/`):
			return `\ufffd`
		}
		return escape
	})
}

// unmaskJSONStrings gives the strings of a masked JSON text the values that they have in the real one.
func unmaskJSONStrings(root *yaml.Node, text string) {
	literals := jsonString.FindAllString(text, -1)
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		if n.Style&yaml.DoubleQuotedStyle != 0 && len(literals) > 0 {
			_ = json.Unmarshal([]byte(literals[0]), &n.Value) // The whole text is valid JSON.
			literals = literals[1:]
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(root)
}
