package sets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const oneTarget = "targets: [{repositories: [{name: east}]}], "

// selectors are specs that take the labels of one selector.
var selectors = map[string]string{
	"targets[0].repositorySelector": "targets: [{repositorySelector: {matchLabels: {%s}}}]",
	"targets[0].objectSelector":     "targets: [{objectSelector: {apiVersion: config.porch.kpt.dev/v1alpha1, kind: Repository, matchLabels: {%s}}}]",
	"overrides[0].selector":         oneTarget + "overrides: [{selector: {matchLabels: {%s}}, template: {labels: {a: b}}}]",
	"rollout.waves[0]":              oneTarget + "rollout: {waves: [{matchLabels: {%s}}]}",
}

func (s *space) send(spec, labels string, command ...string) error {
	body, err := yaml.YAMLToJSON([]byte(manifest(fmt.Sprintf(spec, labels))))
	require.NoError(s, err)
	output, err := env.Kubectl(string(body), append(command, "--namespace", s.Namespace, "-f", "-")...)
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func TestTheCRDRefusesALabelWithNoValue(t *testing.T) {
	t.Parallel()
	s := &space{Space: env.NewSpace(t), t: t}
	specs := map[string]string{
		"selectors[0].labels":    "targets: [{repositories: [{name: a}], template: {pipeline: {mutators: [{image: a, selectors: [{labels: {%s}}]}]}}}]",
		"exclude[0].annotations": "targets: [{repositories: [{name: a}], template: {pipeline: {validators: [{image: a, exclude: [{annotations: {%s}}]}]}}}]",
	}
	for at, spec := range selectors {
		specs[at+".matchLabels"] = spec
	}
	for at, spec := range specs {
		refuses := func(command ...string) {
			err := s.send(spec, "ring: null", command...)
			require.ErrorContains(t, err, at+"[ring]", command)
			require.ErrorContains(t, err, "has no value", command)
		}
		refuses("create")
		refuses("apply", "--server-side")
		require.NoError(t, s.send(spec, `ring: ""`, "apply", "--server-side"))
		refuses("apply", "--server-side")
		refuses("replace")
		s.Kubectl("", "delete", "packagevariantset", "set")
	}
}

func TestClientSideApplyWidensNoSelector(t *testing.T) {
	t.Parallel()
	for at, spec := range selectors {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			s := begin(t)
			s.repo("east", "ring", "first")
			// Which of these reach the server with their null depends on the versions of kubectl and the server.
			isStopped := func(children ...string) {
				if err := s.send(spec, "ring: null", "apply"); err != nil {
					require.ErrorContains(t, err, at+".matchLabels[ring]")
					t.Log("refused by the CRD")
					return
				}
				s.await(v1alpha2.ReasonValidationError, at+".matchLabels[ring]", "has no value")
				assert.ElementsMatch(t, children, s.Variants())
				t.Log("stalled by the controller")
			}
			isStopped()
			require.NoError(t, s.send(spec, "ring: first", "apply"))
			s.await(v1alpha2.ReasonReconciled, "1 of 1")
			isStopped(s.Variants()...)

			if strings.HasSuffix(at, "repositorySelector") {
				require.NoError(t, s.send(spec, "", "apply"))
				s.recheck()
				assert.Contains(t, s.Variants(), "set-edge-app", "a selector with no labels is meant to match all")
			}
		})
	}
}
