package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	roleList = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleList
items:
# The reader.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: reader, namespace: old}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: writer
    namespace: old # here
`
	jsonResource = `{
  "apiVersion": "v1", "kind": "ConfigMap",
  "data": {"a": "\ud83d\udc4b a\/b \\/"}, "metadata": {"name": "a", "namespace": "old"}
}
`
	encryptedSecret = `apiVersion: v1
kind: Secret
metadata:
    name: db
    namespace: old
stringData:
    password: ENC[AES256_GCM,data:cA==,type:str]
sops:
    mac: ENC[AES256_GCM,data:bQ==,type:str]
`
)

func TestOrdinaryFilesGoThroughThePipeline(t *testing.T) {
	const job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: run-\n  namespace: old\n"
	for _, files := range []krm.Files{withMutator(setNamespace), withScript("for r in ctx.resource_list['items']:\n  if 'namespace' in r['metadata']:\n    r['metadata']['namespace'] = 'new'")} {
		given := krm.Files{
			"roles.yaml":  roleList,
			"mixed.yaml":  strings.Replace(configMap, "settings", "first", 1) + "---\napiVersion: v1\nkind: List\nitems: []\n---\n" + job,
			"jobs.yaml":   job + "---\n" + job,
			"escape.json": jsonResource,
		}
		for name, text := range given {
			files[name] = text
		}
		files["Kptfile"] += "upstream: {preserveExplicitNull: true}\nnovelty: 1\n"
		rendered := mustRender(t, render.Options{}, files)
		for name, text := range given {
			assert.Equal(t, strings.ReplaceAll(text, "old", "new"), rendered[name])
		}
		assert.Equal(t, files["Kptfile"], rendered["Kptfile"])
	}
}

func TestOrdinaryJSONMeansWhatItSays(t *testing.T) {
	files := withScript(onKind("ConfigMap", `r["data"]["a"] = r["data"].get("a") == "👋 a/b \\/"`))
	files["a.json"] = jsonResource
	assert.Contains(t, mustRender(t, render.Options{}, files)["a.json"], `{"a": true}`)

	files["a.json"] = strings.Replace(jsonResource, `"ConfigMap",`, `"ConfigMap"`, 1)
	assert.ErrorContains(t, renderError(t, render.Options{}, files), "a.json:3: invalid character")
}

func TestOrdinaryListLosesAnItem(t *testing.T) {
	files := withScript(`ctx.resource_list["items"] = [r for r in ctx.resource_list["items"] if r["metadata"]["name"] != "writer"]`)
	files["roles.yaml"] = roleList
	assert.Equal(t, roleList[:strings.LastIndex(roleList, "- apiVersion")], mustRender(t, render.Options{}, files)["roles.yaml"])
}

func TestEncryptedFilesKeepTheirBytes(t *testing.T) {
	files := withScript(onKind("ConfigMap", `r["metadata"]["namespace"] = "new"`))
	files["db.yaml"] = encryptedSecret
	rendered := mustRender(t, render.Options{}, files)
	assert.Equal(t, encryptedSecret, rendered["db.yaml"])
	assert.Equal(t, movedConfigMap, rendered["cm.yaml"])

	files["Kptfile"] = kptfile(setNamespace)
	require.ErrorContains(t, renderError(t, render.Options{}, files), "function set-namespace:v0.4.1: would change db.yaml")

	files["db.yaml"] = strings.Replace(encryptedSecret, "Secret", "ENC[AES256_GCM,data:aw==,type:str]", 1)
	assert.Equal(t, files["db.yaml"], mustRender(t, render.Options{}, files)["db.yaml"])

	resources, err := krm.Resources(krm.Files{"db.yaml": encryptedSecret})
	require.NoError(t, err)
	assert.Empty(t, resources)
}

func TestEndlessValuesFailTheScript(t *testing.T) {
	for source, want := range map[string]string{
		"load('encoding/yaml.star', 'yaml')\nd = {}\nd['d'] = d\nyaml.dumps(d)":   "dumps: the value holds itself",
		"load('encoding/csv.star', 'csv')\nl = []\nl.append(l)\ncsv.write_all(l)": "write_all: the value holds itself",
		"ctx.resource_list['x'] = ['a' * (8 << 20)] * 400":                        "more than 64 MiB of text",
		"x = [0] * (1 << 29)":                   "more than 256 MiB",
		"x = 1 << 29\nwhile True:\n  x *= (0,)": "more than 256 MiB",
	} {
		require.ErrorContains(t, renderError(t, render.Options{}, withScript(source)), want)
	}
	files := withScript("load('encoding/yaml.star', 'yaml')\nn = 2\nn *= 1.5 * 2\n" + onKind("ConfigMap", `r["data"]["level"] = 2 * "a" + "b" * int(n) + yaml.dumps(2 * 3).strip()`))
	assert.Contains(t, mustRender(t, render.Options{}, files)["cm.yaml"], "level: aabbbbbb6\n")
}
