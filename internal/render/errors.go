package render

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"
)

// ErrCannotRun marks a function that this machine has no way, or no permission, to run.
var ErrCannotRun = errors.New("cannot run here")

// functionError reports the function that stopped a render.
type functionError struct {
	// Function is its image or command, after its name if it has one.
	Function string
	// Results are the messages that it reported.
	Results fn.Results
	// Stderr is the end of what it wrote to standard error.
	Stderr string
	// Err is the cause.
	Err error
}

func (e *functionError) Error() string {
	var message strings.Builder
	fmt.Fprintf(&message, "function %s: %v", e.Function, e.Err)
	for _, result := range e.Results {
		message.WriteString(indented(describe(result)))
	}
	if strings.TrimSpace(e.Stderr) != "" {
		message.WriteString(indented("stderr: " + e.Stderr))
	}
	return message.String()
}

func (e *functionError) Unwrap() error { return e.Err }

// describe adds the file, which a result's own text leaves out.
func describe(result *fn.Result) string {
	if result.File == nil {
		return result.String()
	}
	return fmt.Sprintf("%s (%s)", result, result.File.Path)
}

func indented(text string) string {
	return "\n  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}
