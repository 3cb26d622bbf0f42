package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// maxJSONDepth bounds nesting, since indented JSON grows with the square of its depth.
const maxJSONDepth = 200

var firstIndent = regexp.MustCompile(`\n([ \t]+)\S`)

// parseJSON reads a JSON file that holds a resource.
func parseJSON(name, text string) (*File, bool) {
	if !strings.Contains(text, `"`+yaml.APIVersionField+`"`) {
		return nil, false
	}
	body, layout := lines.Normalize(text)
	root, ok := DecodeJSON(body)
	if !ok || !kpt.IsResource(root) {
		return nil, false
	}
	node := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
	return &File{Documents: []*Document{{Path: name, Node: node, body: body, bodyIsJSON: true}}, Layout: layout}, true
}

// DecodeJSON reads a JSON value with its keys in order. It returns false for a repeated key too.
// The YAML parser would not do: it refuses some of JSON's escapes, and accepts what is not JSON.
func DecodeJSON(text string) (*yaml.Node, bool) {
	if !utf8.ValidString(text) || !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return nextJSONValue(decoder, 0)
}

func nextJSONValue(decoder *json.Decoder, depth int) (*yaml.Node, bool) {
	token, err := decoder.Token()
	if err != nil || depth > maxJSONDepth {
		return nil, false
	}
	switch token := token.(type) {
	case json.Delim:
		return restOfJSONCollection(decoder, token, depth)
	case string:
		return yamledit.String(token), true
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}, true
	default: // YAML spells numbers and booleans as JSON does
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, true
	}
}

func restOfJSONCollection(decoder *json.Decoder, opening json.Delim, depth int) (*yaml.Node, bool) {
	n := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	if opening == '{' {
		n.Kind, n.Tag = yaml.MappingNode, yaml.NodeTagMap
	}
	for decoder.More() {
		child, ok := nextJSONValue(decoder, depth+1)
		if !ok {
			return nil, false
		}
		n.Content = append(n.Content, child)
	}
	_, err := decoder.Token()
	if err != nil || !hasPlainKeys(n) {
		return nil, false
	}
	return n, true
}

// jsonText writes the only document of a JSON file.
func (f *File) jsonText() (string, error) {
	d := f.Documents[0]
	if len(f.Documents) > 1 {
		return "", fmt.Errorf("%s: a JSON file cannot hold both %s and %s", d.Path, d, f.Documents[1])
	}
	model := "{\n  }" // a resource that comes from a YAML file gets two spaces
	if d.bodyIsJSON {
		model = d.body
	}
	text, err := RewriteJSON(model, d.Root())
	if err != nil {
		return "", fmt.Errorf("%s: %s cannot be written as JSON: %w", d.Path, d, err)
	}
	return f.Layout.Restore(text), nil
}

// RewriteJSON makes a JSON text hold value. It patches the lines that changed into the text, and
// encodes afresh, in the text's indentation, only if the patched text does not read back as value.
func RewriteJSON(text string, value *yaml.Node) (string, error) {
	original, _ := DecodeJSON(text)
	if yamlnode.StrictEqual(original, value) {
		return text, nil
	}
	encoded, err := encodeJSON(value, text)
	if err != nil || yamlnode.IsEmpty(original) {
		return encoded, err
	}
	before, err := encodeJSON(original, text)
	if err != nil {
		return "", err
	}
	patched := lines.Patch(before, encoded, text)
	if n, ok := DecodeJSON(patched); ok && yamlnode.StrictEqual(n, value) {
		return patched, nil
	}
	return encoded, nil
}

// encodeJSON writes n in the indentation of model, or on one line if model is.
func encodeJSON(n *yaml.Node, model string) (string, error) {
	var tokens, out bytes.Buffer
	if err := writeJSON(&tokens, n); err != nil {
		return "", err
	}
	var err error
	switch indent := firstIndent.FindStringSubmatch(model); {
	case indent != nil:
		err = json.Indent(&out, bytes.TrimSpace(tokens.Bytes()), "", indent[1])
	case strings.Contains(strings.TrimSpace(model), "\n"):
		err = json.Indent(&out, bytes.TrimSpace(tokens.Bytes()), "", "")
	default:
		err = json.Compact(&out, tokens.Bytes())
	}
	return out.String() + "\n", err
}

// writeJSON writes n with its keys in order and its numbers as they are spelt, in no particular layout.
func writeJSON(out *bytes.Buffer, n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return writeJSONScalar(out, n)
	}
	brackets := "[]"
	if yamlnode.IsMap(n) {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i, child := range n.Content {
		switch {
		case yamlnode.IsMap(n) && i%2 == 1:
			out.WriteByte(':')
		case i > 0:
			out.WriteByte(',')
		}
		if yamlnode.IsMap(n) && i%2 == 0 {
			child = yamledit.String(child.Value)
		}
		if err := writeJSON(out, child); err != nil {
			return err
		}
	}
	return out.WriteByte(brackets[1])
}

func writeJSONScalar(out *bytes.Buffer, n *yaml.Node) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	// An untagged scalar is a number or a boolean that was read from JSON, even one too large for YAML.
	if n.Tag == "" && n.Style == 0 && json.Valid([]byte(n.Value)) {
		return encoder.Encode(json.RawMessage(n.Value))
	}
	switch n.ShortTag() {
	case yaml.NodeTagNull, yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		var value any
		if err := n.Decode(&value); err != nil {
			return err
		}
		return encoder.Encode(value)
	}
	return encoder.Encode(n.Value)
}
