package fanout_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/testfiles"
)

func TestTargets(t *testing.T) {
	elsewhere := object("v1", "ConfigMap", "green team=yes")
	elsewhere.Namespace = "other"
	objects := append(repos("east region=e", "west region=w", "edge"), elsewhere,
		object("v1", "ConfigMap", "red team=yes,home=east"), object("v1", "ConfigMap", "blue team=yes,home=west"), object("v1", "ConfigMap", "edge"))
	const teams = "objectSelector: {apiVersion: v1, kind: ConfigMap, matchLabels: {team: 'yes'}"
	doubling := "[string(target.repo)]" + strings.Repeat(".map(x, dyn(x) + dyn(x))", 40) + "[0]"

	for _, c := range []struct {
		reason, targets string
		want, errors    []string
	}{
		{"a listed repository gets the upstream's name, or the listed ones",
			"{repositories: [{name: east}, {name: edge, packageNames: [a, b]}]}", []string{"set-east-app", "set-edge-a", "set-edge-b"}, nil},
		{"a repository selector takes expressions",
			"{repositorySelector: {matchExpressions: [{key: region, operator: Exists}]}}", []string{"set-east-app", "set-west-app"}, nil},
		{"an object's name is its default repository, and the selector's name is honoured",
			"{objectSelector: {apiVersion: v1, kind: ConfigMap, name: edge}}", []string{"set-edge-app"}, nil},
		{"name and labels must both match", "{" + teams + ", name: edge}}", nil, nil},
		{"only the set's namespace is selected",
			"{" + teams + "}, template: {downstream: {repoExpr: target.labels.home, packageExpr: \"target.name + '-' + repository.labels.region\"}}}",
			[]string{"set-east-red-e", "set-west-blue-w"}, nil},
		{"a failed expression names its target and field, and spares the rest",
			"{repositories: [{name: edge}, {name: east}], template: {labelExprs: [{key: r, valueExpr: repository.labels.region}]}}",
			[]string{"set-east-app"}, []string{"target edge/app: spec.targets[0].template.labelExprs[0].valueExpr: no such key: region"}},
		{"a missing repository is a bad target",
			"{repositories: [{name: egde}, {name: east}]}", []string{"set-east-app"}, []string{`target egde/app: there is no Repository "egde"`}},
		{"an invalid entry spares the other entries",
			"{repositories: [{name: east}]}, {repositories: [{name: west}], template: {deletionPolicy: keep}}",
			[]string{"set-east-app"}, []string{"spec.targets[1].template.deletionPolicy"}},
		{"a computed value is checked like a written one",
			"{repositories: [{name: east}], template: {downstream: {packageExpr: \"'../' + target.package\"}}}", nil, []string{"target east/app", `"../app"`}},
		{"a dynamic value must be a string",
			"{repositories: [{name: east}], template: {downstream: {packageExpr: repository.labels}}}", nil, []string{"must return a string, not map"}},
		{"an object shows only its metadata",
			"{" + teams + "}, template: {downstream: {repo: edge, packageExpr: target.data.x}}}", nil, []string{"no such key: data"}},
		{"a value that keeps doubling meets the cost limit",
			"{repositories: [{name: east}], template: {downstream: {packageExpr: '" + doubling + "'}}}", nil, []string{"packageExpr: cost limit exceeded"}},
		{"two targets with one destination are both named",
			"{repositories: [{name: east}, {name: edge}]}, {repositorySelector: {matchLabels: {region: e}}}", []string{"set-edge-app"},
			[]string{`target east/app: it (spec.targets[0]) and target Repository east (spec.targets[1]) both write package "app" in repository "east"`}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			variants, err := fanout.Variants(newSet(t, "targets: ["+c.targets+"]"), inputs(objects))
			assert.Equal(t, c.want, names(variants))
			if c.errors == nil {
				require.NoError(t, err)
			}
			for _, want := range c.errors {
				require.ErrorContains(t, err, want)
			}
		})
	}
}

func TestTemplateGivesEveryFieldOfAVariant(t *testing.T) {
	const verbatim = `adoptionPolicy: adoptExisting, deletionPolicy: orphan, approvalPolicy: propose, suspend: true, kustomizationPolicy: generate,
		patches: [{target: {kind: Job}, patch: "a: b"}], images: [{name: web, newTag: v2}],
		upgrade: {strategy: copy-merge, onConflict: local, base: 1}, readinessGates: [{conditionType: checked}],
		resources: [{name: base, configMapRef: {name: tenant, key: base.yaml, optional: true}}],
		namespaceLabels: [{labels: {a: b}, overwrite: true}],`
	set := newSet(t, `targets: [{repositories: [{name: east}], template: {`+verbatim+`
		downstream: {packageExpr: "repoDefault + '-' + packageDefault"},
		labels: {kept: a, tier: b}, labelExprs: [{key: tier, valueExpr: upstream.labels.tier}],
		annotationExprs: [{keyExpr: target.repo, value: x}],
		packageContext: {data: {a: b}, dataExprs: [{key: from, valueExpr: upstream.name}], removeKeys: [z, app], removeKeyExprs: [target.package]},
		injectors: [{group: "", version: v1, kind: ConfigMap, nameExpr: repository.name, target: point}],
		pipeline: {position: append, validators: [{image: check, configRef: {kind: ConfigMap, name: c}}],
			mutators: [{image: fn, tag: v1, when: "true", configMap: {a: b}, configMapExprs: [{key: ns, valueExpr: repository.namespace}]}]}}}]`)
	want := decode[v1alpha1.PackageVariantSpec](t, `{`+verbatim+`
		upstream: {repo: bp, package: app, workspaceName: v1}, downstream: {repo: east, package: east-app},
		labels: {kept: a, tier: gold}, annotations: {east: x},
		packageContext: {data: {a: b, from: bp.app.v1}, removeKeys: [app, z]},
		injectors: [{group: "", version: v1, kind: ConfigMap, name: east, target: point}],
		pipeline: {position: append, validators: [{image: check, configRef: {kind: ConfigMap, name: c}}],
			mutators: [{image: fn, tag: v1, when: "true", configMap: {a: b, ns: ns}}]}}`)
	before := set.DeepCopy()

	variants, err := fanout.Variants(set, inputs(repos("east")))
	require.NoError(t, err)
	require.Len(t, variants, 1)
	assert.Equal(t, want, variants[0].Spec)
	assert.Equal(t, before, set)
	for field, value := range reflect.ValueOf(variants[0].Spec).Fields() {
		assert.False(t, value.IsZero() && field.Name != "Release", "the template cannot set %s", field.Name)
	}
}

func TestUpstreamOfChildren(t *testing.T) {
	for _, c := range []struct{ reason, given, want string }{
		{"a tracked release is pinned", "track: latest", `"workspaceName":"v1"`},
		{"a number stays a number", "revision: 1", `"revision":1`},
		{"a string stays a string", "revision: v1", `"revision":"v1"`},
	} {
		set := newSet(t, "upstream: {repo: bp, package: app, "+c.given+"}, targets: [{repositories: [{name: unregistered}]}]")
		variants, err := fanout.Variants(set, fanout.Inputs{Upstream: upstreamV1, List: testfiles.Lister("ns", nil), AssumeRepositories: true})
		require.NoError(t, err, c.reason)
		got, err := json.Marshal(variants[0].Spec.Upstream)
		require.NoError(t, err)
		assert.JSONEq(t, `{"repo":"bp","package":"app",`+c.want+"}", string(got), c.reason)
	}
}

func TestChildrenInheritNoTrackingMetadata(t *testing.T) {
	set := newSet(t, "targets: [{repositories: [{name: east}]}]")
	set.Labels = map[string]string{"app.kubernetes.io/instance": "fleet", "kustomize.toolkit.fluxcd.io/name": "fleet"}
	set.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "fleet"}

	variants, err := fanout.Variants(set, inputs(repos("east")))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{v1alpha2.SetLabel: "set-uid"}, variants[0].Labels)
	assert.Equal(t, map[string]string{v1alpha2.TargetAnnotation: "east/app"}, variants[0].Annotations)
	assert.True(t, metav1.IsControlledBy(variants[0], set))
}
