package docs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/cli"
)

type object = map[string]any

// An example that shows only a spec is completed from one of these.
const (
	plainVariant = `{apiVersion: config.porch.kpt.dev/v1alpha1, kind: PackageVariant, metadata: {name: web},
  spec: {upstream: {repo: catalog, package: web}, downstream: {repo: lima, package: web}}}`
	plainSet = `{apiVersion: config.porch.kpt.dev/v1alpha2, kind: PackageVariantSet, metadata: {name: web},
  spec: {upstream: {repo: catalog, package: web}, targets: [{repositories: [{name: lima}]}]}}`
	sites = `
---
{apiVersion: config.porch.kpt.dev/v1alpha1, kind: Repository, metadata: {name: lima, labels: {tier: edge}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: lima}, data: {site: lima}}
`
)

func parse(t *testing.T, text string) (parsed object) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &parsed), text)
	return parsed
}

// completed returns the variant or set that an example shows, or nil if it shows something else.
func completed(t *testing.T, path, text string) object {
	example := parse(t, text)
	if kind, found := example["kind"].(string); found {
		if strings.HasPrefix(kind, "PackageVariant") {
			return example
		}
		return nil
	}
	spec, _ := example["spec"].(object)
	if spec == nil {
		return nil
	}
	whole := parse(t, plainSet)
	if slices.Contains([]string{"docs/packagevariant.md", "docs/mutations.md", "docs/upgrades.md"}, path) {
		whole = parse(t, plainVariant)
	}
	maps.Copy(whole["spec"].(object), spec)
	return whole
}

func eachYAMLExample(t *testing.T, visit func(path, text string)) {
	for path, page := range manual(t) {
		for _, block := range blocksOf(page) {
			if block.language == "yaml" {
				for text := range strings.SplitSeq(block.text, "\n---\n") {
					visit(path, text)
				}
			}
		}
	}
}

func TestYAMLExamplesAreValid(t *testing.T) {
	eachYAMLExample(t, func(path, text string) {
		validate := func(input string) {
			output, code := pkgvar(t, input+sites, "validate", "-f", "-")
			assert.Equal(t, cli.ExitOK, code, "%s:\n%s\n%s", path, text, output)
		}
		example := parse(t, text)
		switch whole := completed(t, path, text); {
		case whole != nil:
			input, err := yaml.Marshal(whole)
			require.NoError(t, err)
			validate(string(input))
		case example["kind"] == "Repository":
			validate(text + "\n---\n" + plainSet)
		case example["apiVersion"] == types.KustomizationVersion:
			assert.NoError(t, yaml.UnmarshalStrict([]byte(text), &types.Kustomization{}), path)
		case example["kind"] == "ClusterRole":
			assert.NoError(t, yaml.UnmarshalStrict([]byte(text), &rbacv1.ClusterRole{}), path)
		default:
			// Another project's object can only be parsed. The workflow and the guides' additions are run.
			whole := example["kind"] != nil || example["metadata"] != nil || example["jobs"] != nil
			assert.True(t, whole || strings.HasPrefix(text, addTo), "%s: start this example with spec:, so that it is validated:\n%s", path, text)
		}
	})
}

// alike maps a field to another that has the same fields, so that one example serves both.
var alike = map[string]string{
	"template": "spec", "validators": "mutators", "exclude": "selectors",
	"repositorySelector": "selector", "objectSelector": "selector", "waves": "selector",
	"annotationExprs": "labelExprs", "dataExprs": "labelExprs", "configMapExprs": "labelExprs",
}

func fieldName(parent, name string) string {
	if other, found := alike[parent]; found {
		parent = other
	}
	return parent + "." + name
}

func addShown(shown map[string]bool, parent string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addShown(shown, parent, item)
		}
	case object:
		for name, child := range value {
			shown[fieldName(parent, name)] = true
			addShown(shown, name, child)
		}
	}
}

func notShown(shown map[string]bool, parent string, schema apiextensionsv1.JSONSchemaProps) (missing []string) {
	if schema.Items != nil {
		schema = *schema.Items.Schema
	}
	for name, child := range schema.Properties {
		if !shown[fieldName(parent, name)] {
			missing = append(missing, parent+"."+name)
		}
		missing = append(missing, notShown(shown, name, child)...)
	}
	return missing
}

func TestEverySpecFieldHasAnExample(t *testing.T) {
	shown := map[string]bool{}
	eachYAMLExample(t, func(path, text string) {
		if completed(t, path, text) != nil {
			addShown(shown, "spec", parse(t, text)["spec"])
		}
	})
	for _, plural := range []string{"packagevariants", "packagevariantsets"} {
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal([]byte(read(t, "config/crd/bases/config.porch.kpt.dev_"+plural+".yaml")), &crd))
		stored := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
		spec := crd.Spec.Versions[stored].Schema.OpenAPIV3Schema.Properties["spec"]
		require.NotEmpty(t, spec.Properties)
		assert.Empty(t, notShown(shown, "spec", spec), plural)
	}
}
