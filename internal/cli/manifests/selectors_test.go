package manifests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const setHead = "apiVersion: config.porch.kpt.dev/v1alpha2\nkind: PackageVariantSet\nmetadata: {name: all}\nspec:\n  upstream: {repo: cat, package: app, revision: 1}\n"

func TestASelectorsLabelNeedsAValue(t *testing.T) {
	for field, text := range map[string]string{
		"repositorySelector.matchLabels": setHead + "  targets: [{repositorySelector: {matchLabels: {env: null}}}]\n",
		"objectSelector.matchLabels":     setHead + "  targets: [{objectSelector: {apiVersion: v1, kind: Site, matchLabels: {env: null}}}]\n",
		"waves[0].matchLabels":           setHead + "  targets: [{repositories: [{name: a}]}]\n  rollout: {waves: [{matchLabels: {env: null}}]}\n",
		"selectors[0].labels":            variantYAML + "  pipeline: {mutators: [{image: a, selectors: [{labels: {env: null}}]}]}\n",
	} {
		_, err := load(text)
		require.ErrorContains(t, err, field+"[env]: has no value")
	}
}

func TestASlipInASelectedObjectIsAMistake(t *testing.T) {
	const set = setHead + "  targets: [{objectSelector: {apiVersion: example.com/v1, kind: Site, matchLabels: {tier: edge}}}]\n"
	for metadata, want := range map[string]string{
		"lables: {tier: edge}": `metadata.lables: unknown field; did you mean "labels"?`,
		"labels: [tier]":       "metadata.labels: must be a map",
	} {
		_, mistakes := mustLoad(t, set+"---\napiVersion: example.com/v1\nkind: Site\nmetadata: {name: rome, "+metadata+"}\n").Expand(Folders(nil))
		assert.Contains(t, mistakes.Error(), want)
	}
}
