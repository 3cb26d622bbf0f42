package sets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const (
	secondDraft = "edge.app.packagevariant-2"
	// changing is a target whose template has a value, so that changing that opens a draft.
	changing = "{repositories: [{name: edge}], template: {packageContext: {data: {release: VALUE}}}}"
)

func targetAt(value string) string { return strings.Replace(changing, "VALUE", value, 1) }

// beginWithWork publishes edge/app from the set, and leaves a person's file in the draft of its next change.
func beginWithWork(t *testing.T) *space {
	t.Parallel()
	s := begin(t)
	s.apply("targets: [" + targetAt("a") + "]")
	s.Ship("set-edge-app")
	s.apply("targets: [" + targetAt("b") + "]")
	testenv.Expect(s.Space, []porch.Lifecycle{porch.Published, porch.Draft}, (*testenv.Space).Lifecycles)
	s.Ready("set-edge-app")
	s.Write(secondDraft, krm.Files{"extra.yaml": testenv.ConfigMap("extra", map[string]string{"by": "hand"})})
	return s
}

// requireTakenBack checks that a child has the package, and the draft with the work in it, and has opened no other.
func (s *space) requireTakenBack(child string) {
	s.Ready(child)
	s.Still(child)
	require.Equal(s, []porch.Lifecycle{porch.Published, porch.Draft}, s.Lifecycles())
	assert.Equal(s, []string{"edge.app.packagevariant-1", secondDraft}, s.Variant(child).Status.Owned[0].Names)
	assert.Contains(s, s.Files(secondDraft)["extra.yaml"], "by: hand")
	assert.Equal(s, porch.Published, s.Revision("edge.app.main").Spec.Lifecycle)
}

// It follows "Backup and restore" in docs/operations.md.
func TestRestoringFromGitAndManifests(t *testing.T) {
	if onV1Alpha2 {
		t.Skip("v1alpha2 keeps drafts in a database, which is lost too")
	}
	s := beginWithWork(t)
	require.NoError(t, s.controller.Stop())
	// The cluster is lost: nothing is finalized, and only git remains.
	var repositories porch.RepositoryList
	for _, name := range []string{"bp", "edge"} {
		var repository porch.Repository
		s.Get(name, &repository)
		repositories.Items = append(repositories.Items, repository)
		s.Delete(&repository)
	}
	s.Kubectl("", "patch", v1alpha1.Kind, "set-edge-app", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	s.Delete(readSet(s.Space))
	s.expectChildren()

	s.start()
	s.apply("targets: [" + targetAt("b") + "]")
	for _, lost := range repositories.Items {
		s.Repo(lost.Name, func(r *porch.Repository) { r.Spec = lost.Spec })
	}
	s.requireTakenBack("set-edge-app")
	s.await(v1alpha2.ReasonReconciled)
}

func TestADraftWithWorkOutlastsItsTarget(t *testing.T) {
	s := beginWithWork(t)
	s.apply("targets: [{repositories: [{name: edge, packageNames: [other]}]}]")
	s.expectChildren("set-edge-other")
	s.Ready("set-edge-other")
	require.Equal(t, []porch.Lifecycle{porch.DeletionProposed, porch.Draft}, s.Lifecycles())

	s.apply("targets: [" + targetAt("b") + "]")
	s.requireTakenBack("set-edge-app")
	s.expectChildren("set-edge-app")
	assert.Empty(t, s.At("edge", "other").Revisions(), "a draft with nobody's work in it goes")
}

func TestARenamedSetTakesOver(t *testing.T) {
	s := beginWithWork(t)
	s.Kubectl(strings.Replace(manifest("targets: ["+targetAt("b")+"]"), "name: set", "name: next", 1), "apply", "-f", "-")
	s.Stalled("next-edge-app", v1alpha1.ReasonDownstreamOwned)
	s.Delete(readSet(s.Space))
	s.expectChildren("next-edge-app")
	s.requireTakenBack("next-edge-app")
}
