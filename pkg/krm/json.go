package krm

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// CheckJSON refuses a JSON file that is meant as a resource and cannot be read. Templates and other data pass.
func CheckJSON(files Files, name string) error {
	_, err := yamledit.Parse(files[name])
	if err == nil || !meantAsKRM(files, name) {
		return nil
	}
	text := charset.Decode(files[name])
	var head struct{ APIVersion, Kind string }
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &head)); broken {
		return fmt.Errorf("%s:%d: %w", name, 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), syntax)
	}
	if head.APIVersion == "" || head.Kind == "" {
		return nil
	}
	return InFile(name, err)
}
