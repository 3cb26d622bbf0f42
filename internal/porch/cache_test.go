package porch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/internal/porch"
)

func cachedNames(t *testing.T, cache *porch.Cache) []string {
	revisions, err := cache.Package("default", "edge", "app")
	require.NoError(t, err)
	return names(revisions)
}

func TestOnlyAGetProvesThatARevisionIsGone(t *testing.T) {
	store, client := newPorch(t)
	cache := client.Cache
	_, err := cache.Package("default", "edge", "app")
	require.ErrorIs(t, err, porch.ErrNotSynced, "an empty cache is no empty package")
	_, err = cache.Refresh(t.Context(), porch.PackageKey{})
	require.NoError(t, err)

	store.SetUnreachable("default", "edge", true)
	_, err = cache.Refresh(t.Context(), porch.PackageKey{})
	require.Error(t, err)
	assert.Equal(t, []string{"edge.app.main", "edge.app.v1"}, cachedNames(t, cache))

	store.SetUnreachable("default", "edge", false)
	_, err = store.Delete(t.Context(), "default", "edge.app.v1")
	require.NoError(t, err)
	_, err = cache.Refresh(t.Context(), porch.PackageKey{})
	require.NoError(t, err)
	assert.Equal(t, []string{"edge.app.main"}, cachedNames(t, cache))
}

func TestChangesAreAnnouncedWhateverTheResourceVersion(t *testing.T) {
	_, client := newPorch(t)
	cache := client.Cache
	var announced []porch.PackageKey
	cache.Subscribe(func(key porch.PackageKey) { announced = append(announced, key) })
	revision, err := client.Get(t.Context(), "default", "edge.app.v1")
	require.NoError(t, err)

	cache.Observe(revision, false)
	cache.Observe(revision, false)
	assert.Len(t, announced, 1, "a repeat is no change")

	owned := revision.DeepCopy()
	owned.OwnerReferences = []metav1.OwnerReference{{UID: "variant"}}
	cache.Observe(owned, false)
	assert.Equal(t, []porch.PackageKey{edgeApp, edgeApp}, announced)
	assert.Equal(t, []porch.PackageKey{edgeApp}, cache.ClaimedBy("variant"))

	cache.Observe(owned, true)
	assert.Empty(t, cache.ClaimedBy("variant"))
}
