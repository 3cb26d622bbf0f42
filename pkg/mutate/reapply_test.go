package mutate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func TestApplyToParsedAgreesWithApply(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n"
	plain := pkg(
		"plain.yaml", configMap("plain", "k", "v"),
		"package-context.yaml", configMap("not-the-context"),
		"namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team\n",
		"point.yaml", head+"  name: point\n  annotations:\n    kpt.dev/config-injection: required\n",
		"escaped.yaml", head+"  name: escaped\n  annotations:\n    \"kpt.dev/config\\x2dinjection\": optional\n",
	)
	const tenant = `{namespaceLabels: [{labels: {a: b}}], resources: [{name: r, template: '{apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}'}]}`
	sources := objects{configMap("east", "url", "east")}
	templated := apply(t, plain, variant(t, tenant)).Files

	for reason, spec := range map[string]string{
		"pruning finds what an earlier spec added":  `{}`,
		"every point is filled":                     `{injectors: [{name: east}]}`,
		"a new context takes no hidden file's name": `{packageContext: {data: {zone: a}}}`,
		"a configPath may name a hidden file":       `{pipeline: {mutators: [{image: example.com/fn, configPath: plain.yaml}]}}`,
		"labels reach every Namespace":              tenant,
	} {
		t.Run(reason, func(t *testing.T) {
			for _, files := range []map[string]string{plain, templated} {
				want, err := mutate.Apply(files, variant(t, spec), sources)
				require.NoError(t, err)
				got, err := mutate.ApplyToParsed(files, variant(t, spec), sources)
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
		})
	}
}

func TestSurvivedRender(t *testing.T) {
	applied := pkg("plain.yaml", configMap("plain", "k", "v"), "context.yaml", configMap("kptfile.kpt.dev", "zone", "ours"))
	pv := variant(t, `{packageContext: {data: {zone: ours}}}`)
	assert.True(t, mutate.SurvivedRender(applied, edited(t, applied, "plain.yaml", "plain", "renamed"), pv))
	assert.False(t, mutate.SurvivedRender(applied, edited(t, applied, "context.yaml", "ours", "theirs"), pv))
	assert.False(t, mutate.SurvivedRender(applied, applied, variant(t, `{namespaceLabels: [{labels: {a: b}}]}`)))
}
