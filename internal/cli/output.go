package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// writeJSON prints value as indented JSON.
func writeJSON(w io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return writeEscaped(w, encoded.String())
}

// writeYAML prints the JSON form of value as YAML, with its fields in the same order.
func writeYAML(w io.Writer, value any) error {
	var encoded bytes.Buffer
	if err := writeJSON(&encoded, value); err != nil {
		return err
	}
	node, err := yaml.Parse(encoded.String())
	if err != nil {
		return err
	}
	toBlockStyle(node.YNode())
	text, err := node.String()
	if err != nil {
		return err
	}
	return writeEscaped(w, text)
}

func toBlockStyle(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode {
		node.Style = 0
	} else if node.Tag == yaml.NodeTagString && !strings.ContainsFunc(node.Value, needsEscape) {
		*node = *yamledit.String(node.Value)
	}
	for _, child := range node.Content {
		toBlockStyle(child)
	}
}

func needsEscape(r rune) bool { return r != '\n' && escape.IsControl(r) }

// writeEscaped escapes the control characters that JSON and YAML allow in double quotes.
func writeEscaped(w io.Writer, text string) error {
	var safe bytes.Buffer
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// count returns "1 variant" or "2 variants".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
