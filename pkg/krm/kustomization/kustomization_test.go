package kustomization_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
)

const (
	name      = "kustomization.yaml"
	resource  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	local     = resource + "  annotations: {config.kubernetes.io/local-config: \"true\"}\n"
	templated = resource + "  annotations: {config.porch.kpt.dev/template: v/extra}\n"
	encrypted = resource + "sops:\n  mac: ENC[AES256_GCM,data:x]\n"
)

func TestDeployable(t *testing.T) {
	for _, c := range []struct {
		reason string
		files  krm.Files
		want   []string
	}{
		{"resources in YAML and JSON", krm.Files{"b/a.yml": resource, "a.yaml": "\uFEFF# c\r\n---\r\n" + resource, "c.json": `{"apiVersion": "v1", "kind": "List"}`}, []string{"a.yaml", "b/a.yml", "c.json"}},
		{"JSON that is no YAML", krm.Files{"a.json": `{"apiVersion": "v1", "kind": "Secret", "kind": "Secret"}`}, []string{"a.json"}},
		{"local config", krm.Files{"a.yaml": local, "both.yaml": local + "---\n" + resource, "no.yaml": strings.Replace(local, "true", "false", 1)}, []string{"both.yaml", "no.yaml"}},
		{"what only tools read, with no annotation", krm.Files{
			"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\n", "fn.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\n",
			"package-context.yaml": strings.Replace(resource, "name: a", "name: kptfile.kpt.dev", 1),
		}, nil},
		{"what is no resource", krm.Files{"values.yaml": "a: b\n", "empty.yaml": "", "t.yaml": "{{ if }}\n" + resource, "a.txt": resource}, nil},
		{"a chart", krm.Files{"chart/Chart.yaml": "apiVersion: v2\n", "chart/templates/a.yaml": resource}, nil},
		{"ignored files, unless encrypted", krm.Files{".krmignore": "*.yaml\n", "a.yaml": resource, "s.yaml": encrypted}, []string{"s.yaml"}},
		{"patches and the files of generators", krm.Files{
			name: "resources: [a.yaml]\npatches: [{path: ./p.yaml}]\nconfigMapGenerator: [{files: [key=g.yaml]}]\n", "a.yaml": resource, "p.yaml": resource, "g.yaml": resource,
		}, []string{"a.yaml"}},
		{"an overlay as a whole, and neither its base nor a component", krm.Files{
			"base/" + name: "resources: [a.yaml]", "base/a.yaml": resource, "overlay/Kustomization": "resources: [../base]", "extra/" + name: "kind: Component",
		}, []string{"overlay"}},
	} {
		assert.Equal(t, c.want, kustomization.Deployable(c.files), c.reason)
	}
}

func TestEntriesComeAndGoWithoutATrace(t *testing.T) {
	const entry = "templated/extra/a.yaml"
	for before, after := range map[string]string{
		"resources:\n- a.yaml\nnamePrefix: x\n":                "resources:\n- a.yaml\n- " + entry + "\nnamePrefix: x\n",
		"\uFEFF# ours\r\nresources:\r\n    - a.yaml # web\r\n": "\uFEFF# ours\r\nresources:\r\n    - a.yaml # web\r\n    - " + entry + "\r\n",
		"resources: [a.yaml]\n":                                "resources: [a.yaml, " + entry + "]\n",
		"bases:\n- ../base\n":                                  "bases:\n- ../base\nresources:\n- " + entry + "\n",
	} {
		files := krm.Files{name: before, "a.yaml": resource, "optional.yaml": resource, entry: templated, "templated/theirs.yaml": resource}
		listed, changes, err := kustomization.Listed(files, files)
		require.NoError(t, err)
		assert.Equal(t, after, listed[name])
		assert.Equal(t, []string{name + ": listed " + entry}, changes)
		assert.Equal(t, files, kustomization.Unlisted(listed))
	}
}

func TestAGeneratedKustomization(t *testing.T) {
	files := krm.Files{"a.yaml": resource, "true.yaml": local, "b: #.yaml": resource}
	generated, _, err := kustomization.Generate(files, "v")
	require.NoError(t, err)
	listed, _, err := kustomization.Listed(generated, generated)
	require.NoError(t, err)
	assert.Equal(t, `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata:
  name: kustomization
  annotations:
    config.kubernetes.io/local-config: "true"
    config.porch.kpt.dev/generated-by: v
resources:
- a.yaml
- "b: #.yaml"
`, listed[name])
	assert.Equal(t, generated, kustomization.Unlisted(listed))

	theirs := listed.Clone()
	theirs[name] += "- ../shared\n- https://example.com/a.yaml\n- example.com/repo/dir\n"
	_, changes, err := kustomization.Listed(theirs, theirs)
	require.NoError(t, err)
	assert.Empty(t, changes, "entries outside the package are the site's")

	withdrawn, _ := kustomization.Withdraw(listed, "v")
	assert.Equal(t, files, withdrawn)
	withdrawn, _ = kustomization.Withdraw(listed, "another")
	assert.Equal(t, listed, withdrawn)
	withdrawn, _ = kustomization.Withdraw(theirs, "v")
	assert.Equal(t, theirs, withdrawn)
}

func TestWhatUpstreamLeftOutStaysOutUntilSomebodyListsIt(t *testing.T) {
	files := krm.Files{
		name: "resources:\n- ./a.yaml\n#patches: [{path: patches/off.yaml}]\n", "a.yaml": resource,
		"patches/off.yaml": resource, "example.yaml": resource, "templated/extra/a.yaml": templated,
	}
	generated, _, err := kustomization.Generate(files, "v")
	require.NoError(t, err)
	generated["made.yaml"] = resource
	_, changes, err := kustomization.Listed(generated, generated)
	require.NoError(t, err)
	assert.Equal(t, []string{name + ": listed made.yaml", name + ": listed templated/extra/a.yaml"}, changes)

	generated[name] = strings.Replace(generated[name], "- ./a.yaml\n", "- ./a.yaml\n- example.yaml\n", 1)
	assert.Contains(t, kustomization.Unlisted(generated)[name], "- example.yaml\n", "the entry is an edit")
}

func TestAFileThatIsNoKustomizationIsRefusedOrLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"resources: [\n":      "kustomization.yaml:",
		"resources: a.yaml\n": "kustomization.yaml:1: resources must be a list",
		"":                    "kustomization.yaml: must hold a kustomization",
		"apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n": "kustomization.yaml: must hold a kustomization",
	} {
		files := krm.Files{name: text, "templated/extra/a.yaml": templated}
		_, _, err := kustomization.Generate(files, "v")
		require.ErrorContains(t, err, want)
		listed, _, err := kustomization.Listed(files, files)
		require.NoError(t, err)
		assert.Equal(t, files, listed)
	}
}
