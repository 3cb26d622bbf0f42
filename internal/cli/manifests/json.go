package manifests

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

// jsonEscape matches every escape, so that an escaped backslash is not taken for the start of one.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

// jsonAsYAML rewrites what JSON tools write and the YAML parser refuses: several values in a row,
// surrogate pairs and escaped slashes. Lines keep their numbers, and other text is returned as it is.
func jsonAsYAML(text string) string {
	var values []string
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		start := decoder.InputOffset()
		err := decoder.Decode(&json.RawMessage{})
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return text
		}
		values = append(values, text[start:decoder.InputOffset()])
	}
	return jsonEscape.ReplaceAllStringFunc("["+strings.Join(values, ",")+"]", func(escape string) string {
		var plain string
		if (len(escape) > 2 || escape == `\/`) && json.Unmarshal([]byte(`"`+escape+`"`), &plain) == nil {
			return plain
		}
		return escape
	})
}
