package manifests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func object(kind, namespace, name, value string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: %s\nmetadata: {name: %s, namespace: %q}\ndata: {key: %s}\n", kind, name, namespace, value)
}

func TestSources(t *testing.T) {
	inputs := mustLoad(t, object("ConfigMap", "", "site", "anywhere")+object("ConfigMap", "team", "site", "own")+
		object("ConfigMap", "team", "private", "p")+object("ConfigMap", "default", "usual", "u")+object("Secret", "", "site", "s")+
		object("ConfigMap", "", "twice", "a")+object("ConfigMap", "", "twice", "b")+object("ConfigMap", "", "site", "anywhere"))
	cases := []struct{ reason, namespace, kind, name, want, wantErr string }{
		{"an object with no namespace is in each", "other", "ConfigMap", "site", "anywhere", ""},
		{"the namespace's own wins", "team", "ConfigMap", "site", "own", ""},
		{"another namespace is not seen", "other", "ConfigMap", "private", "", ""},
		{"a variant with no namespace is in default", "", "ConfigMap", "usual", "u", ""},
		{"a Secret is refused", "", "Secret", "site", "", "never read"},
		{"two different objects are not chosen between", "", "ConfigMap", "twice", "", "at <stdin>:27 and at <stdin>:32"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			found, err := inputs.Sources(c.namespace).Get(v1alpha1.ObjectReference{APIVersion: "v1", Kind: c.kind, Name: c.name})
			if c.wantErr != "" {
				require.ErrorContains(t, err, c.wantErr)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, found.GetDataMap()["key"])
		})
	}
}

func TestExpand(t *testing.T) {
	inputs := mustLoad(t, `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: fleet}
spec:
  upstream: {repo: catalog, package: app, track: latest}
  targets:
  - repositorySelector: {}
    template:
      labelExprs:
      - key: region
        valueExpr: repository.labels["region"]
  - repositories: [{name: listed}]
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata: {name: east, labels: {region: us}}
spec: {type: git, content: Package}
`)
	variants, mistakes := inputs.Expand(Folders([]string{"east", "unlabelled"}))

	require.Len(t, variants, 2)
	assert.Equal(t, "fleet-east-app", variants[0].Name)
	assert.Equal(t, map[string]string{"region": "us"}, variants[0].Spec.Labels, "the Repository object hides the bare folder")
	assert.Equal(t, "latest", variants[1].Spec.Upstream.Track)
	require.Len(t, mistakes, 1, "a bad target spares the rest")
	assert.Regexp(t, `^<stdin>:11: target Repository unlabelled: `, mistakes[0].Error())
}

func TestInjectedConfigMapMustHoldStrings(t *testing.T) {
	const variant = "---\napiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata: {name: v}\n" +
		"spec: {upstream: {repo: a, package: a}, downstream: {repo: b, package: a}, injectors: [{name: east}]}\n"
	_, err := Load([]string{"-"}, strings.NewReader(object("ConfigMap", "", "east", "8080")+object("ConfigMap", "", "unused", "true")+variant))
	assert.EqualError(t, err, `<stdin>:5: data[key]: must be a string: write "8080" with the quotes`)
}
