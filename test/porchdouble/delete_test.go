package porchdouble_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func TestCollectGarbage(t *testing.T) {
	for _, c := range []struct {
		reason  string
		webhook bool
		patch   string
		want    []string
	}{
		{reason: "a published revision is destroyed", patch: `{}`, want: []string{draftName}},
		{reason: "the webhook protects it", webhook: true, patch: `{}`},
		{reason: "but not once deletion is proposed", webhook: true, patch: `{"spec":{"lifecycle":"DeletionProposed"}}`, want: []string{draftName}},
		{reason: "one that was let go of is spared", patch: `{"metadata":{"ownerReferences":null}}`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			store := newStore(t, porchdouble.Options{ProtectPublished: c.webhook})
			create(t, store, "app")
			_, err := store.Patch(t.Context(), namespace, draftName, []byte(`{"spec":{"lifecycle":"Proposed"}}`))
			require.NoError(t, err)
			_, err = store.PatchApproval(t.Context(), namespace, draftName, []byte(`{"spec":{"lifecycle":"Published"}}`))
			require.NoError(t, err)
			_, err = store.Patch(t.Context(), namespace, draftName, []byte(c.patch))
			require.NoError(t, err)

			assert.Equal(t, c.want, store.CollectGarbage(owner))
			_, err = store.Get(t.Context(), namespace, draftName)
			assert.Equal(t, c.want != nil, apierrors.IsNotFound(err))
		})
	}
}

func TestTheWebhookRefusesToDeleteAPublishedRevision(t *testing.T) {
	store := newStore(t, porchdouble.Options{ProtectPublished: true})
	_, err := store.Delete(t.Context(), namespace, "bp.app.v1")
	assert.True(t, apierrors.IsForbidden(err), "%v", err)
}
