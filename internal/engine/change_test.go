package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const mirror = "{image: 'search-replace:v0.2.0', configMap: {by-path: data.image, by-value-regex: '^example.com/(.*)', put-value: 'mirror.net/${1}'}}"

func TestWhatLeavesTheSpecLeavesThePackage(t *testing.T) {
	upstream := with(app("size: small"), "ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team\n  labels: {mesh: 'on', tier: shared}\n")
	upstream["package-context.yaml"], upstream["site.yaml"] = configMap("kptfile.kpt.dev", "name: example", "debug: 'yes'", "tier: small"), point("url: none")
	for _, spec := range []string{
		pipeline(label, prefix),
		"packageContext: {data: {zone: north, tier: large}, removeKeys: [debug]}",
		"namespaceLabels: [{labels: {mesh: '', tier: own}, overwrite: true}]",
		"injectors: [{name: east}]",
		template(configMap("extra", "a: b")),
	} {
		for _, edited := range []bool{false, true} {
			t.Run(spec, func(t *testing.T) {
				inBothShells(t, func(t *testing.T, inFolder bool) {
					s, fresh := newSite(t, inFolder, spec, upstream), newSite(t, inFolder, "", upstream)
					s.sources["east"] = configMap("east", "url: east")
					for _, site := range []*site{s, fresh} {
						if site.build(); edited {
							site.edit("app.yaml", "size: small", "size: mine")
						}
						site.publish()
					}
					step := s.change("")
					assert.Empty(t, append(step.Conflicts, step.Notes...))
					assert.Empty(t, describe(merge.Differences(content(t, fresh.files()), content(t, s.files()))))
				})
			})
		}
	}
}

func TestAFunctionsOutputLeavesWhatASiteAdded(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, "", app("a: b"))
		s.build()
		s.write(with(s.files(), "mine.yaml", configMap("mine", "a: b")))
		s.publish()
		s.change(pipeline(label))
		require.Equal(t, "red", s.value("mine.yaml", "metadata", "labels", "team"))
		s.publish()
		s.change("")
		assert.NotContains(t, s.files()["mine.yaml"], "team")
		assert.False(t, record.HasFiles(s.files()))
	})
}

func TestOurWritesNeverRunAFunctionOnItsOwnOutput(t *testing.T) {
	s := newSite(t, false, pipeline(prefix), app("v: one"), app("v: two"))
	s.build()
	s.write(with(s.files(), "mine.yaml", configMap("mine", "a: b")))
	s.publish()
	mine := s.value("mine.yaml", "metadata", "name")
	require.Equal(t, "acme-acme-mine", mine, "Porch rendered the write and the proposal")
	for _, step := range []*engine.Step{s.change(pipeline(prefix) + "packageContext: {data: {a: b}}"), s.upgrade(2), s.change(pipeline(prefix) + "readinessGates: [{conditionType: Checked}]")} {
		assert.Empty(t, step.Conflicts)
	}
	assert.Equal(t, []string{"acme-app", mine}, []string{s.value("app.yaml", "metadata", "name"), s.value("mine.yaml", "metadata", "name")})
}

func TestAnEditThatAFunctionOverwritesIsAConflict(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, "", app("size: small # kpt-set: ${size}"))
		s.build()
		s.edit("app.yaml", "size: small", "size: mine")
		s.publish()
		assert.Equal(t, []string{"the pipeline overwrites an edit: app.yaml: ConfigMap base/app: data.size: it was mine, and is now large"}, s.change(pipeline(setter)).Conflicts)
		assert.Len(t, s.change(pipeline(setter)+"upgrade: {onConflict: local}").Conflicts, 1, "no policy keeps the value from the function")

		assert.Empty(t, s.change("").Conflicts)
		assert.Equal(t, "mine", s.value("app.yaml", "data", "size"))

		accepted := s.change(pipeline(setter) + "upgrade: {onConflict: upstream}")
		assert.Empty(t, accepted.Conflicts)
		assert.Len(t, accepted.Notes, 1)
		assert.Empty(t, s.edits())
	})
}

func TestAFunctionMayWorkOnAnEdit(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, "", app("image: example.com/web:1"))
		s.build()
		s.edit("app.yaml", "web:1", "web:9")
		s.publish()
		step := s.change(pipeline(mirror))
		assert.Empty(t, step.Conflicts)
		assert.Len(t, step.Notes, 1)
		s.publish()
		assert.Empty(t, s.change(pipeline(strings.Replace(mirror, "mirror.net", "other.net", 1))).Conflicts)
		assert.Equal(t, "other.net/web:9", s.value("app.yaml", "data", "image"))
	})
}

func TestWhatTheSpecSetsIsPutBackAndNamed(t *testing.T) {
	const spec = "packageContext: {data: {zone: north}}\nnamespaceLabels: [{labels: {ring: one}}]\npipeline: {mutators: [{image: 'set-annotations:v0.1.4', configMap: {team: red}}]}"
	for name, edit := range map[string][3]string{
		"zone":      {"package-context.yaml", "zone: north", "zone: south"},
		"ring":      {"ns.yaml", "ring: one", "ring: two"},
		"functions": {krm.KptfileName, "configMap:\n", "configMap:\n      mine: x\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				s := newSite(t, inFolder, spec, with(app("a: b"), "ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team\n"))
				s.build()
				s.publish()
				want := content(t, s.files())
				s.edit(edit[0], edit[1], edit[2])
				step := s.build()
				assert.Empty(t, step.Conflicts)
				require.Len(t, step.Notes, 1)
				assert.Contains(t, step.Notes[0], name)
				assert.Empty(t, describe(merge.Differences(want, content(t, s.files()))))
			})
		})
	}
}

func TestATemplateReadsTheSitesContext(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, "", app("a: b"))
		s.build()
		s.edit("package-context.yaml", "package-path: site", "package-path: site\n  own: first")
		s.publish()
		s.change(template(configMap("extra", "own: '{{ own }}'")))
		s.edit("package-context.yaml", "own: first", "own: second")
		assert.Empty(t, s.build().Conflicts)
		assert.Equal(t, "second", s.value("templated/extra/configmap-extra.yaml", "data", "own"))
	})
}

func TestAnEditedResourceWhoseTemplateLeavesIsAConflict(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		const file = "templated/extra/configmap-extra.yaml"
		s := newSite(t, inFolder, template(configMap("extra", "quota: low")), app("a: b"))
		s.build()
		s.edit(file, "low", "high")
		s.publish()
		assert.Len(t, s.change("").Conflicts, 1)
		assert.NotContains(t, s.files(), file)
		assert.Empty(t, s.change("upgrade: {onConflict: local}").Conflicts)
		assert.Equal(t, "high", s.value(file, "data", "quota"))
	})
}

func TestAPointThatASiteAddedMergesWithItsSource(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, "injectors: [{name: east}]", app("a: b"))
		s.sources["east"] = configMap("east", "url: primary", "owner: red")
		s.build()
		s.write(with(s.files(), "site.yaml", point("url: none")))
		s.build()
		s.edit("site.yaml", "primary", "standby")
		s.publish()
		s.sources["east"] = configMap("east", "url: primary", "owner: blue")
		assert.Empty(t, s.build().Conflicts)
		assert.Equal(t, []string{"standby", "blue"}, []string{s.value("site.yaml", "data", "url"), s.value("site.yaml", "data", "owner")})
	})
}

func TestAChangeWithNoBaseIsHeld(t *testing.T) {
	for reason, lose := range map[string]func(*site){
		"gone": func(s *site) { s.lost = true },
		"does not render": func(s *site) {
			s.versions[0] = with(s.versions[0], "app.yaml", configMap("app", "size: small", "fail: now"))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				check := script("if 'fail' in r['data']: fail('no')")
				s := newSite(t, inFolder, pipeline(check, label), app("size: small"))
				s.build()
				s.edit("app.yaml", "size: small", "size: mine")
				s.publish()
				lose(s)
				conflicts := s.change(pipeline(check)).Conflicts
				require.Len(t, conflicts, 1)
				assert.Contains(t, conflicts[0], "merged as it stands")
				assert.Equal(t, "mine", s.value("app.yaml", "data", "size"))
				s.review()
				assert.Empty(t, s.build().Conflicts)
			})
		})
	}
}

func TestAPackageWithNoLockIsItsOwnSource(t *testing.T) {
	s := newSite(t, true, pipeline(label)+"packageContext: {data: {zone: north}}", app("a: theirs"))
	s.write(app("a: own"))
	assert.Empty(t, s.build().Conflicts)
	assert.Equal(t, "red", s.value("app.yaml", "metadata", "labels", "team"))
	step := s.change("")
	assert.Empty(t, step.Conflicts)
	assert.Equal(t, v1alpha1.ReasonNoUpstreamLock, step.Mismatch)
	assert.Equal(t, "own", s.value("app.yaml", "data", "a"))
	assert.NotContains(t, s.files()["package-context.yaml"], "zone")
}

func TestAMovedPackageKeepsItsEdits(t *testing.T) {
	byName := pipeline("{image: 'set-namespace:v0.4.1', configPath: package-context.yaml}")
	s := newSite(t, false, byName, app("size: small"))
	s.build()
	s.edit("app.yaml", "size: small", "size: mine")
	moved := newSite(t, false, byName+"downstream: {repo: other, package: shop}", app("size: small"))
	request := moved.request()
	request.Moved = &engine.Package{Files: s.files(), Name: "site"}
	result, err := engine.Build(request)
	require.NoError(t, err)
	assert.Empty(t, result.Conflicts)
	assert.Contains(t, result.Files["app.yaml"], "size: mine")
	assert.Contains(t, result.Files["app.yaml"], "namespace: shop")
	assert.Contains(t, result.Files[krm.KptfileName], "name: shop")
}

func TestTheFunctionsOfARegionAreNamed(t *testing.T) {
	namespace := func(name string) string {
		return "{image: 'set-namespace:v0.4.1', configMap: {namespace: " + name + "}}"
	}
	for want, c := range map[string]struct{ region, site string }{
		"PackageVariant.eu..0 runs after this variant's functions, and overwrites what they set: app.yaml": {namespace("eu"), namespace("edge")},
		"PackageVariant.eu..1 changes its own output again: app.yaml":                                      {label + ", " + prefix, ""},
		"": {namespace("eu"), label},
	} {
		t.Run(want, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				region := newSite(t, inFolder, pipeline(c.region), app("a: b"))
				region.variant.Name = "eu"
				region.build()
				notes := newSite(t, inFolder, pipeline(c.site), region.files()).build().Notes
				if want == "" {
					assert.Empty(t, notes)
				} else if assert.Len(t, notes, 1) {
					assert.Contains(t, notes[0], want)
				}
			})
		})
	}
}
