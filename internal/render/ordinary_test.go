package render_test

import (
	"fmt"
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

	files["a.json"] = strings.Replace(jsonResource, `"ConfigMap",`, `"ConfigMap", "data": {},`, 1)
	assert.ErrorContains(t, renderError(t, render.Options{}, files), `a.json:3: duplicate key "data"`)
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

func TestBuiltInsCannotMultiplyAPackage(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n"
	large := strings.Repeat("a", 1<<20)
	fields, resources, doubling := fmt.Sprintf(head, "fields"), "", ""
	for i := range 40 {
		fields += fmt.Sprintf("  k%d: x # kpt-set: ${v}\n", i)
		resources += "---\n" + fmt.Sprintf(head, fmt.Sprint("r", i))
		doubling += fmt.Sprintf("- source: {name: fields, fieldPath: data}\n  targets: [{select: {name: fields}, fieldPaths: [data.copy%d], options: {create: true}}]\n", i)
	}
	for _, mutator := range []string{
		`{image: "apply-setters:v0.2.0", configMap: {v: ` + large + `}}`,
		`{image: "set-annotations:v0.1.4", configMap: {v: ` + large + `}}`,
		`{image: "search-replace:v0.2.0", configMap: {by-value: x, put-value: ` + large + `}}`,
		`{image: "apply-replacements:v0.1.5", configPath: doubling.yaml}`,
	} {
		files := krm.Files{
			"Kptfile":       "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: app}\npipeline: {mutators: [" + mutator + "]}\n",
			"fields.yaml":   fields,
			"many.yaml":     resources,
			"doubling.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: doubling}\nreplacements:\n" + doubling,
		}
		require.ErrorContains(t, renderError(t, render.Options{}, files), "what is added is over the limit", mutator[:30])
	}
}
