package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	siteVariant = `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: site
spec:
  upstream: {repo: blueprints, package: app}
  downstream: {repo: edge, package: app}
  injectors:
  - name: site-values
`
	sitePipeline = "  pipeline:\n    mutators:\n    - image: set-namespace:v0.4.1\n      configMap: {namespace: edge}\n"
	siteValues   = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site-values\ndata:\n  zone: north\n"
	siteKptfile  = "# kept\napiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"
	sitePoint    = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: values\n  annotations:\n    kpt.dev/config-injection: required\ndata:\n  zone: none\n"
)

// enterSite makes a temporary folder, with a variant and the package "app", the working one.
func enterSite(t *testing.T, changes krm.Files) {
	t.Helper()
	t.Chdir(testfiles.Dir(t, krm.Files{
		"variant.yaml": siteVariant + sitePipeline, "values.yaml": siteValues,
		"app/Kptfile": siteKptfile, "app/point.yaml": sitePoint, "app/logo.png": "\x89PNG\x00",
	}))
	testfiles.Write(t, ".", changes)
}

func TestMutateChangesAPackageOnce(t *testing.T) {
	enterSite(t, nil)
	args := []string{"mutate", "-f", "variant.yaml", "values.yaml", "app"}

	first := run(t, "", args...)
	require.Equal(t, ExitOK, first.code, first.err)
	assert.Regexp(t, `^app: \d+ changes made\n  \S`, first.out)
	files := testfiles.Read(t, "app")
	assert.True(t, strings.HasPrefix(files["Kptfile"], siteKptfile))
	assert.Contains(t, files["Kptfile"], "PackageVariant.site..0")
	assert.NotContains(t, files["Kptfile"], "config.porch.kpt.dev/variant", "no marker or pending gate")
	assert.Contains(t, files["point.yaml"], "zone: north")
	assert.NotContains(t, files["point.yaml"], "namespace: edge", "the pipeline is not run")

	assert.Equal(t, result{out: "app: no changes\n"}, run(t, "", args...))
	assert.Equal(t, result{out: "app: no changes\n"}, run(t, "", append(args, "--check")...))
	assert.Equal(t, files, testfiles.Read(t, "app"))
}

func TestMutateCheckWritesNothing(t *testing.T) {
	enterSite(t, nil)
	before := testfiles.Read(t, ".")

	got := run(t, siteValues, "mutate", "-f", "variant.yaml", "-f", "-", "app", "--check", "--diff")

	assert.Equal(t, ExitDifference, got.code)
	assert.Contains(t, got.out, "changes needed")
	assert.Contains(t, got.out, "+++ b/point.yaml\n")
	assert.Contains(t, got.out, "-  zone: none\n+  zone: north\n")
	assert.Equal(t, before, testfiles.Read(t, "."))
}

func TestMutateAcceptsThePatchesThatABuildHasApplied(t *testing.T) {
	deleting := func(name string) string {
		return strings.Replace(siteVariant, "  injectors:\n  - name: site-values\n", "  patches:\n  - {target: {name: "+name+"}, patch: '$patch: delete'}\n", 1)
	}
	t.Chdir(testfiles.Dir(t, krm.Files{
		"variant.yaml": deleting("site-values"), "mistyped.yaml": deleting("site-value"),
		"repos/blueprints/app/Kptfile": siteKptfile, "repos/blueprints/app/values.yaml": siteValues, "repos/edge/README": "",
	}))
	built := run(t, "", "build", "-f", "variant.yaml", "--repos", "repos")
	require.Equal(t, ExitOK, built.code, built.err)

	assert.Equal(t, result{out: "repos/edge/app: no changes\n"}, run(t, "", "mutate", "-f", "variant.yaml", "repos/edge/app", "--check"))
	assert.Contains(t, run(t, "", "mutate", "-f", "mistyped.yaml", "repos/edge/app", "--check").err, "no resource matches")
}

func TestMutateChoosesAVariantByName(t *testing.T) {
	enterSite(t, krm.Files{"other.yaml": strings.Replace(siteVariant, "name: site\n", "name: other\n", 1) + sitePipeline})

	got := run(t, "", "mutate", "-f", "variant.yaml", "-f", "other.yaml", "--variant", "other", "app")

	require.Equal(t, ExitOK, got.code, got.err)
	assert.Contains(t, testfiles.Read(t, "app")["Kptfile"], "PackageVariant.other..0")
}

func TestMutateErrorsLeaveThePackageAlone(t *testing.T) {
	const usual = "-f variant.yaml app"
	cases := []struct {
		reason, args string
		files        krm.Files
		want         string
	}{
		{"a misspelt field", usual, krm.Files{"variant.yaml": siteVariant + "  pipelin: {}\n"}, "variant.yaml:10: spec.pipelin"},
		{"bad YAML in the variant", usual, krm.Files{"variant.yaml": "a: 1\nb: c: d\n"}, "variant.yaml:2"},
		{"bad YAML in the package", usual, krm.Files{"app/z.yaml": "apiVersion: v1\nkind: a: b\n"}, "app: z.yaml:2"},
		{"a file past the limit", usual, krm.Files{"app/big": strings.Repeat("x", krm.MaxFileBytes+1)}, "16 MiB"},
		{"a folder that is not a package", "-f variant.yaml .", nil, "no Kptfile"},
		{"a folder that is not there", "-f variant.yaml gone", nil, "gone"},
		{"no folder", "-f variant.yaml", nil, "give the package's folder"},
		{"no variant", "-f values.yaml app", nil, "values.yaml: no PackageVariant"},
		{"a variant that is not there", usual + " --variant sight", nil, "default/site (variant.yaml:1)"},
		{"two variants", "-f b.yaml " + usual, krm.Files{"b.yaml": strings.Replace(siteVariant, "name: site\n", "name: b\n", 1)}, "choose one with --variant"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			enterSite(t, c.files)
			before := testfiles.Read(t, ".")

			got := run(t, "", strings.Fields("mutate "+c.args)...)

			assert.Equal(t, ExitError, got.code)
			assert.Contains(t, got.err, c.want)
			assert.Equal(t, before, testfiles.Read(t, "."))
		})
	}
}

// silentInput never answers, and cancels the run once it is asked.
type silentInput struct {
	cancel  context.CancelFunc
	testEnd <-chan struct{}
}

func (s silentInput) Read([]byte) (int, error) {
	s.cancel()
	<-s.testEnd
	return 0, io.EOF
}

func TestInterruptEndsAWaitForStandardInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stderr strings.Builder

	code := Run(ctx, []string{"mutate", "-f", "-", "app"}, Streams{In: silentInput{cancel, t.Context().Done()}, Out: io.Discard, Err: &stderr})

	assert.Equal(t, ExitError, code)
	assert.Equal(t, "error: interrupted\n", stderr.String())
}
