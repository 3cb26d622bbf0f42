package manifests

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// jsonAsYAML makes a list of JSON values in a row, which tools write and the YAML parser refuses.
// Lines keep their numbers, and other text is returned as it is.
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
	return "[" + strings.Join(values, ",") + "]"
}
