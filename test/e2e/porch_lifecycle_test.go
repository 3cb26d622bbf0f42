package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
)

func TestPorchNumbersPublishedRevisions(t *testing.T) {
	s := porchOnly(t, nil)
	var name string
	events := announced(s, func() {
		s.Publish("first", nil)
		name = s.Publish("second", Files{"new.txt": "new"})
	})
	second, head := s.Revision(name), s.Revision("edge.app.main")

	assert.EqualValues(t, 2, second.Spec.Revision)
	assert.Equal(t, "app/v2", second.Status.SelfLock.Git.Ref)
	assert.Equal(t, "true", second.Labels[porch.LatestLabel])
	assert.Empty(t, s.Revision("edge.app.first").Labels)
	assert.EqualValues(t, porch.BranchHead, head.Spec.Revision)
	assert.Equal(t, porch.Published, head.Spec.Lifecycle)
	assert.Equal(t, second.ResourceVersion, head.ResourceVersion)
	assert.Contains(t, s.Files(head.Name), "new.txt")
	assert.Contains(t, events, "MODIFIED "+name)
	assert.NotContains(t, events, "ADDED "+head.Name)
	assert.NotContains(t, events, "MODIFIED "+head.Name)

	s.SetLifecycle(name, porch.DeletionProposed)
	s.Delete(second)
	assert.NoError(t, tryGet(s, head.Name), "the branch head outlives its revision")
}

func TestPorchChangesTheVersionOnlyByACommit(t *testing.T) {
	s := porchOnly(t, nil)
	revision := cloneByHand(s, "w")
	for _, c := range []struct {
		reason, patch string
		approval      bool
		commits       bool
	}{
		{reason: "a draft's labels", patch: `{"metadata":{"labels":{"a":"1"}}}`, commits: true},
		{reason: "proposing", patch: `{"spec":{"lifecycle":"Proposed"}}`, commits: true},
		{reason: "withdrawing", patch: `{"spec":{"lifecycle":"Draft"}}`},
		{reason: "proposing again", patch: `{"spec":{"lifecycle":"Proposed"}}`, commits: true},
		{reason: "a proposal's labels", patch: `{"metadata":{"labels":{"a":"2"}}}`},
		{reason: "publishing", patch: `{"spec":{"lifecycle":"Published"}}`, approval: true, commits: true},
		{reason: "a published revision's labels", patch: `{"metadata":{"labels":{"a":"3"}}}`},
		{reason: "proposing deletion", patch: `{"spec":{"lifecycle":"DeletionProposed"}}`},
		{reason: "withdrawing that", patch: `{"spec":{"lifecycle":"Published"}}`},
	} {
		before := revision.DeepCopy()
		if c.approval {
			require.NoError(t, s.Client.SubResource("approval").Patch(s.Context(), revision, mergePatch(c.patch)), c.reason)
		} else {
			require.NoError(t, s.Client.Patch(s.Context(), revision, mergePatch(c.patch)), c.reason)
		}
		assert.NotEqual(t, before, revision, c.reason)
		assert.Equal(t, c.commits, before.ResourceVersion != revision.ResourceVersion, c.reason)
	}
}

func TestPorchRefusesUpdates(t *testing.T) {
	s := porchOnly(t, nil)
	draft, published := cloneByHand(s, "w"), s.Revision(release1)
	publish := mergePatch(`{"spec":{"lifecycle":"Published"}}`)
	const invalid = http.StatusUnprocessableEntity

	refused(s, s.Client.SubResource("approval").Patch(s.Context(), draft, publish), invalid, "only Proposed packages can be approved")
	s.SetLifecycle(draft.Name, porch.Proposed)
	refused(s, s.Client.Patch(s.Context(), draft, publish), invalid, "value can be only updated to Draft,Proposed")
	refused(s, s.Client.Update(s.Context(), draft), http.StatusInternalServerError, "the object has been modified")
	refused(s, s.Client.SubResource("approval").Patch(s.Context(), draft, mergePatch(`{"metadata":{"resourceVersion":"old"},"spec":{"lifecycle":"Published"}}`)),
		http.StatusInternalServerError, "the object has been modified")
	refused(s, s.Client.Patch(s.Context(), published, mergePatch(`{"metadata":{"labels":null}}`)), invalid, porch.LatestLabel)
	refused(s, s.Client.Patch(s.Context(), published, mergePatch(`{"spec":{"lifecycle":"Draft"}}`)), invalid, "spec can only update")
}

func TestPorchDropsAnOwnerWhileProposingDeletion(t *testing.T) {
	s := porchOnly(t, nil)
	owner := s.Source("owner", nil)
	revision := s.NewRevision("w", porch.Task{Type: porch.TaskInit, Init: &porch.InitTask{}})
	revision.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}}
	s.Create(revision)
	s.Approve(revision.Name)
	assert.Len(t, s.Newest().OwnerReferences, 1)
	assert.Empty(t, s.Revision("edge.app.main").OwnerReferences)

	require.NoError(t, s.Client.Patch(s.Context(), revision, mergePatch(`{"metadata":{"ownerReferences":null},"spec":{"lifecycle":"DeletionProposed"}}`)))
	assert.Empty(t, s.Newest().OwnerReferences)
	assert.Equal(t, lifecycles{porch.DeletionProposed}, s.Lifecycles())
}
