package imports

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestDiffAndBuildNameTheRelease(t *testing.T) {
	begin(t)
	testfiles.Write(t, ".", krm.Files{"web-v1.2.3.yaml": account})
	imports(t, "--from", "web-v1.2.3.yaml")
	assert.Contains(t, pkgvar(t, cli.ExitDifference, "", "diff", "-f", "fleet", "--repos", "repos", "-o", "json"), `"imported": "v1.2.3"`)
	assert.Contains(t, fleet(t, cli.ExitOK, "build"), "from catalog/app@main, imported v1.2.3\n")
}
