package imports

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestValuesStayInTheCatalog(t *testing.T) {
	begin(t)
	writeChart(t, "1.0.0", nil)
	testfiles.Write(t, ".", krm.Files{"mine.yaml": "replicas: 4\npassword: " + password + "\n"})
	imports(t, "--helm", "chart", "--values", "mine.yaml")
	requireNoPassword(t, "repos/edge", fleet(t, cli.ExitDifference, "diff")+fleet(t, cli.ExitOK, "build"))
	assert.NoDirExists(t, site+"/.pkgvar.import")

	edit(t, app+"/.pkgvar.import/values.txt", "replicas: 4", "replicas: 5")
	writeChart(t, "1.1.0", nil)
	imports(t)
	shown := fleet(t, cli.ExitDifference, "diff")
	assert.Regexp(t, `(?m)^\+.*imported-version: 1.1.0`, shown)
	requireNoPassword(t, "repos/edge", shown+fleet(t, cli.ExitOK, "build"))
	assert.Regexp(t, `(?s)replicas: 5.*web:1.1.0`, testfiles.Read(t, site)["deployment_web.yaml"])
}

func TestLostValuesDoNotPassForTheDefaults(t *testing.T) {
	begin(t)
	writeChart(t, "1.0.0", nil)
	assert.Contains(t, pkgvar(t, cli.ExitOK, "replicas: 4", "import", app, "--helm", "chart", "--values", "-"), "the values are copied")
	require.NoError(t, os.Rename(app+"/.pkgvar.import/values.txt", app+"/.pkgvar.import/values.yaml"))
	assert.Contains(t, leavesAlone(t, cli.ExitError, ""), "name it values.txt")
	require.NoError(t, os.Remove(app+"/.pkgvar.import/values.yaml"))
	assert.Contains(t, leavesAlone(t, cli.ExitError, ""), "values.txt is missing")
	imports(t, "--values", os.DevNull)
	assert.Contains(t, content(t)["deployment_web.yaml"], "replicas: 1")
}
