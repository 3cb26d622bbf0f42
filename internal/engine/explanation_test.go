package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: base
spec:
  replicas: 2 # kpt-set: ${replicas}
  paused: false
  template:
    spec:
      containers:
      - name: side
        image: side:1
      - name: web
        image: web:1
        args: [a, b]
`

// link gives the site's package without its variant, so that only the record can tell. Its upstream is region's package, if there is one.
func (s *site) link(path string, region *site) *engine.Link {
	return &engine.Link{Path: path, Files: s.files(), InFolder: s.inFolder, Deployment: true, Base: func(lock kptfile.Lock, _ string) (*engine.Link, error) {
		if region != nil {
			return region.link("region/site", nil), nil
		}
		files, err := s.ReadLocked(lock)
		return &engine.Link{Path: "bp/app", Files: files}, err
	}}
}

// explain has every function whose script says "elsewhere" fail, as one does that needs a container.
func explain(t *testing.T, link *engine.Link, resource, field string) (*engine.Explanation, error) {
	return engine.Explain(link, func(files krm.Files, show func(string, v1alpha1.Function, krm.Files)) error {
		files = with(files, krm.KptfileName, strings.ReplaceAll(files[krm.KptfileName], "# elsewhere", "; fail()   "))
		err := renderer.Trace(t.Context(), files, func(name string, f v1alpha1.Function, after krm.Files) {
			show(name, f, with(after, krm.KptfileName, strings.ReplaceAll(after[krm.KptfileName], "; fail()   ", "# elsewhere")))
		})
		if err != nil {
			return engine.PipelineError(err)
		}
		return nil
	}, engine.Question{Resource: resource, Field: field})
}

// told returns a line for each value, such as "spec.replicas: upstream=2, patch spec.patches[0]=3".
func told(e *engine.Explanation) (lines []string) {
	for _, value := range e.Values {
		var steps []string
		for _, step := range value.Steps {
			name, _, _ := strings.Cut(step.Name, " (")
			if step.Kind == engine.ByUpstream || step.Kind == engine.ByUnknown {
				name = ""
			}
			if step.Package == "region/site" {
				name += "@region"
			}
			if step.Value == "" {
				step.Value = string(step.Change)
			}
			steps = append(steps, strings.TrimSpace(string(step.Kind)+" "+name)+"="+step.Value)
		}
		lines = append(lines, value.Field+": "+strings.Join(steps, ", "))
	}
	return lines
}

func named(name, function string) string { return "{name: " + name + ", " + function[1:] }

func onWeb(body string) string { return script("if r['kind'] == 'Deployment': " + body) }

func patchWeb(operations ...string) string {
	var entries []string
	for _, operation := range operations {
		entries = append(entries, fmt.Sprintf("{target: {kind: Deployment}, patch: %q}", "["+operation+"]"))
	}
	return "patches: [" + strings.Join(entries, ", ") + "]\n"
}

func setReplicas(n int) string {
	return fmt.Sprintf("{op: replace, path: /spec/replicas, value: %d}", n)
}

func TestExplainNamesEachStepThatChangedAValue(t *testing.T) {
	const containers = "spec.template.spec.containers"
	setters := krm.Files{
		krm.KptfileName: kptfileWith("{name: set, image: 'apply-setters:v0.2.0', configPath: setters.yaml}"),
		"setters.yaml":  strings.Replace(point(`replicas: "3"`), "{kpt.dev", "{config.kubernetes.io/local-config: 'true', kpt.dev", 1),
	}
	for _, c := range []struct {
		reason, spec    string
		upstream        krm.Files
		edit            [3]string
		resource, field string
		want            []string
	}{
		{reason: "nobody changed it", field: "spec.replicas", want: []string{"spec.replicas: upstream=2"}},
		{reason: "a value that is set back is no difference", spec: patchWeb(setReplicas(3), setReplicas(2))},
		{
			reason: "but its field tells of it", spec: patchWeb(setReplicas(3), setReplicas(2)), field: "spec.replicas",
			want: []string{"spec.replicas: upstream=2, patch spec.patches[0]=3, patch spec.patches[1]=2"},
		},
		{
			reason: "an edit comes after the patch", spec: patchWeb(setReplicas(3)), edit: [3]string{"web.yaml", "replicas: 3", "replicas: 9"},
			want: []string{"spec.replicas: upstream=2, patch spec.patches[0]=3, edit=9"},
		},
		{
			reason: "each function is a step, and one that changes nothing is none", spec: patchWeb(setReplicas(3)),
			upstream: krm.Files{krm.KptfileName: kptfileWith(named("ten", onWeb("r['spec']['replicas'] = 10")), named("idle", onWeb("pass")), named("five", onWeb("r['spec']['replicas'] = 5")))},
			want:     []string{"spec.replicas: upstream=2, patch spec.patches[0]=3, function ten=10, function five=5"},
		},
		{
			reason: "a subpackage's function runs first",
			upstream: krm.Files{
				krm.KptfileName: kptfileWith(named("outer", script("r['metadata']['namespace'] = 'outer'"))),
				"sub/Kptfile":   kptfileWith(named("inner", script("r['metadata']['namespace'] = 'inner'"))), "sub/a.yaml": configMap("a", "k: v"),
			},
			resource: "ConfigMap/a", want: []string{"metadata.namespace: upstream=base, function inner=inner, function outer=outer"},
		},
		{
			reason: "an injector fills the setters", spec: "injectors: [{name: absent}, {name: big}]", upstream: setters, resource: "ConfigMap/site", field: "data",
			want: []string{`data.replicas: upstream="3", injector big="7"`},
		},
		{
			reason: "an edit of the setters is no edit of what they set", upstream: setters, edit: [3]string{"setters.yaml", `"3"`, `"8"`},
			want: []string{"spec.replicas: upstream=2, function set=8"},
		},
		{
			reason: "a list item goes by its name", spec: `images: [{name: side, newTag: "2"}, {name: web, newTag: "3"}]`, field: containers + "[1].image",
			want: []string{containers + "[name=web].image: upstream=web:1, image spec.images[1]=web:3"},
		},
		{
			reason: "what is removed is shown, and items keep their past when they shift",
			spec:   patchWeb("{op: remove, path: /spec/paused}", "{op: remove, path: /spec/template/spec/containers/1/args/0}", "{op: add, path: /spec/template/spec/containers/1/args/-, value: c}"),
			want: []string{
				"spec.paused: upstream=false, patch spec.patches[0]=removed",
				containers + "[name=web].args[0]: upstream=a, patch spec.patches[1]=removed", containers + "[name=web].args[1]: patch spec.patches[2]=c",
			},
		},
		{
			reason: "another order is a difference", spec: patchWeb("{op: move, from: /spec/template/spec/containers/1/args/0, path: /spec/template/spec/containers/1/args/-}"),
			want: []string{containers + "[name=web].args: upstream=[a, b], patch spec.patches[0]=[b, a]"},
		},
		{
			reason: "a resource is followed through a rename and a move", spec: patchWeb(setReplicas(3), "{op: replace, path: /metadata/name, value: shop}"),
			upstream: krm.Files{krm.KptfileName: kptfileWith(named("move", onWeb("r['metadata']['namespace'] = 'lima'")))}, resource: "deployment/lima/shop",
			want: []string{"metadata.name: upstream=web, patch spec.patches[1]=shop", "metadata.namespace: upstream=base, function move=lima", "spec.replicas: upstream=2, patch spec.patches[0]=3"},
		},
		{
			reason: "a template's resource is one addition, and is followed too", spec: template(configMap("extra", "k: v")), resource: "ConfigMap/extra",
			upstream: krm.Files{krm.KptfileName: kptfileWith(named("rename", script("r['metadata']['name'] = 'other'")))},
			want:     []string{": template extra=added", "metadata.name: template extra=extra, function rename=other"},
		},
		{
			reason: "a removed resource is still known", spec: `patches: [{target: {kind: Deployment}, patch: "$patch: delete"}]`,
			want: []string{": upstream=added, patch spec.patches[0]=removed"},
		},
		{
			reason: "a key with dots needs no quotes", spec: "namespaceLabels: [{labels: {a.b/c: one}}, {labels: {a.b/c: two}}]", resource: "Namespace/n", field: "metadata.labels.a.b/c",
			upstream: krm.Files{"n.yaml": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: 'n'\n"},
			want:     []string{`metadata.labels["a.b/c"]: labels spec.namespaceLabels[0]=one, labels spec.namespaceLabels[1]=two`},
		},
		{
			reason: "a validator need not run", spec: patchWeb(setReplicas(3)),
			upstream: krm.Files{krm.KptfileName: kptfileHead + "pipeline:\n  validators:\n  - " + onWeb("pass # elsewhere") + "\n"},
			want:     []string{"spec.replicas: upstream=2, patch spec.patches[0]=3"},
		},
		{
			reason: "labels reach a Namespace that a function makes", spec: "namespaceLabels: [{labels: {tier: edge}}]", resource: "Namespace/made", field: "metadata.labels.tier",
			upstream: krm.Files{krm.KptfileName: kptfileWith(onWeb(
				"items.extend([] if [i for i in items if i['kind'] == 'Namespace'] else [{'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': 'made'}}])"))},
			want: []string{"metadata.labels.tier: labels spec.namespaceLabels=edge"},
		},
		{
			reason: "a kustomization's entries are no edit", spec: "kustomizationPolicy: generate", resource: "kustomization.yaml", field: "resources[0]",
			want: []string{"resources[0]: kustomization entries for the package's files=web.yaml"},
		},
		{reason: "nor is the kustomization", spec: "kustomizationPolicy: generate", resource: "kustomization.yaml", field: "kind", want: []string{"kind: kustomization spec.kustomizationPolicy=Kustomization"}},
		{
			reason: "a file that is not YAML is a value", upstream: krm.Files{"NOTES": "old\n"}, edit: [3]string{"NOTES", "old", "new"}, resource: "NOTES",
			want: []string{": upstream=old, edit=new"},
		},
	} {
		t.Run(c.reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				upstream := krm.Files{krm.KptfileName: kptfileHead, "web.yaml": web}
				maps.Copy(upstream, c.upstream)
				s := newSite(t, inFolder, c.spec, upstream)
				s.sources["big"] = configMap("big", `replicas: "7"`)
				if s.build(); c.edit[0] != "" {
					s.edit(c.edit[0], c.edit[1], c.edit[2])
					s.build()
				}
				e, err := explain(t, s.link("edge/site", nil), cmp.Or(c.resource, "Deployment/web"), c.field)
				require.NoError(t, err)
				assert.Equal(t, c.want, told(e))
				assert.True(t, e.Complete, e.Notes)
			})
		})
	}
}

func TestExplainGoesThroughAChainOfVariants(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		region := newSite(t, inFolder, patchWeb(setReplicas(31)), krm.Files{krm.KptfileName: kptfileHead, "web.yaml": web})
		region.variant.Name, region.variant.Spec.Downstream.Repo = "europe", "region"
		region.build()
		region.edit("web.yaml", "replicas: 31", "replicas: 32")
		s := newSite(t, inFolder, patchWeb(setReplicas(47)), region.files())
		s.build()

		e, err := explain(t, s.link("edge/site", region), "Deployment/web", "")
		require.NoError(t, err)
		assert.Equal(t, []string{"spec.replicas: upstream=2, patch spec.patches[0]@region=31, edit @region=32, patch spec.patches[0]=47"}, told(e))
		assert.Equal(t, []engine.Layer{
			{Package: "bp/app", Ref: "app/v1", Commit: "commit1"},
			{Package: "region/site", Variant: "default/europe", Ref: "app/v1", Commit: "commit1"},
			{Package: "edge/site", Variant: "default/v"},
		}, e.Layers)
	})
}

func TestExplainCountsPorchsFurtherRenders(t *testing.T) {
	s := newSite(t, false, "", krm.Files{krm.KptfileName: kptfileWith(named("more", onWeb("r['spec']['replicas'] += 1"))), "web.yaml": web})
	s.build()
	s.publish()
	e, err := explain(t, s.link("edge/site", nil), "Deployment/web", "")
	require.NoError(t, err)
	assert.Equal(t, []string{"spec.replicas: upstream=2, function more=3, function more=4"}, told(e))
	assert.Contains(t, e.Values[0].Steps[2].Name, "in run 2")
}

func TestExplainBlamesNoStepForWhatItCannotKnow(t *testing.T) {
	for _, c := range []struct {
		reason, function string
		then             func(*site)
		want, note       string
	}{
		{"the base is gone", "pass", func(s *site) { s.lost = true }, "unknown=4", "the upstream that it was made from cannot be read"},
		{"a function cannot run", "r['spec']['replicas'] = 5 # elsewhere", func(*site) {}, "upstream=2, patch spec.patches[0]=3, function four=4, unknown=5", "the pipeline stops here: function last"},
		{"there is no record", "pass", func(s *site) { s.write(content(s.T, s.files())) }, "upstream=2, unknown=4", "no record"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				functions := kptfileWith(named("four", onWeb("r['spec']['replicas'] = 4")), named("last", onWeb(c.function)))
				s := newSite(t, inFolder, patchWeb(setReplicas(3)), krm.Files{krm.KptfileName: functions, "web.yaml": web})
				s.build()
				c.then(s)
				e, err := explain(t, s.link("edge/site", nil), "Deployment/web", "spec.replicas")
				require.NoError(t, err)
				assert.Equal(t, []string{"spec.replicas: " + c.want}, told(e))
				assert.False(t, e.Complete)
				assert.Contains(t, strings.Join(e.Notes, "\n"), c.note)
			})
		})
	}
}

func TestExplainReadsWhatAVariantAppliedOffAPackageThatHasNoRecord(t *testing.T) {
	s := newSite(t, false, pipeline(named("four", onWeb("r['spec']['replicas'] = 4"))), krm.Files{krm.KptfileName: kptfileHead, "web.yaml": web})
	s.build()
	s.write(replaced(t, content(t, s.files()), "web.yaml", "paused: false", "paused: true"))
	link := s.link("edge/site", nil)
	link.Variant, link.Sources = s.variant, s.sources
	e, err := explain(t, link, "Deployment/web", "")
	require.NoError(t, err)
	assert.Equal(t, []string{"spec.replicas: upstream=2, function PackageVariant.v.four.0=4", "spec.paused: upstream=false, unknown=true"}, told(e))
}

func TestExplainInAFolderThatWasEditedSinceItsBuild(t *testing.T) {
	for _, c := range []struct{ reason, setter, file, old, replacement, want string }{
		{"an edit of what a function wrote", "4", "web.yaml", "replicas: 4", "replicas: 9", "function set=4, edit=9"},
		{"an edit that a function is going to undo", "2", "web.yaml", "replicas: 2", "replicas: 9", "edit=9"},
		{"an edit of a setter has not reached the value", "4", krm.KptfileName, "'4'", "'9'", "function set=9, unknown=4"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			s := newSite(t, true, "", krm.Files{krm.KptfileName: kptfileWith("{name: set, image: 'apply-setters:v0.2.0', configMap: {replicas: '" + c.setter + "'}}"), "web.yaml": web})
			s.build()
			s.edit(c.file, c.old, c.replacement)
			e, err := explain(t, s.link("edge/site", nil), "Deployment/web", "")
			require.NoError(t, err)
			assert.Equal(t, []string{"spec.replicas: upstream=2, " + c.want}, told(e))
		})
	}
}

func TestExplainShowsNoValueOfASecretFromAnyStep(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, `patches: [{target: {name: s}, patch: "stringData: {a: patched-pass}"}]`, krm.Files{
			krm.KptfileName: kptfileWith("{image: 'apply-setters:v0.2.0', configMap: {pw: setter-pass}}"),
			"s.yaml":        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  a: upstream-pass\n  b: x # kpt-set: ${pw}\n",
			"app.yaml":      configMap("app", "url: x # kpt-set: db://me:${pw}@host"),
		})
		s.build()
		s.edit(krm.KptfileName, "setter-pass", "edited-pass")
		s.build()
		e, err := explain(t, s.link("edge/site", nil), "", "")
		require.NoError(t, err)
		assert.Subset(t, told(e), []string{
			"stringData.a: upstream=(hidden), patch spec.patches[0]=(hidden)",
			"data.url: upstream=x, function apply-setters:v0.2.0=db://me:(hidden)@host",
		})
		text, err := json.Marshal(e)
		require.NoError(t, err)
		assert.Contains(t, string(text), "configMap.pw")
		assert.NotContains(t, string(text), "-pass")
	})
}

func TestExplainListsWhatThereIsForAWrongQuestion(t *testing.T) {
	s := newSite(t, true, "", krm.Files{krm.KptfileName: kptfileHead, "web.yaml": web})
	s.build()
	for question, want := range map[[2]string]string{
		{"web", ""}:                                            "there are:\n  ConfigMap/kptfile.kpt.dev\n  Deployment/web\n  Kptfile/site",
		{"Deployment/web", "spec.replica"}:                     "the nearest are:\n  spec.paused\n  spec.replicas\n  spec.template",
		{"Deployment/web", "spec.paused.or"}:                   "the nearest are:\n  spec.paused",
		{"Deployment/web", "spec.template.spec.containers[2]"}: "containers[name=side]\n  spec.template.spec.containers[name=web]",
	} {
		_, err := explain(t, s.link("edge/site", nil), question[0], question[1])
		assert.ErrorContains(t, err, want)
	}
}

func TestAWholePackageIsExplainedWithoutItsKustomizationsEntries(t *testing.T) {
	s := newSite(t, true, "kustomizationPolicy: generate", app("a: b"))
	s.build()
	for resource, want := range map[string]bool{"": false, "kustomization.yaml": true} {
		e, err := explain(t, s.link("edge/site", nil), resource, "")
		require.NoError(t, err)
		assert.Equal(t, want, strings.Contains(strings.Join(told(e), "\n"), "entries for"), told(e))
	}
}

const listOfOne = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: item\n  data:\n    size: small\n"

func TestAnItemOfAListIsNotSaidToBeMissing(t *testing.T) {
	s := newSite(t, true, "", with(app("a: b"), "list.yaml", listOfOne))
	s.build()
	s.edit("list.yaml", "small", "large")
	_, err := explain(t, s.link("edge/site", nil), "ConfigMap/item", "")
	require.ErrorContains(t, err, "is an item of a List, which is explained as a whole; name its file, list.yaml")
	e, err := explain(t, s.link("edge/site", nil), "list.yaml", "")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(told(e), "\n"), "upstream=small, edit=large")

	patches, left := s.declare()
	assert.Empty(t, patches)
	require.Len(t, left, 1)
	assert.Contains(t, left[0], "no patch is made for an item of a List")
}
