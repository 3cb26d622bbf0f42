package fleet

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAForeignPackageNeedsAdoptExisting(t *testing.T) {
	w := newWorkspace(t)
	w.build(variant("old", "catalog/app", "east/app", inNamespace("old")))
	require.NoError(t, os.CopyFS(w.path("west/app"), os.DirFS(w.path("east/app"))))
	assert.Contains(t, w.build(variant("old", "catalog/app", "west/app"))["west/app"].Error, "pkgvar did not build it there", "a copy is a person's")

	w.expect(map[string]Action{"east/app": Updated}, variant("new", "catalog/app", "east/app", inNamespace("new"), "adoptionPolicy: adoptExisting"))
	assert.NotContains(t, w.files()["east/app/Kptfile"], "old", "the former variant's function would override the new one")
	assert.Contains(t, w.files()["east/app/app.yaml"], "namespace: new")
}

func TestAnAdoptedPackageWithNoLockIsOnlyMutated(t *testing.T) {
	w := newWorkspace(t)
	w.write(krm.Files{"east/app/Kptfile": plainKptfile, "east/app/own.yaml": appYAML})
	got := w.expect(map[string]Action{"east/app": Updated}, variant("v", "catalog/app", "east/app", inNamespace("one"), "adoptionPolicy: adoptExisting"))
	assert.Contains(t, got["east/app"].Notes[0], "no upstreamLock")
	assert.Equal(t, []string{"README", "app/Kptfile", "app/own.yaml"}, testfiles.Read(t, w.path("east")).Paths())
}

func TestSuspendedPackagesStayAsTheyAre(t *testing.T) {
	w := newWorkspace(t)
	w.options.Prune = true
	w.build(set("{name: east, packageNames: [a, b]}"), variant("v", "catalog/app", "west/app"))
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	before := w.files()
	w.expect(map[string]Action{"east/a": Suspended, "west/moved": Suspended},
		set("{name: east, packageNames: [a]}", "suspend: true"), variant("v", "catalog/app", "west/moved", "suspend: true"))
	assert.Equal(t, before, w.files())
}

func TestPruneRemovesOnlyWhatItBuiltAndNobodyWants(t *testing.T) {
	w := newWorkspace(t)
	child := variant("child", "east/source", "east/child")
	w.build(set("{name: east}, {name: west}"), variant("orphan", "catalog/app", "east/orphan", "deletionPolicy: orphan"),
		variant("moves", "catalog/app", "east/before"), variant("source", "catalog/app", "east/source"), child)
	require.NoError(t, os.CopyFS(w.path("east/copy"), os.DirFS(w.path("west/app"))))
	input := []string{set("{name: east}"), variant("moves", "catalog/absent", "east/after"), child}
	want := map[string]Action{"east/app": Unchanged, "east/after": Failed, "east/child": Unchanged}
	w.expect(want, input...)

	w.options.Prune = true
	want["west/app"] = Removed
	w.expect(want, input...)
	assert.Equal(t, krm.Files{"README": ""}, testfiles.Read(t, w.path("west")), "its base goes with it")
}

func TestPruneRefusesDoubtfulInput(t *testing.T) {
	w := newWorkspace(t)
	w.options.Prune = true
	w.build(set("{name: east}"))
	before := w.files()
	for input, want := range map[string]string{
		"":                                "no PackageVariant",
		"a: [":                            "<stdin>:",
		set("{name: east}", "target: []"): "nothing was pruned",
		variant("Bad", "catalog/app", "west/app"): "nothing was pruned",
	} {
		_, err := w.try(folder.ReadWrite, input)
		require.ErrorContains(t, err, want)
		assert.Equal(t, before, w.files())
	}
}

func TestPruneSparesTheUpstreamOfAVariantThatDidNotRun(t *testing.T) {
	for action, child := range map[Action]string{
		Suspended: variant("child", "east/source", "east/child", "suspend: true"),
		Failed:    variant("child", "east/source, revision: 1", "east/child"),
	} {
		t.Run(string(action), func(t *testing.T) {
			w := newWorkspace(t)
			w.build(variant("source", "catalog/app", "east/source"), variant("child", "east/source", "east/child"))
			w.options.Prune = true
			w.expect(map[string]Action{"east/child": action}, child)
			assert.Contains(t, w.files(), "east/source/app.yaml")
		})
	}
}
