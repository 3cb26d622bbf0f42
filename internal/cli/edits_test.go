package cli

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestEditsShowsASharedEditOnce(t *testing.T) {
	e := buildExample(t)
	assert.Equal(t, result{ExitOK, "3 packages: 3 clean\n", ""}, e.run("edits"))

	e.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	e.edit("repos/osaka/web/deployment.yaml", "replicas: 2", "replicas: 5")
	testfiles.Write(t, e.dir, krm.Files{"repos/lima/web/NOTES.txt": "by hand\n"})
	before := testfiles.Read(t, e.dir)
	got := e.run("edits")
	assert.Equal(t, result{ExitDifference, "deployment.yaml: Deployment web/web: spec.replicas: changed in 2 packages: lima/web, osaka/web\n  - 2\n  + 5\n" +
		"NOTES.txt: added in 1 package: lima/web\n  + by hand\n3 packages: 2 edited, 1 clean\n", ""}, got)
	assert.Equal(t, before, testfiles.Read(t, e.dir), "it only reads")

	require.Equal(t, ExitOK, e.run("build").code)
	assert.Equal(t, got, e.run("edits"), "a build changes no edit")

	var report editsReport
	require.NoError(t, json.Unmarshal([]byte(e.run("edits", "-o", "json").out), &report))
	assert.Equal(t, &sharedEdit{
		Edit:    engine.Edit{Kind: engine.Changed, File: "deployment.yaml", Resource: "Deployment web/web", Field: "spec.replicas", Clean: "2", Local: "5"},
		Targets: []string{"lima/web", "osaka/web"},
	}, report.Edits[0])
	assert.Contains(t, e.run("edits", "-o", "markdown").out, "```diff\n- 2\n+ 5\n```")
}

func TestEditsHidesASecretsValues(t *testing.T) {
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  token: upstream-token\n"})
	require.Equal(t, ExitOK, e.run("build").code)
	e.edit("repos/lima/web/secret.yaml", "upstream-token", "site-token")
	testfiles.Write(t, e.dir, krm.Files{"repos/osaka/web/own.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: own\nstringData:\n  token: own-token\n"})

	for _, format := range []string{"text", "json", "markdown", "patches"} {
		got := e.run("edits", "-o", format)
		assert.Equal(t, ExitDifference, got.code, got.err)
		assert.Contains(t, got.out+got.err, "stringData.token")
		assert.NotContains(t, got.out+got.err, "-token")
	}
}

func TestEditsShowsThatAHiddenLineChanged(t *testing.T) {
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{
		"repos/catalog/web/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  token: upstream-token\n",
		"repos/catalog/web/app.conf":    "user=me\ntoken=upstream-token\n",
	})
	require.Equal(t, ExitOK, e.run("build").code)
	e.edit("repos/lima/web/secret.yaml", "upstream-token", "site-token")
	e.edit("repos/lima/web/app.conf", "upstream-token", "site-token")
	assert.Contains(t, e.run("edits").out, "app.conf: changed in 1 package: lima/web\n  - (hidden)\n  + (hidden)\n")
}

func TestEditsFailsAPackageThatDoesNotParse(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  token: "
	for _, c := range []struct{ reason, file, text string }{
		{"a resource", "deployment.yaml", "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: [\n"},
		{"a resource that has lost its kind", "deployment.yaml", "spec:\n  replicas: [\n"},
		{"a key that is there twice", "own.yaml", secret + "hunter2\n  token: hunter3\n"},
		{"a Secret with an open quote", "own.yaml", secret + "'hunter2\n"},
		{"a password that reads as an alias", "own.yaml", secret + "*hunter2\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			e := buildExample(t)
			testfiles.Write(t, e.dir, krm.Files{"repos/lima/web/" + c.file: c.text})
			for format, summary := range map[string]string{"text": "2 clean, 1 failed", "json": `"state": "failed"`, "markdown": "**failed** `lima/web`"} {
				got := e.run("edits", "-o", format)
				assert.Equal(t, ExitError, got.code)
				assert.Regexp(t, `^failed    lima/web .*\n  `+c.file+`:\d+: `, got.err)
				assert.Contains(t, got.out, summary)
				assert.NotContains(t, got.out+got.err, "hunter")
			}
		})
	}
}

func TestNoOutputShowsTheSetterOfASecret(t *testing.T) {
	const setter = "pipeline:\n  mutators:\n  - image: gcr.io/kpt-fn/apply-setters:v0.2.0\n    configMap: {pw: first-pass}\n"
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{
		"repos/catalog/web/Kptfile":     "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n" + setter,
		"repos/catalog/web/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  url: x # kpt-set: db://me:${pw}@host\n",
	})
	hides := func(want string, args ...string) {
		t.Helper()
		got := e.run(args...)
		assert.Contains(t, got.out+got.err, want, args)
		assert.NotRegexp(t, "(first|site|next)-pass", got.out+got.err, args)
	}
	hides("pw: (hidden, changed)", "diff")
	require.Equal(t, ExitOK, e.run("build").code)
	e.edit("repos/lima/web/Kptfile", "first-pass", "site-pass")
	hides("configMap.pw", "edits")
	hides("url: (hidden, changed)", "diff")
	require.Equal(t, ExitOK, e.run("build").code)
	e.edit("repos/catalog/web/Kptfile", "first-pass", "next-pass")
	for _, args := range [][]string{{"diff"}, {"diff", "-o", "json"}, {"diff", "-o", "markdown"}, {"build"}} {
		hides("upstream has (hidden), local had (hidden)", args...)
	}
	assert.NotContains(t, testfiles.Read(t, e.dir)["repos/lima/web/Kptfile"], "site-pass", "the conflict's record is shown by later diffs")
}

func TestEditsPrintsPatchesByWhoSharesThem(t *testing.T) {
	e := buildExample(t)
	assert.Equal(t, result{ExitOK, "", "3 packages: 3 clean\n"}, e.run("edits", "-o", "patches"))

	e.edit("repos/lima/web/deployment.yaml", "nginx:1.27.0", "nginx:1.27.1")
	e.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	e.edit("repos/osaka/web/deployment.yaml", "replicas: 2", "replicas: 5")
	testfiles.Write(t, e.dir, krm.Files{"repos/lima/web/NOTES.txt": "by hand\n"})
	before := testfiles.Read(t, e.dir)
	const head = "patches:\n- patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata:\n      name: web\n      namespace: web\n    spec:\n"
	assert.Equal(t, result{
		ExitDifference,
		"# For lima/web, osaka/web\n" + head + "      replicas: 5\n---\n" +
			"# For lima/web\n" + head + "      template:\n        spec:\n          containers:\n          - name: nginx\n            image: nginx:1.27.1\n",
		"stays an edit in 1 package: lima/web\n  NOTES.txt: a patch changes only resources\n3 packages: 2 edited, 1 clean\n",
	}, e.run("edits", "-o", "patches"))
	assert.Equal(t, before, testfiles.Read(t, e.dir), "it only reads")
}
