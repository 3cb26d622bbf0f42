package porchdouble_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func assertOnlyTheMarkerSurvived(t *testing.T, revision *porch.PackageRevision) {
	t.Helper()
	assert.Empty(t, revision.OwnerReferences)
	assert.Empty(t, revision.Labels)
	assert.Equal(t, "yes", revision.Spec.PackageMetadata.Annotations["marker"])
}

func TestLoseOwnersHitsThatManyCreates(t *testing.T) {
	store := newStore(t, porchdouble.Options{})
	store.LoseOwners(namespace, "edge", 1)
	assertOnlyTheMarkerSurvived(t, create(t, store, "app"))
	assert.Len(t, create(t, store, "next").OwnerReferences, 1)
}

func TestACreateWhoseClientLeavesLosesItsOwners(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, porchdouble.Options{})
		store.SetDelay(namespace, "edge", time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := store.Create(ctx, cloneRequest("app"))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assertOnlyTheMarkerSurvived(t, get(t, store, draftName))
	})
}

func TestOverlappingWritesToOneRepository(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, porchdouble.Options{})
		store.SetDelay(namespace, "edge", time.Minute)
		slow := make(chan error)
		go func() {
			_, err := store.Create(t.Context(), cloneRequest("app"))
			slow <- err
		}()
		synctest.Wait()
		store.SetDelay(namespace, "edge", 0)

		_, err := store.Create(t.Context(), cloneRequest("app"))
		assert.True(t, apierrors.IsConflict(err), "the same create twice at once: %v", err)
		assertOnlyTheMarkerSurvived(t, create(t, store, "other"))
		require.NoError(t, <-slow)
		assert.Equal(t, 1, store.OverlappingWrites(namespace, "edge"))
		assert.Len(t, get(t, store, draftName).OwnerReferences, 1)
	})
}

func TestMissEventsHidesThatManyEvents(t *testing.T) {
	store := newStore(t, porchdouble.Options{})
	events := record(t, store)
	create(t, store, "app")
	store.MissEvents(namespace, 1)
	_, err := store.Delete(t.Context(), namespace, draftName)
	require.NoError(t, err)
	create(t, store, "next")
	assert.Equal(t, []string{"ADDED " + draftName, "ADDED edge.next.w"}, *events)
}

func TestDownRefusesEverythingAndLosesNothing(t *testing.T) {
	store := newStore(t, porchdouble.Options{})
	created := create(t, store, "app")
	store.SetDown(true)
	_, getErr := store.Get(t.Context(), namespace, draftName)
	_, listErr := store.List(t.Context(), porchdouble.Filter{})
	_, deleteErr := store.Delete(t.Context(), namespace, draftName)
	for _, err := range []error{getErr, listErr, deleteErr} {
		assert.True(t, apierrors.IsServiceUnavailable(err), "%v", err)
	}
	store.SetDown(false)
	assert.Equal(t, created, get(t, store, draftName))
}

func TestUnregisteringKeepsOnlyWhatIsInGit(t *testing.T) {
	store := newStore(t, porchdouble.Options{})
	create(t, store, "app")
	events := record(t, store)
	store.RemoveRepository(namespace, "edge")
	_, err := store.Get(t.Context(), namespace, draftName)
	require.ErrorContains(t, err, `repositories.config.porch.kpt.dev "edge" not found`)

	store.AddRepository(repository("edge"))
	assertOnlyTheMarkerSurvived(t, get(t, store, draftName))
	assert.Equal(t, []string{"DELETED " + draftName, "ADDED " + draftName}, *events)
}
