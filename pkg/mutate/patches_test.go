package mutate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const patchedWeb = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
spec:
  replicas: 2 # enough
  paused: no
  template:
    spec:
      volumes:
        - name: keys
          secret: {defaultMode: 0644}
      containers:
        # The shop
        - name: web
          image: "example.com:5000/shop/web:1.0"
          workingDir: /srv
`

func TestAPatchOrImageChangesOnlyItsOwnBytes(t *testing.T) {
	const head = "apiVersion: apps/v1, kind: Deployment, metadata: {name: web}"
	for name, c := range map[string]struct{ spec, from, to string }{
		"merge":      {`patches: [{patch: "{` + head + `, spec: {replicas: '{{ n | int }}' }}"}]`, "replicas: 2", "replicas: 5"},
		"operation":  {`patches: [{target: {name: "w.*"}, patch: "[{op: replace, path: /spec/replicas, value: 3000000}]"}]`, "replicas: 2", "replicas: 3000000"},
		"by label":   {`patches: [{target: {labelSelector: tier=front}, patch: "spec: {paused: null}"}]`, "  paused: no\n", ""},
		"text":       {`patches: [{target: {kind: Deployment}, patch: "spec: {template: {spec: {containers: [{name: web, workingDir: '{{ n }}' }] } } }"}]`, "/srv", `"5"`},
		"configMap":  {`patches: [{target: {kind: Deployment}, configMapRef: {name: p, key: k}}]`, "replicas: 2", "replicas: 9"},
		"optional":   {`patches: [{target: {kind: Job}, optional: true, patch: "spec: {a: b}"}]`, "", ""},
		"tag":        {`images: [{name: "example.com:5000/shop/web", newTag: "2"}]`, "web:1.0", "web:2"},
		"digest":     {`images: [{name: "example.com:5000/shop/web", digest: "sha256:ab"}]`, "web:1.0", "web@sha256:ab"},
		"a registry": {`images: [{name: "example.com:5000/*", newName: "example.org/m/*"}]`, "example.com:5000", "example.org/m"},
	} {
		for _, lineBreak := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				spelt := strings.NewReplacer("\n", lineBreak).Replace
				files := pkg("web.yaml", spelt(patchedWeb))
				result := apply(t, files, variant(t, "packageContext: {data: {'n': '5'}}\n"+c.spec), configMap("p", "k", "spec: {replicas: 9}"))
				assert.Equal(t, spelt(strings.Replace(patchedWeb, c.from, c.to, 1)), result.Files["web.yaml"])
				replayed, err := result.Applied.To(files)
				require.NoError(t, err)
				assert.Equal(t, result.Files, replayed.Files)
			})
		}
	}
}

func TestAMergeKeepsTheItemsOfAListThatItDoesNotName(t *testing.T) {
	const odd = "          env:\n            - {name: A, value: first}\n            - {name: A, value: last}\n          ports:\n            - name: keyless\n          resources:\n"
	web := patchedWeb + odd + "        - name: agent\n" + odd
	spec := `patches: [{target: {name: web}, patch: "spec: {template: {spec: {containers: [{name: web, workingDir: /site}] } } }"}]`
	assert.Equal(t, strings.Replace(web, "/srv", "/site", 1), apply(t, pkg("web.yaml", web), variant(t, spec)).Files["web.yaml"])
}

func TestAPatchThatDoesNotFitShowsNoValue(t *testing.T) {
	files := pkg("s.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {token: a}\n")
	_, err := mutate.Apply(files, variant(t, `patches: [{target: {name: s}, patch: "stringData: hunter2"}]`), nil)
	require.ErrorContains(t, err, "expected MappingNode")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAPatchDeletesAResource(t *testing.T) {
	spec := `patches: [{optional: true, patch: "{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: web} }"}]`
	assert.Equal(t, []string{krm.KptfileName}, apply(t, pkg("web.yaml", patchedWeb), variant(t, spec)).Files.Paths())
}

func TestListsOfACustomResourceMergeByTheKeysOfItsCRD(t *testing.T) {
	const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  names: {kind: Pool}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          zones: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object}}
`
	const pool = "apiVersion: example.com/v1\nkind: Pool\nmetadata: {name: p}\nzones:\n- id: a\n  size: 1\n- id: b\n  size: 2\n"
	pv := variant(t, `patches: [{target: {kind: Pool}, patch: "zones: [{id: a, size: 7}]"}]`)
	assert.Equal(t, strings.Replace(pool, "size: 1", "size: 7", 1), apply(t, pkg("crd.yaml", crd, "p.yaml", pool), pv).Files["p.yaml"])
	assert.NotContains(t, apply(t, pkg("p.yaml", pool), pv).Files["p.yaml"], "id: b")
}

func TestAPatchOrImageThatCannotHoldIsRefused(t *testing.T) {
	files := pkg("web.yaml", patchedWeb, "ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
		"sops.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nsops:\n  mac: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]\n")
	for spec, want := range map[string]string{
		`patches: [{target: {kind: Job}, patch: "a: b"}]`:                                                                `spec.patches[0]: no resource matches the target {"kind":"Job"}`,
		`patches: [{target: {kind: Kptfile}, patch: "a: b"}]`:                                                            "no resource matches",
		`patches: [{target: {kind: Secret}, patch: "a: b"}]`:                                                             "SOPS",
		`images: [{name: shop/web, newTag: "2"}]`:                                                                        `spec.images[0] ("shop/web"): no container`,
		`patches: [{target: {name: web}, patch: "[{op: remove, path: /spec/none}]"}]`:                                    `web.yaml: Deployment "web"`,
		`patches: [{target: {name: web}, patch: "[{op: remove, path: /metadata/name}]"}]`:                                "a kind and a name",
		`patches: [{target: {name: web}, patch: "[{op: add, path: /spec/template/spec/volumes/-, value: {name: x} }]"}]`: "every run in place",
		`{namespaceLabels: [{labels: {a: b}}], patches: [{target: {name: shop}, patch: "metadata: {labels: {a: c} }"}]}`: "undo another",
	} {
		_, err := mutate.Apply(files, variant(t, spec), nil)
		require.ErrorContains(t, err, want, spec)
	}
}

func TestAPatchThatDoesNotApplyToItsResultCanRunTwiceInPlace(t *testing.T) {
	files := pkg("p.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: p, labels: {a: b}}\nspec: {containers: [{name: c, image: i}]}\n")
	for _, spec := range []string{
		`patches: [{patch: "{apiVersion: v1, kind: Pod, metadata: {name: p}, $patch: delete}"}]`,
		`patches: [{target: {name: p}, patch: "[{op: remove, path: /metadata/labels}]"}]`,
		`patches: [{target: {name: p}, patch: "[{op: replace, path: /metadata/name, value: q}]"}]`,
		`patches: [{target: {labelSelector: a=b}, patch: "metadata: {labels: {a: c} }"}]`,
		`images: [{name: i, newName: j}, {name: j, newName: k}]`,
	} {
		first, err := mutate.Apply(files, variant(t, spec), nil)
		require.NoError(t, err, spec)
		require.NotEmpty(t, first.Changes, spec)
		second, err := mutate.Apply(first.Files, variant(t, spec), nil)
		require.NoError(t, err, spec)
		assert.Empty(t, second.Changes, spec)

		_, err = mutate.Apply(first.Files, variant(t, `patches: [{patch: "{apiVersion: v1, kind: Pod, metadata: {name: slip}, $patch: delete}"}]`), nil)
		require.ErrorContains(t, err, "no resource matches", spec)
	}
}

func TestAFileThatAPatchDeletesLeavesTheKustomizationThatListsIt(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	files := pkg("kustomization.yaml", "resources: [base, p.yaml]\n", "p.yaml", strings.Replace(pod, "name: p", "name: q", 1),
		"base/kustomization.yaml", "resources:\r\n- ./p.yaml\r\n- https://example.com/a.yaml\r\n", "base/p.yaml", pod)
	got := apply(t, files, variant(t, `patches: [{target: {name: p}, patch: "$patch: delete"}]`)).Files
	assert.NotContains(t, got, "base/p.yaml")
	assert.Equal(t, "resources:\r\n- https://example.com/a.yaml\r\n", got["base/kustomization.yaml"])
	assert.Equal(t, files["kustomization.yaml"], got["kustomization.yaml"])
}

func TestPatchesAndImagesReachJSONAndTheItemsOfAList(t *testing.T) {
	pod := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "j"}, "spec": {"priority": 1, "containers": [{"name": "c", "image": "a/i"}]}}` + "\n"
	const (
		gone = "- {apiVersion: v1, kind: Pod, metadata: {name: gone}}\n"
		item = "- apiVersion: v1\n  kind: Pod\n  metadata: {name: %s}\n  spec:\n    priority: 1 # low\n    containers: [{name: c, image: a/i}]\n"
	)
	list := "apiVersion: v1\nkind: PodList\nitems:\n" + gone + fmt.Sprintf(item, "p") + fmt.Sprintf(item, "q")
	files := pkg("j.json", pod, "list.yaml", list, "crlf.yaml", strings.ReplaceAll(list, "\n", "\r\n"), "ignored.json", pod, ".krmignore", "ignored.json\n")
	got := apply(t, files, variant(t, `{images: [{name: a/*, newName: b/*}],
		patches: [{target: {name: gone}, patch: "$patch: delete"}, {target: {}, patch: "spec: {priority: 2}"}]}`)).Files

	patched := strings.NewReplacer(gone, "", ": 1", ": 2", "a/i", "b/i").Replace
	assert.Equal(t, patched(pod), got["j.json"])
	assert.Equal(t, patched(list), got["list.yaml"])
	assert.Equal(t, strings.ReplaceAll(patched(list), "\n", "\r\n"), got["crlf.yaml"])
	assert.Equal(t, pod, got["ignored.json"])
}

func TestValidateFindsMalformedPatchesAndImages(t *testing.T) {
	for spec, want := range map[string]string{
		`patches: [{}]`:                                  "spec.patches[0].patch: Required",
		`patches: [{patch: "a: b"}]`:                     "line 1: a patch without a target",
		`patches: [{patch: "[{op: remove, path: /a}]"}]`: "needs a target",
		`patches: [{target: {}, patch: "- {op: remove, path: /a}\n- {op: add, path: /a}"}]`: "line 2: add needs value",
		`patches: [{target: {name: "("}, patch: "a: b"}]`:                                   "spec.patches[0].target",
		`images: [{name: a}]`:               "give newName",
		`images: [{name: a/*, newName: b}]`: "both end in /*",
	} {
		require.ErrorContains(t, mutate.Validate(variant(t, spec)).ToAggregate(), want, spec)
	}
}
