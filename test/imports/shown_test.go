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
	assert.Contains(t, pkgvar(t, cli.ExitDifference, "", "diff", "-f", "fleet", "--repos", "repos", "-o", "json"), `"importedVersion": "v1.2.3"`)
	assert.Contains(t, fleet(t, cli.ExitOK, "build"), "from catalog/app@main, imported from v1.2.3\n")
}

func TestAPatchedImportCanBeApplied(t *testing.T) {
	begin(t)
	testfiles.Write(t, "fleet", krm.Files{"variant.yaml": variant + "  kustomizationPolicy: generate\n  images: [{name: web, newName: mirror}]\n"})
	for _, version := range []string{"1", "2"} {
		importsStream(t, deployment(version))
		fleet(t, cli.ExitOK, "build")
		assert.Contains(t, pkgvar(t, cli.ExitOK, "", "cat", site), "image: mirror:"+version)
		assert.Contains(t, testfiles.Read(t, site)["kustomization.yaml"], "deployment_web.yaml")
	}
}
