package sets

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestTargetsComeAndGo(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.repo("east", "region", "e")
	s.apply(`targets: [
		{repositorySelector: {matchExpressions: [{key: region, operator: Exists}]}, template: {labelExprs: [{key: region, valueExpr: repository.labels.region}]}},
		{objectSelector: {apiVersion: v1, kind: ConfigMap, name: red}, template: {downstream: {repo: edge, packageExpr: "'teams/' + target.name"}}}]`)
	s.await(v1alpha2.ReasonReconciled, "1 of 1")

	s.Source("blue", nil)
	s.Source("red", nil)
	s.repo("west", "region", "w")
	s.expectChildren("set-east-app", "set-edge-teams-red", "set-west-app")

	s.Kubectl("", "label", "--overwrite", "repository", "east", "region=north")
	testenv.Expect(s.Space, "north", func(s *testenv.Space) string { return s.Variant("set-east-app").Spec.Labels["region"] })
	s.Kubectl("", "label", "repository", "west", "region-")
	s.expectChildren("set-east-app", "set-edge-teams-red")
	assert.Equal(t, v1alpha2.Counts{Desired: 2, Updated: 2, Ready: 2}, s.await(v1alpha2.ReasonReconciled, "2 of 2").Counts)
}

func TestBadTargetKeepsItsChild(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.repo("east", "region", "e")
	s.apply("targets: [{repositories: [{name: edge}]}]")
	s.await(v1alpha2.ReasonReconciled)
	before := s.Variant("set-edge-app")

	s.apply("targets: [{repositories: [{name: edge}, {name: east}], template: {labelExprs: [{key: region, valueExpr: repository.labels.region}]}}]")
	status := s.await(v1alpha2.ReasonTargetError, "target edge/app", "labelExprs[0].valueExpr")
	assert.True(t, meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled))
	assert.Equal(t, "edge/app", status.Failures[0].Name)
	s.expectChildren("set-east-app", "set-edge-app")
	assert.Equal(t, before.Generation, s.Variant("set-edge-app").Generation)

	s.Kubectl("", "label", "repository", "edge", "region=x")
	s.await(v1alpha2.ReasonReconciled)
	assert.Equal(t, before.UID, s.Variant("set-edge-app").UID)
}

func TestMistakesDeleteNothing(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.apply("targets: [{repositories: [{name: edge}]}]")
	s.await(v1alpha2.ReasonReconciled)
	selecting := func(kind string) string { return "targets: [{objectSelector: {apiVersion: v1, kind: " + kind + "}}]" }

	for _, c := range []struct{ spec, reason, message string }{
		{"targets: []", v1alpha2.ReasonValidationError, "spec.targets"},
		{"targets: [{repositories: [{name: edge}], template: {downstream: {packageExpr: '1 +'}}}]", v1alpha2.ReasonValidationError, "packageExpr"},
		{"upstream: {repo: bp, package: ap, workspaceName: v1}, targets: [{repositories: [{name: edge}]}]", v1alpha2.ReasonUpstreamNotFound, "bp/ap"},
		{selecting("Secret"), v1alpha2.ReasonSourceForbidden, "Secrets"},
		{selecting("Namespace"), v1alpha2.ReasonSourceForbidden, "--cluster-scoped-kinds"},
		{selecting("ServiceAccount"), v1alpha2.ReasonSourceForbidden, `resources: ["serviceaccounts"]`},
		{selecting("Configmap"), v1alpha2.ReasonTargetError, "not served"},
	} {
		s.apply(c.spec)
		s.await(c.reason, c.message)
		require.Nil(t, s.Variant("set-edge-app").DeletionTimestamp, c.spec)
	}
}

func TestFailingChildIsNamed(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.apply("targets: [{repositories: [{name: edge}], template: {" + script(`"fail('no')"`) + "}}]")
	status := s.await(v1alpha2.ReasonChildFailed, "set-edge-app", v1alpha1.ReasonRenderFailed)
	assert.Equal(t, v1alpha2.Counts{Desired: 1, Updated: 1, Failing: 1}, status.Counts)
	assert.Regexp(t, `DESIRED +UPDATED +READY +PUBLISHED +FAILING .*\nset +1 +1 +0 +0 +1 +ChildFailed`, s.Kubectl("", "get", "packagevariantsets"))
}

// script returns a template's pipeline that runs the Starlark source which a CEL expression gives.
func script(expression string) string {
	return fmt.Sprintf("pipeline: {mutators: [{image: %q, configMapExprs: [{key: source, valueExpr: %q}]}]}", testenv.Starlark("").Image, expression)
}
