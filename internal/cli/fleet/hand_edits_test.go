package fleet

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAHandEditIsRenderedAndValidated(t *testing.T) {
	const validator = "validators: [{image: 'starlark:v0.4.3', configMap: {source: \"[fail('too big') for r in ctx.resource_list['items'] if r.get('data', {}).get('size') == 'huge']\"}}]"
	w := newWorkspace(t)
	input := variant("v", "catalog/app", "east/app", strings.TrimSuffix(inNamespace("east"), "}")+", "+validator+"}")
	w.build(input)

	w.write(krm.Files{"east/app/own.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: own\n  namespace: base\n"})
	w.expect(map[string]Action{"east/app": Updated}, input)
	assert.Contains(t, w.files()["east/app/own.yaml"], "namespace: east")

	w.edit("east/app/app.yaml", "size: small", "size: huge")
	got := w.expect(map[string]Action{"east/app": Failed}, input)
	assert.Contains(t, got["east/app"].Error, "too big")
	assert.Contains(t, w.files()["east/app/app.yaml"], "size: huge", "the edit is not lost")
}

func TestWhatAConflictOverwritesCanBeHadBack(t *testing.T) {
	const upstream, local = "\x00upstream", "\x00local and never committed"
	w := newWorkspace(t)
	w.write(krm.Files{"catalog/app/logo.bin": "\x00first"})
	input := variant("v", "catalog/app", "east/app", "upgrade: {onConflict: upstream}")
	w.build(input)
	w.write(krm.Files{"catalog/app/logo.bin": upstream, "east/app/logo.bin": local})

	got := w.build(input)
	assert.Equal(t, upstream, w.files()["east/app/logo.bin"])
	archive := regexp.MustCompile(`as it was is in (\S+)`).FindStringSubmatch(strings.Join(got["east/app"].Notes, "\n"))
	require.NotNil(t, archive, got["east/app"].Notes)
	unpacked, err := exec.Command("tar", "-xOf", w.path(archive[1]), "logo.bin").Output()
	require.NoError(t, err)
	assert.Equal(t, local, string(unpacked))
}

func TestAnOpenConflictIsSettledByThePolicyOrByTakingTheChangeBack(t *testing.T) {
	cases := []struct {
		reason, policy, upstream, want string
	}{
		{reason: "the site wins", policy: "local", upstream: "large", want: "site"},
		{reason: "upstream wins", policy: "upstream", upstream: "large", want: "large"},
		{reason: "upstream goes back", policy: "review", upstream: "small", want: "site"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			w := newWorkspace(t)
			input := variant("v", "catalog/app", "east/app")
			w.build(input)
			w.edit("east/app/app.yaml", "size: small", "size: site")
			w.edit("catalog/app/app.yaml", "size: small", "size: large")
			require.NotEmpty(t, w.build(input)["east/app"].Conflicts)

			w.edit("catalog/app/app.yaml", "size: large", "size: "+c.upstream)
			got := w.build(variant("v", "catalog/app", "east/app", "upgrade: {onConflict: "+c.policy+"}"))
			assert.Empty(t, got["east/app"].Conflicts)
			assert.Contains(t, w.files()["east/app/app.yaml"], "size: "+c.want)
			assert.NotContains(t, w.files()["east/app/Kptfile"], "merge-conflict")
		})
	}
}

func TestADiffNoticesAHandEdit(t *testing.T) {
	w := newWorkspace(t)
	input := variant("v", "catalog/app", "east/app", inNamespace("east"))
	w.build(input)
	w.edit("east/app/app.yaml", "namespace: east", "namespace: elsewhere")

	got, err := w.try(folder.ReadOnly, input)
	require.NoError(t, err)
	assert.Equal(t, Updated, got["east/app"].Action)
	assert.Contains(t, strings.Join(got["east/app"].Conflicts, "\n"), "metadata.namespace", "the render overwrites it, and says so")
}

func TestAnEditThatAChangeOfTheSpecOverwritesIsAConflictAndIsSaved(t *testing.T) {
	withSetters := func(setters string) string {
		return variant("v", "catalog/app", "east/app", "pipeline: {mutators: [{image: 'apply-setters:v0.2.0', configMap: {"+setters+"}}]}")
	}
	w := newWorkspace(t)
	w.edit("catalog/app/app.yaml", "size: small", "size: small # kpt-set: ${size}")
	w.build(withSetters("other: a"))
	w.edit("east/app/app.yaml", ": small", ": mine")
	w.build(withSetters("other: a"))
	assert.Empty(t, w.build(withSetters("other: b"))["east/app"].Notes)

	result := w.build(withSetters("size: large"))["east/app"]
	assert.Contains(t, strings.Join(result.Conflicts, "\n"), "it was mine, and is now large")
	assert.Contains(t, strings.Join(result.Notes, "\n"), "as it was is in")
}

func TestAnEditThatLeavesNoResourceIsRefused(t *testing.T) {
	for _, edit := range [][2]string{{"apiVersion", "apiversion"}, {"kind: ConfigMap\n", ""}, {"small", "{{ small"}, {appYAML[:15], "a: [\n"}} {
		t.Run(edit[1], func(t *testing.T) {
			w, input := newWorkspace(t), variant("v", "catalog/app", "east/app")
			w.build(input)
			w.edit("east/app/app.yaml", edit[0], edit[1])
			assert.Contains(t, w.expect(map[string]Action{"east/app": Failed}, input)["east/app"].Error, "app.yaml")
		})
	}
}

func TestARenameThatTheRenderTurnsIntoATwinIsAConflict(t *testing.T) {
	w, input := newWorkspace(t), variant("v", "catalog/app", "east/app", inNamespace("east"))
	w.edit("catalog/app/app.yaml", "  namespace: base\n", "")
	w.build(input)
	w.edit("east/app/app.yaml", "name: app", "name: taken")
	w.build(input)
	w.write(krm.Files{"catalog/app/new.yaml": strings.Replace(appYAML, "name: app", "name: taken", 1)})
	assert.Len(t, w.build(input)["east/app"].Conflicts, 1)
}

func TestAMovedPackageKeepsItsEdits(t *testing.T) {
	w := newWorkspace(t)
	w.build(variant("v", "catalog/app", "east/app"))
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")

	w.options.Prune = true
	assert.Equal(t, Created, w.build(variant("v", "catalog/app", "west/shop"))["west/shop"].Action)
	assert.Contains(t, w.files()["west/shop/app.yaml"], "version: two\n  size: mine\n")
	assert.NotContains(t, w.files(), "east/app/app.yaml")

	w.options.Prune = false
	w.build(variant("v", "catalog/app", "west/trial"))
	assert.Contains(t, w.files()["west/trial/app.yaml"], "size: small", "the old package stays, and so do its edits")

	w.options.Prune = true
	assert.Contains(t, w.build(variant("v", "catalog/app", "west/third"))["west/third"].Error, "has built west/shop and west/trial")
	assert.Contains(t, w.files()["west/shop/app.yaml"], "size: mine")
}
