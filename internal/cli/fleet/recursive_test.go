package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	siteYAML  = "apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: west\nspec:\n  zone: north\n"
	sitePoint = "apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: example\n  annotations:\n" +
		"    config.kubernetes.io/local-config: \"true\"\n    kpt.dev/config-injection: required\nspec:\n  zone: unset\n"
	perSite = "apiVersion: config.porch.kpt.dev/v1alpha2\nkind: PackageVariantSet\nmetadata: {name: sites}\nspec:\n" +
		"  upstream: {repo: catalog, package: app}\n  targets: [{objectSelector: {apiVersion: example.com/v1, kind: Site}, template: {injectors: [{nameExpr: target.name}]}}]\n"
)

func newRecursiveWorkspace(t *testing.T) *workspace {
	w := newWorkspace(t)
	w.options.Recursive = true
	return w
}

func TestRecursiveBuildsWhatPackagesHold(t *testing.T) {
	w := newRecursiveWorkspace(t)
	w.options.Prune = true
	w.write(krm.Files{
		"catalog/app/site.yaml": sitePoint,
		"catalog/outer/Kptfile": plainKptfile, "catalog/outer/inner.yaml": variant("inner", "catalog/site", "east/site"),
		"catalog/site/Kptfile": plainKptfile, "catalog/site/site.yaml": siteYAML,
	})
	input := []string{perSite, variant("outer", "catalog/outer", "east/outer"), variant("early", "catalog/app", "east/app", "injectors: [{name: west}]")}
	w.expect(map[string]Action{"east/outer": Created, "east/site": Created, "east/app": Created, "west/app": Created}, input...)
	for _, name := range []string{"east/app/site.yaml", "west/app/site.yaml"} {
		assert.Contains(t, w.files()[name], "zone: north")
	}

	w.edit("catalog/site/site.yaml", "north", "south")
	w.expect(map[string]Action{"east/outer": Unchanged, "east/site": Upgraded, "east/app": Updated, "west/app": Updated}, input...)

	w.write(krm.Files{"catalog/outer/Kptfile": "broken"})
	w.expect(map[string]Action{"east/outer": Failed, "east/site": Unchanged, "east/app": Unchanged, "west/app": Unchanged}, input...)
}

func TestRecursiveLeavesTheVariantsOfBlueprints(t *testing.T) {
	w := newRecursiveWorkspace(t)
	w.write(krm.Files{"catalog/app/inner.yaml": variant("example", "catalog/other", "east/example")})
	w.expect(map[string]Action{"west/app": Created}, registered("west", "main", "/"), variant("v", "catalog/app", "west/app"))
}

func TestRecursiveNamesACycleAndWritesNothing(t *testing.T) {
	renaming := script(`for r in ctx.resource_list["items"]:
  if r["kind"] == "Site":
    r["metadata"]["name"] = [c for c in ctx.resource_list["items"] if c["metadata"]["name"] == "kptfile.kpt.dev"][0]["data"]["name"] + "x"`)
	selfSelecting := strings.Replace(perSite, "injectors: [{nameExpr: target.name}]", "downstream: {repo: east, packageExpr: target.name}, "+renaming, 1)
	for want, c := range map[string]struct {
		files krm.Files
		input []string
	}{
		"variant back is in the package of forth is in the package of v,": {
			krm.Files{
				"catalog/app/pv.yaml":   variant("forth", "catalog/other", "east/other"),
				"catalog/other/Kptfile": plainKptfile, "catalog/other/pv.yaml": variant("back", "catalog/app", "west/app"),
			},
			[]string{variant("v", "catalog/app", "east/app")},
		},
		"limit of 10 rounds": {krm.Files{"catalog/app/site.yaml": siteYAML}, []string{selfSelecting, siteYAML}},
	} {
		t.Run(want, func(t *testing.T) {
			w := newRecursiveWorkspace(t)
			w.write(c.files)
			before := w.files()
			_, err := w.try(folder.ReadWrite, c.input...)
			require.ErrorContains(t, err, want)
			assert.Equal(t, before, w.files())
		})
	}
}

func TestWhatAPackageAskedForIsPrunedOnlyWithIt(t *testing.T) {
	outer := strings.Replace(set("{name: east}"), "package: app", "package: outer", 1)
	emptied := strings.Replace(outer, "repositories: [{name: east}]", "repositorySelector: {matchLabels: {tier: egde}}", 1)
	orphaned := strings.Replace(outer, "]}]\n", "], template: {deletionPolicy: orphan}}]\n", 1)
	for reason, c := range map[string]struct {
		built, then string
		change      func(*workspace)
		removed     []string
	}{
		"the variant of the outer package is gone": {outer, "", nil, []string{"east/outer", "east/site", "west/app"}},
		"the outer package no longer has it":       {outer, outer, func(w *workspace) { w.write(krm.Files{"catalog/outer/inner.yaml": ""}) }, []string{"east/site", "west/app"}},
		"the run is not recursive":                 {outer, outer, func(w *workspace) { w.options.Recursive = false }, nil},
		"the guard holds the outer package":        {outer, emptied, nil, nil},
		"the outer package is orphaned":            {orphaned, "", nil, nil},
		"the outer package cannot be read":         {outer, outer, func(w *workspace) { w.edit("east/outer/Kptfile", "kind: Kptfile", "kind: [") }, nil},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newRecursiveWorkspace(t)
			w.options.Prune, w.options.Strict = true, true
			w.write(krm.Files{
				"catalog/outer/Kptfile": plainKptfile, "catalog/outer/inner.yaml": variant("inner", "catalog/site", "east/site"),
				"catalog/site/Kptfile": plainKptfile, "catalog/site/site.yaml": siteYAML,
			})
			// With this site, the selector never comes up empty.
			otherSite := strings.Replace(siteYAML, "west", "east", 1)
			w.expect(map[string]Action{"east/outer": Created, "east/site": Created, "east/app": Created, "west/app": Created}, perSite, otherSite, c.built)
			if c.change != nil {
				c.change(w)
			}
			var removed []string
			for target, result := range w.build(perSite, otherSite, c.then) {
				if result.Action == Removed {
					removed = append(removed, target)
				}
			}
			assert.ElementsMatch(t, c.removed, removed)
		})
	}
}
