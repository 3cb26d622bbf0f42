package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// buildChain adds to the example the package lab/web, which patches lima/web.
func buildChain(t *testing.T) exampleFleet {
	e := buildExample(t)
	e.edit("repos/catalog/web/Kptfile", "  annotations:\n", "  annotations:\n    "+kptfile.ImportedVersionAnnotation+": v1.27.0\n")
	e.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 31")
	testfiles.Write(t, e.dir, krm.Files{"repos/lab/README.md": "", "fleet/lab.yaml": `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: lab}
spec:
  upstream: {repo: lima, package: web}
  downstream: {repo: lab, package: web}
  patches: [{target: {kind: Deployment}, patch: "spec: {replicas: 47}"}]
`})
	require.Equal(t, ExitOK, e.run("build").code)
	return e
}

func (e exampleFleet) explain(args ...string) result {
	got := e.run(append([]string{"explain"}, args...)...)
	got.out = regexp.MustCompile(`sha256-\w+`).ReplaceAllString(got.out, "DIGEST")
	return got
}

const replicasOfLab = `catalog/web at main, files DIGEST, imported from v1.27.0
lima/web at main, files DIGEST, by the variant default/web-lima-web
lab/web, by the variant default/lab

deployment.yaml: Deployment web-lima/web: spec.replicas
  catalog/web: upstream at main, files DIGEST: 2
  lima/web: edit: 31
  lab/web: patch spec.patches[0]: 47
`

func TestExplainGoesByWhatWasBuilt(t *testing.T) {
	t.Parallel()
	e := buildChain(t)
	want := result{ExitOK, replicasOfLab, ""}
	before := testfiles.Read(t, e.dir)
	assert.Equal(t, want, e.explain("lab/web", "Deployment/web", "spec.replicas"))
	assert.Equal(t, before, testfiles.Read(t, e.dir), "it only reads")

	bare := run(t, "", "explain", "lab/web", "Deployment/web", "spec.replicas", "--repos", filepath.Join(e.dir, "repos"))
	assert.Equal(t, e.run("explain", "lab/web", "Deployment/web", "spec.replicas"), bare, "the records need no variants")

	e.edit("fleet/lab.yaml", "47", "48")
	e.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	assert.Equal(t, want, e.explain("lab/web", "Deployment/web", "spec.replicas"), "neither change has been built")

	var all engine.Explanation
	require.NoError(t, json.Unmarshal([]byte(e.explain("lab/web", "-o", "json").out), &all))
	assert.Contains(t, all.Values, engine.ExplainedValue{File: "site.yaml", Resource: "ConfigMap web-lima/site", Field: "data.TZ", Steps: []engine.Setting{
		{Cause: engine.Cause{Kind: engine.ByUpstream, Name: "main", Package: "catalog/web", Commit: "DIGEST"}, Change: engine.Added, Value: "UTC"},
		{Cause: engine.Cause{Kind: engine.ByInjector, Name: "lima", Package: "lima/web", Variant: "default/web-lima-web"}, Change: engine.Changed, Value: "America/Lima"},
	}})
}

func TestExplainSaysWhatItCannotKnow(t *testing.T) {
	t.Parallel()
	e := buildChain(t)
	e.edit("repos/lima/web/deployment.yaml", "replicas: 31", "replicas: 32")
	got := e.explain("lab/web", "Deployment/web", "spec.replicas")
	assert.Equal(t, ExitDifference, got.code, "the version of lima/web that lab/web has is kept without its record")
	assert.Contains(t, got.out, "  lima/web: unknown (the variant, a function or an edit): 31\n  lab/web: patch spec.patches[0]: 47\n\nnote: lima/web: no record")

	e.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	require.NoError(t, os.RemoveAll(filepath.Join(e.dir, "repos/lima/.pkgvar")))
	got = e.explain("lima/web")
	assert.Equal(t, ExitDifference, got.code)
	assert.Contains(t, got.out, "note: lima/web: the upstream that it was made from cannot be read")
	assert.NotContains(t, got.out, "No value differs")
}

func TestExplainTellsAFunctionsOtherResultFromAnEdit(t *testing.T) {
	e := buildChain(t)
	program := filepath.Join(t.TempDir(), "fn")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\ncat\n"), 0o755))
	for _, site := range []string{"lima", "osaka"} {
		got := e.explain(site+"/web", "Deployment/web", "metadata.namespace", "--fn", "ghcr.io/kptdev/krm-functions-catalog/set-namespace="+program)
		assert.Equal(t, ExitDifference, got.code, got.err)
		assert.Regexp(t, `unknown \(.*a function that gave another result.*\): web-`+site, got.out)
	}
}

func TestExplainEscapesUsersTextAndShowsTheLinesThatChanged(t *testing.T) {
	t.Parallel()
	e := buildChain(t)
	testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/run\x1b.sh": "one\ntwo\n"})
	require.Equal(t, ExitOK, e.run("build").code)
	e.edit("repos/osaka/web/run\x1b.sh", "two", "\x1b[2J")
	assert.Contains(t, e.explain("osaka/web").out, "\nrun\\x1b.sh\n  catalog/web: upstream at main, files DIGEST:\n      one\n      two\n  osaka/web: edit:\n      - two\n      + \\x1b[2J\n")
}

func TestExplainListsWhatThereIsForWrongArguments(t *testing.T) {
	t.Parallel()
	e := buildChain(t)
	for want, args := range map[string][]string{
		"give REPO/PACKAGE": {},
		"there is no package \"../x\"; there are:\n  berlin/web\n  catalog/web\n  lab/web\n": {"../x"},
		"there are:\n  ConfigMap/kptfile.kpt.dev\n  ConfigMap/site\n  Deployment/web\n":      {"lab/web", "Service/web"},
		"the nearest are:\n  spec.replicas\n  spec.selector\n":                               {"lab/web", "Deployment/web", "spec.size"},
		"give either --repos DIR or --cluster":                                               {"lab/web", "--cluster"},
	} {
		got := e.explain(args...)
		assert.Equal(t, ExitError, got.code, args)
		assert.Contains(t, got.err, want)
	}
}

func TestDiffNamesAnImportedVersionOnce(t *testing.T) {
	t.Parallel()
	e := buildChain(t)
	assert.NotContains(t, e.run("diff").out, "imported from", "no package is to take it")
	e.edit("repos/catalog/web/Kptfile", "v1.27.0", "v1.28.0")
	assert.Equal(t, 1, strings.Count(e.run("diff").out, "\ncatalog/web@main is imported from v1.28.0\n"))
	assert.Contains(t, e.run("diff", "-o", "markdown").out, "`catalog/web@main` is imported from `v1.28.0`\n")
}
