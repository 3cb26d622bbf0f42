package textdiff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestARenameIsOneChange(t *testing.T) {
	changes := textdiff.Compare(krm.Files{"old.txt": "a\nb\nc\n"}, krm.Files{"new.txt": "a\nb\nC\n"})
	require.Len(t, changes, 1)
	assert.Equal(t, "rename from p/old.txt\nrename to p/new.txt\n--- a/p/old.txt\n+++ b/p/new.txt\n@@ -1,3 +1,3 @@\n a\n b\n-c\n+C\n", changes[0].Unified("p"))
	assert.Len(t, textdiff.Compare(krm.Files{"old.txt": "a\nb\nc\n"}, krm.Files{"new.txt": "a\nB\nC\n"}), 2)
}
