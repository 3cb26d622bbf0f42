package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	for _, args := range []string{"version", "--help", "diff -f ../../examples/fleet --repos ../../examples/repos"} {
		var stderr strings.Builder
		assert.Equal(t, ExitError, Run(t.Context(), strings.Fields(args), Streams{Out: fullDisk{}, Err: &stderr}), args)
		assert.Contains(t, stderr.String(), "the output is incomplete: no space left on device", args)
	}
}
