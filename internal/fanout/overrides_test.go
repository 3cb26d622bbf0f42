package fanout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestOverridesMergeInOrderOntoTheTargetsThatTheyMatch(t *testing.T) {
	const base = `deletionPolicy: orphan, upgrade: {strategy: copy-merge}, labels: {a: base, b: base}, injectors: [{name: all}],
		images: [{name: web, newTag: v1}, {name: db, newTag: v1}], patches: [{target: {}, patch: "a: b"}],
		pipeline: {mutators: [{name: f, image: one}, {image: two}]}, packageContext: {data: {size: small}, removeKeys: [debug]}`
	set := newSet(t, `targets: [{repositories: [{name: east}, {name: west}], template: {`+base+`}}], overrides: [
		{selector: {matchLabels: {size: Large}}, template: {deletionPolicy: delete, upgrade: {onConflict: local}, labels: {b: first}, injectors: [{name: own}],
			images: [{name: web, newTag: v2}], patches: [{target: {}, patch: "c: d"}], pipeline: {mutators: [{name: f, image: three}, {image: four}]},
			packageContext: {data: {debug: "1"}, dataExprs: [{key: size, valueExpr: "repository.labels.size.lowerAscii()"}]}}},
		{repositories: [{name: west}], template: {labels: {b: second}}},
		{repositories: [{name: west, packageNames: [other]}], template: {suspend: true}}]`)
	in := inputs(repos("east", "west size=Large"))
	variants, err := fanout.Variants(set, in)
	require.NoError(t, err)
	require.Len(t, variants, 2)
	for i, want := range []string{base, `deletionPolicy: delete, upgrade: {strategy: copy-merge, onConflict: local}, labels: {a: base, b: second},
		injectors: [{name: own}, {name: all}], images: [{name: web, newTag: v2}, {name: db, newTag: v1}],
		patches: [{target: {}, patch: "a: b"}, {target: {}, patch: "c: d"}],
		pipeline: {mutators: [{name: f, image: three}, {image: two}, {image: four}]}, packageContext: {data: {size: large, debug: "1"}}`} {
		got := variants[i].Spec
		got.Upstream, got.Downstream = nil, nil
		assert.Equal(t, decode[v1alpha1.PackageVariantSpec](t, "{"+want+"}"), got)
	}
	compiled, _ := fanout.Compile(set)
	assert.Equal(t, []string{"spec.overrides[2]"}, compiled.Expand(in).UnmatchedOverrides())
}

func TestAnInvalidOverrideStopsTheSet(t *testing.T) {
	for override, want := range map[string]string{
		"{}": "spec.overrides[0]: Invalid value: give exactly one",
		"{selector: {}, template: {downstream: {repo: a}}}": "spec.overrides[0].template.downstream",
		"{selector: {}, template: {images: [{name: a}]}}":   "spec.overrides[0].template.images[0]",
	} {
		variants, err := fanout.Variants(newSet(t, "targets: [{repositories: [{name: east}]}], overrides: ["+override+"]"), inputs(repos("east")))
		require.ErrorContains(t, err, want)
		assert.Empty(t, variants)
	}
}

func TestExtensionsWorkWithinTheCostLimit(t *testing.T) {
	evaluate := func(expression string) ([]*v1alpha1.PackageVariant, error) {
		return fanout.Variants(newSet(t, `targets: [{repositories: [{name: eu-west}], template: {annotationExprs: [{key: a, valueExpr: "`+expression+`"}]}}]`), inputs(repos("eu-west")))
	}
	for expression, want := range map[string]string{
		"target.repo.split('-').reverse().join('.')":      "west.eu",
		"target.repo.replace('-', '_')":                   "eu_west",
		"regex.replace(target.repo, '^[a-z]+', 'us')":     "us-west",
		"'%s/%d'.format([target.repo, 2])":                "eu-west/2",
		"[['a'], ['a', 'b']].flatten().distinct().join()": "ab",
	} {
		variants, err := evaluate(expression)
		require.NoError(t, err, expression)
		assert.Equal(t, want, variants[0].Spec.Annotations["a"])
	}
	long := "'" + strings.Repeat("a", 3000) + "'"
	for expression, want := range map[string]string{
		long + ".replace('', " + long + ")":                                                    "cost limit exceeded in replace",
		"['a']" + strings.Repeat(".map(x, '%s%s'.format([x, x]))", 19) + "[0]":                 "cost limit exceeded",
		"'%s'.format([[dyn(" + long + ")]" + strings.Repeat(".map(x, dyn([x, x]))", 14) + "])": "cost limit exceeded in format",
	} {
		_, err := evaluate(expression)
		require.ErrorContains(t, err, want)
	}
}
