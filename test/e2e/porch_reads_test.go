package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
)

func TestPorchSelectsRevisions(t *testing.T) {
	s := porchOnly(t, nil)
	cloneByHand(s, "w")
	cloneByHand(s.At("edge", "team/app"), "x")
	cloneByHand(s.At("edge", "other"), "w")
	for _, c := range []struct {
		reason string
		fields client.MatchingFields
		want   []string
	}{
		{"a repository, with its branch head", client.MatchingFields{"spec.repository": "bp"}, []string{"bp.app.main", release1}},
		{"a name also selects longer paths", client.MatchingFields{"spec.repository": "edge", "spec.packageName": "app"}, []string{"edge.app.w", "edge.team.app.x"}},
		{"a path selects only itself", client.MatchingFields{"spec.packageName": "team/app"}, []string{"edge.team.app.x"}},
		{"a workspace", client.MatchingFields{"spec.workspaceName": "w"}, []string{"edge.app.w", "edge.other.w"}},
		{"a lifecycle", client.MatchingFields{"spec.lifecycle": "Published"}, []string{"bp.app.main", release1}},
		{"a number", client.MatchingFields{"spec.revision": "1"}, []string{release1}},
	} {
		assert.ElementsMatch(t, c.want, selected(s, c.fields), c.reason)
	}
	assert.Len(t, selected(s, client.Limit(1)), 5, "limit is ignored")
	refused(s, s.Client.List(s.Context(), &porch.PackageRevisionList{}, client.MatchingFields{"spec.x": "y"}), http.StatusBadRequest, "not a known field selector")
}

func TestPorchTellsAMissingRevisionFromAMissingRepository(t *testing.T) {
	s := porchOnly(t, nil)
	for name, kind := range (data{"edge.app.none": "packagerevisions", "none.app.w": "repositories"}) {
		answer := refused(s, tryGet(s, name), http.StatusNotFound, "not found")
		require.NotNil(t, answer.Details)
		assert.Equal(t, kind, answer.Details.Kind)
	}
}

func TestPorchListsWithoutAnUnreachableRepository(t *testing.T) {
	s := porchOnly(t, nil)
	name := cloneByHand(s, "w").Name
	s.SetUnreachable("edge", true)
	assert.ElementsMatch(t, []string{"bp.app.main", release1}, selected(s))
	refused(s, tryGet(s, name), http.StatusInternalServerError, "")

	s.SetUnreachable("edge", false)
	s.Eventually(func(s *Space) { assert.Contains(s, selected(s), name) })
}
