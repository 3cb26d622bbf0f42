package fanout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestValidate(t *testing.T) {
	const listed = "targets: [{repositories: [{name: a}]}]"
	template := func(text string) string { return "targets: [{repositories: [{name: a}], template: {" + text + "}}]" }
	const at = "spec.targets[0].template."

	for _, c := range []struct{ reason, spec, field, detail string }{
		{"the upstream is required", "upstream: null, " + listed, "spec.upstream", "Required"},
		{"track excludes a revision", "upstream: {repo: a, package: b, revision: 1, track: latest}, " + listed, "spec.upstream.track", "cannot be combined"},
		{"a set needs a target", "targets: []", "spec.targets", "at least one"},
		{"an entry needs a source", "targets: [{repositories: []}]", "spec.targets[0]", "exactly one"},
		{"an entry has one source", "targets: [{repositories: [{name: a}], repositorySelector: {}}]", "spec.targets[0]", "exactly one"},
		{"a package needs a name", "targets: [{repositories: [{name: a, packageNames: ['']}]}]", "spec.targets[0].repositories[0].packageNames[0]", "Required"},
		{"an object selector needs a kind", "targets: [{objectSelector: {apiVersion: v1}}]", "spec.targets[0].objectSelector.kind", "Required"},
		{"an API version has one slash", "targets: [{objectSelector: {apiVersion: a/b/c, kind: D}}]", "spec.targets[0].objectSelector.apiVersion", "a/b/c"},
		{"a wave is a selector", listed + ", rollout: {waves: [{matchExpressions: [{key: a, operator: Is}]}]}", "spec.rollout.waves[0].matchExpressions[0].operator", "Is"},
		{"no place would never finish", listed + ", rollout: {maxInFlight: 0}", "spec.rollout.maxInFlight", "1 or more"},
		{"a string is a percentage", listed + ", rollout: {maxInFlight: '3'}", "spec.rollout.maxInFlight", "percentage"},
		{"a limit is not negative", listed + ", maxDeletions: -1", "spec.maxDeletions", "negative"},
		{"a value excludes its expression", template("downstream: {repo: a, repoExpr: repoDefault}"), at + "downstream.repoExpr", "not both"},
		{"repoExpr runs before the repository is known", template("downstream: {repoExpr: repository.name}"), at + "downstream.repoExpr", "undeclared reference to 'repository'"},
		{"an expression must parse", template("labelExprs: [{key: a, valueExpr: 'target.'}]"), at + "labelExprs[0].valueExpr", "column 8"},
		{"an expression returns a string", template("packageContext: {removeKeyExprs: ['1 + 1']}"), at + "packageContext.removeKeyExprs[0]", "not int"},
		{"an injector needs a name", template("injectors: [{kind: ConfigMap}]"), at + "injectors[0].name", "Required"},
		{"a variant's rules hold", template("pipeline: {mutators: [{image: a, name: b.c}]}"), at + "pipeline.mutators[0].name", "dot"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			if errs := fanout.Validate(newSet(t, c.spec)); assert.Len(t, errs, 1) {
				assert.Equal(t, c.field, errs[0].Field)
				assert.Contains(t, errs[0].Error(), c.detail)
			}
		})
	}
}

func TestValidateReportsEveryMistake(t *testing.T) {
	set := newSet(t, "upstream: {repo: bp}, targets: [{}, {repositorySelector: {}, template: {adoptionPolicy: all, downstream: {packageExpr: nobody}}}]")
	assert.Len(t, fanout.Validate(set), 4)
}
