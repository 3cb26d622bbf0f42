package fleet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func newStrictWorkspace(t *testing.T) *workspace {
	w := newWorkspace(t)
	w.options.Strict, w.options.Prune = true, true
	return w
}

func TestStrictHoldsAConflictUntilAPersonSettlesIt(t *testing.T) {
	w := newStrictWorkspace(t)
	input := []string{set("{name: east}, {name: west}"), variant("after", "east/app", "west/after")}
	w.build(input...)
	w.edit("east/app/app.yaml", "version: one", "version: site")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	before := testfiles.Read(t, w.path("east"))
	got := w.expect(map[string]Action{"east/app": Held, "west/app": Upgraded, "west/after": Upgraded}, input...)
	assert.Contains(t, got["east/app"].Conflicts[0], "data.version")
	assert.Equal(t, before, testfiles.Read(t, w.path("east")))
	assert.Contains(t, w.files()["west/after/app.yaml"], "version: site", "it derives from the held package as that stands")

	w.options.Strict = false
	w.build(input[0])
	w.options.Strict = true
	assert.Equal(t, Held, w.build(input[0])["east/app"].Action, "the conflict is written, and still open")
	w.edit("east/app/app.yaml", "version: two", "version: site")
	assert.Equal(t, Updated, w.build(input[0])["east/app"].Action)
}

func TestStrictBuildsAConflictThatTheSpecDecides(t *testing.T) {
	w := newStrictWorkspace(t)
	input := variant("v", "catalog/app", "east/app", "upgrade: {onConflict: local}")
	w.build(input)
	w.edit("east/app/app.yaml", "version: one", "version: site")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.expect(upgraded, input)
}

func TestStrictHoldsAnUnmetGateAndWhatDerivesFromIt(t *testing.T) {
	w := newStrictWorkspace(t)
	w.build(set("{name: east, packageNames: [former]}"))
	w.write(krm.Files{"catalog/app/site.yaml": sitePoint})
	injecting := strings.Replace(set("{name: east}"), "]}]\n", "], template: {injectors: [{name: west}]}}]\n", 1)
	input := []string{injecting, variant("after", "east/app", "west/app", "injectors: [{name: west}]")}
	before := w.files()
	got := w.expect(map[string]Action{"east/app": Held, "west/app": Held}, input...)
	assert.Equal(t, []string{"readiness gate not met: config.injection.Site.example"}, got["east/app"].Notes)
	assert.Equal(t, []string{"its upstream east/app is held"}, got["west/app"].Notes)
	assert.Equal(t, before, w.files(), "the package that it replaces stays too")

	w.expect(map[string]Action{"east/app": Created, "west/app": Created, "east/former": Removed}, append(input, siteYAML)...)
}

func TestStrictFindsASourceInABuiltPackage(t *testing.T) {
	w := newStrictWorkspace(t)
	w.options.Recursive = true
	w.write(krm.Files{"catalog/app/site.yaml": sitePoint, "catalog/site/Kptfile": plainKptfile, "catalog/site/site.yaml": siteYAML})
	w.expect(map[string]Action{"east/app": Created, "east/site": Created},
		variant("app", "catalog/app", "east/app", "injectors: [{name: west}]"), variant("site", "catalog/site", "east/site"))
}

func TestStrictGivesTheGuardItsDefault(t *testing.T) {
	for reason, c := range map[string]struct {
		input string
		want  Action
	}{
		"five may go":             {set("{name: east, packageNames: [a, b]}"), Removed},
		"six may not":             {set("{name: east, packageNames: [a]}"), Held},
		"unless the set says so":  {set("{name: east, packageNames: [a]}", "maxDeletions: 6"), Removed},
		"it may also allow fewer": {set("{name: east, packageNames: [a, b, c, d, e, f]}", "maxDeletions: 0"), Held},
		"a set that is gone":      {variant("v", "catalog/app", "west/app"), Held},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newStrictWorkspace(t)
			w.build(set("{name: east, packageNames: [a, b, c, d, e, f, g]}"))
			got := w.build(c.input)["east/g"]
			require.Equal(t, c.want, got.Action)
			if c.want == Held {
				w.options.ConfirmedDeletions = regexp.MustCompile(`--confirm-deletions=(\w+)`).FindStringSubmatch(got.Notes[0])[1:]
				assert.Equal(t, Removed, w.build(c.input)["east/g"].Action)
			}
		})
	}
}

func TestStrictHoldsAPatchThatThePipelineOverwrites(t *testing.T) {
	w := newStrictWorkspace(t)
	patched := func(field string) string {
		return variant("v", "catalog/app", "east/app", "pipeline: {mutators: [{image: 'set-labels:v0.2.0', configMap: {ring: one}}]}",
			`patches: [{target: {kind: ConfigMap}, patch: "metadata: {labels: {`+field+`: two} }"}]`)
	}
	before := w.files()
	got := w.expect(map[string]Action{"east/app": Held}, patched("ring"))
	assert.Regexp(t, `^the pipeline overwrites what a patch or image sets: app.yaml: .* metadata.labels.ring$`, got["east/app"].Notes[0])
	assert.Equal(t, before, w.files())

	w.options.Strict = false
	assert.Equal(t, got["east/app"].Notes, w.expect(map[string]Action{"east/app": Created}, patched("ring"))["east/app"].Notes)
	w.options.Strict = true
	w.expect(map[string]Action{"east/app": Held}, patched("ring"))
	w.expect(map[string]Action{"east/app": Updated}, patched("tier"))
}
