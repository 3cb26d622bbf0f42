package krm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// jsonToken matches a comment, a string with the colon that makes it a key, what starts a template's action, or a bracket.
var jsonToken = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"(\s*:)?|\{[{%]|\$[{(\w]|<%|[][{}]`)

// CheckJSON refuses a package in which a JSON resource has a mistake of syntax. The error starts with "file:line: ".
// Templates, other tools' data and the files that .krmignore lists pass.
func CheckJSON(files Files) error {
	var first string
	var mistake error
	for name, data := range files {
		if !kpt.IsJSON(name) || first != "" && name > first {
			continue
		}
		text := charset.Decode(data)
		if !strings.Contains(text, `"apiVersion"`) {
			continue
		}
		line, err := jsonMistake(text)
		if err != nil && isJSONResource(files, name) && !isMeantAsYAML(text, err) && !kpt.Ignored(files)[name] {
			first, mistake = name, fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	return mistake
}

// HidesJSONResource reports whether a file that yamledit cannot parse is a resource in good JSON, which
// a pipeline must not pass over. It may have a key twice, several values in a row, or be UTF-16.
func HidesJSONResource(files Files, name string) bool {
	_, err := jsonMistake(charset.Decode(files[name]))
	return err == nil && isJSONResource(files, name)
}

// jsonMistake allows several values in a row, as kubectl does.
func jsonMistake(text string) (line int, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var read int64
	for err == nil {
		read, err = decoder.InputOffset(), decoder.Decode(&json.RawMessage{})
	}
	if errors.Is(err, io.EOF) {
		return 0, nil
	}
	// Unlike a decoder, Unmarshal gives an exact offset, and one for a text that is cut short.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[read:]), &json.RawMessage{})); ok {
		read, err = read+max(syntax.Offset-1, 0), syntax
	}
	return 1 + strings.Count(text[:read], "\n"), err
}

// isMeantAsYAML reports whether bad JSON is YAML that means what its author wanted, as with a trailing comma.
// A missing comma does not count: YAML reads [80 443] as one string.
func isMeantAsYAML(text string, mistake error) bool {
	_, err := yamledit.Parse(text)
	return err == nil && !strings.HasSuffix(mistake.Error(), "after array element")
}

// isJSONResource reports whether a file, which need not parse, has an apiVersion of its own and a kind, and is no template.
// The kind may be at any depth, since a lost bracket can come before it.
func isJSONResource(files Files, name string) bool {
	text := charset.Decode(files[name])
	var depth int
	var hasAPIVersion, hasKind bool
	for at := jsonToken.FindStringIndex(text); at != nil; at = jsonToken.FindStringIndex(text) {
		token := text[at[0]:at[1]]
		switch text = text[at[1]:]; {
		case token == "{" || token == "[":
			depth++
		case token == "}" || token == "]":
			depth--
		case token[0] != '"' && token[0] != '/':
			return false
		case strings.HasSuffix(token, ":"):
			hasAPIVersion = hasAPIVersion || depth == 1 && strings.HasPrefix(token, `"apiVersion"`)
			hasKind = hasKind || strings.HasPrefix(token, `"kind"`)
		}
	}
	return hasAPIVersion && hasKind && !inChart(files, name)
}
