package mutate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func refusedFields(pv *v1alpha1.PackageVariant) []string {
	var fields []string
	for _, err := range mutate.Validate(pv) {
		fields = append(fields, err.Field)
	}
	return fields
}

func TestValidateAccepts(t *testing.T) {
	for _, c := range []struct{ reason, spec string }{
		{"the branch head", "upstream: {revision: -1}"},
		{"a revision beside a workspace, which wins", "upstream: {revision: -5, workspaceName: v1}"},
		{"a range", "upstream: {track: '>=1.2 <2'}"},
		{"an upstream that was pushed with git", "upstream: {package: My_App/v1.2, track: latest}"},
		{"another package of the same repository", "downstream: {repo: bp, package: app-2}"},
		{"a context key both set and removed", "packageContext: {data: {a b: c}, removeKeys: [a b]}"},
		{"every form of image", "pipeline: {mutators: [{image: a}, {image: 'localhost:5000/a/b_c:v1.0'}, {exec: ./fn -v}]}"},
		{"an empty configMap beside a configPath", "pipeline: {mutators: [{image: a, configMap: {}, configPath: ./dir/fn.yaml}]}"},
		{"an injector of a kind that is never read", "injectors: [{name: 'system:a', kind: Secret}]"},
		{"empty entries and layers", "{resources: [{name: extra}], namespaceLabels: [{}]}"},
		{"removing a Pod Security label", "namespaceLabels: [{labels: {pod-security.kubernetes.io/enforce: ''}}]"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Empty(t, mutate.Validate(variant(t, c.spec)))
		})
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for _, c := range []struct{ reason, spec, field string }{
		{"no upstream repository", "upstream: {repo: ''}", "upstream.repo"},
		{"an upstream outside the repository", "upstream: {package: ../a}", "upstream.package"},
		{"a negative revision", "upstream: {revision: -2}", "upstream.revision"},
		{"track with a revision", "upstream: {track: latest, revision: 1}", "upstream.track"},
		{"track with a workspace", "upstream: {track: latest, workspaceName: v1}", "upstream.track"},
		{"track that is no range", "upstream: {track: newest}", "upstream.track"},
		{"a downstream outside the repository", "downstream: {package: a/../../b}", "downstream.package"},
		{"an absolute downstream", "downstream: {package: /a}", "downstream.package"},
		{"a package that Porch cannot name", "downstream: {package: My.App}", "downstream.package"},
		{"a repository that is a path", "downstream: {repo: a/b}", "downstream.repo"},
		{"a package that derives from itself", "downstream: {repo: bp, package: app}", "downstream"},
		{"an unknown adoption policy", "adoptionPolicy: all", "adoptionPolicy"},
		{"an unknown deletion policy", "deletionPolicy: Delete", "deletionPolicy"},
		{"an unknown approval policy", "approvalPolicy: auto", "approvalPolicy"},
		{"an unknown strategy", "upgrade: {strategy: merge}", "upgrade.strategy"},
		{"an unknown conflict policy", "upgrade: {onConflict: ours}", "upgrade.onConflict"},
		{"a negative base", "upgrade: {base: -2}", "upgrade.base"},
		{"a bad label", "labels: {a: b c}", "labels"},
		{"Porch's own label", "labels: {kpt.dev/latest-revision: 'true'}", "labels[kpt.dev/latest-revision]"},
		{"a gate with no type", "readinessGates: [{conditionType: ''}]", "readinessGates[0].conditionType"},
		{"a gate of two words", "readinessGates: [{conditionType: a b}]", "readinessGates[0].conditionType"},
		{"a gate that pkgvar sets", "readinessGates: [{conditionType: config.injection.ConfigMap.a}]", "readinessGates[0].conditionType"},
		{"a gate twice", "readinessGates: [{conditionType: a}, {conditionType: a}]", "readinessGates[1].conditionType"},
		{"a bad annotation", "annotations: {a b: c}", "annotations"},
		{"a reserved context key", "packageContext: {data: {name: a}}", "packageContext.data[name]"},
		{"an empty context key", "packageContext: {data: {'': a}}", "packageContext.data"},
		{"removing a reserved key", "packageContext: {removeKeys: [a, package-path]}", "packageContext.removeKeys[1]"},
		{"an unknown position", "pipeline: {position: last}", "pipeline.position"},
		{"neither image nor exec", "pipeline: {mutators: [{name: a}]}", "pipeline.mutators[0].image"},
		{"both image and exec", "pipeline: {validators: [{image: a, exec: b}]}", "pipeline.validators[0].exec"},
		{"a bad image", "pipeline: {mutators: [{image: 'a b:v1'}]}", "pipeline.mutators[0].image"},
		{"a dotted function name", "pipeline: {mutators: [{image: a, name: a.b}]}", "pipeline.mutators[0].name"},
		{"two sources of config", "pipeline: {mutators: [{image: a, configMap: {a: b}, configRef: {kind: A, name: c}}]}", "pipeline.mutators[0].configRef"},
		{"a config outside the package", "pipeline: {mutators: [{image: a, configPath: ../a.yaml}]}", "pipeline.mutators[0].configPath"},
		{"an absolute config", "pipeline: {mutators: [{image: a, configPath: /a.yaml}]}", "pipeline.mutators[0].configPath"},
		{"a configRef with no name", "pipeline: {mutators: [{image: a, configRef: {kind: A}}]}", "pipeline.mutators[0].configRef.name"},
		{"a configRef with no kind", "pipeline: {mutators: [{image: a, configRef: {name: c}}]}", "pipeline.mutators[0].configRef.kind"},
		{"an injector with no name", "injectors: [{kind: A}]", "injectors[0].name"},
		{"an injector that names another namespace", "injectors: [{name: other/a}]", "injectors[0].name"},
		{"two entries of one name", "resources: [{name: a}, {name: a}]", "resources[1].name"},
		{"an entry name with a slash", "resources: [{name: a/b}]", "resources[0].name"},
		{"a template that is no resource", "resources: [{name: a, template: 'kind: A'}]", "resources[0].template"},
		{"two sources of a template", "resources: [{name: a, template: '[]', configMapRef: {name: a, key: b}}]", "resources[0].configMapRef"},
		{"a reference with no key", "resources: [{name: a, configMapRef: {name: a}}]", "resources[0].configMapRef.key"},
		{"two sources of a layer", "namespaceLabels: [{labels: {a: b}, configMapRef: {name: a, key: b}}]", "namespaceLabels[0].configMapRef"},
		{"an unknown Pod Security level", "namespaceLabels: [{labels: {pod-security.kubernetes.io/warn: strict}}]", "namespaceLabels[0].labels[pod-security.kubernetes.io/warn]"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, []string{"spec." + c.field}, refusedFields(variant(t, c.spec)))
		})
	}
}

func TestValidateReportsEveryMistake(t *testing.T) {
	assert.Equal(t, []string{"metadata.name", "spec.upstream", "spec.downstream"}, refusedFields(&v1alpha1.PackageVariant{}))
}
