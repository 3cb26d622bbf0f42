package porch_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// heldLists holds each list until the test ends it. The answer is one revision, named by the list's number.
type heldLists struct {
	porch.API

	sent chan struct{}
	end  chan error
}

func holdLists() (*heldLists, *porch.Store) {
	held := &heldLists{sent: make(chan struct{}, 100), end: make(chan error)}
	return held, porch.NewStore(held)
}

func (h *heldLists) ListRevisions(ctx context.Context, key porch.PackageKey) ([]porchapi.PackageRevision, error) {
	h.sent <- struct{}{}
	revision := porchapi.PackageRevision{Spec: porchapi.RevisionSpec{Repository: key.Repo, PackageName: key.Package}}
	revision.Namespace, revision.Name, revision.Labels = key.Namespace, strconv.Itoa(len(h.sent)), map[string]string{}
	select {
	case err := <-h.end:
		return []porchapi.PackageRevision{revision}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (h *heldLists) finish(err error) {
	h.end <- err
	synctest.Wait()
}

type listCall struct {
	revisions []porchapi.PackageRevision
	err       error
}

func startList(ctx context.Context, client *porch.Store, key porch.PackageKey) *listCall {
	call := &listCall{}
	go func() { call.revisions, call.err = client.List(ctx, key) }()
	synctest.Wait()
	return call
}

func TestListsThatCoverOneRevisionNeverOverlap(t *testing.T) {
	for reason, c := range map[string]struct {
		other   porch.PackageKey
		atFirst int
	}{
		"the same package":      {edgeApp, 1},
		"the same last segment": {porch.PackageKey{Namespace: "default", Repo: "edge", Package: "team/app"}, 1},
		"another package":       {porch.PackageKey{Namespace: "default", Repo: "edge", Package: "db"}, 2},
		"another repository":    {porch.PackageKey{Namespace: "default", Repo: "core", Package: "app"}, 2},
	} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				held, client := holdLists()
				startList(t.Context(), client, edgeApp)
				other := startList(t.Context(), client, c.other)
				assert.Len(t, held.sent, c.atFirst)
				held.finish(nil)
				held.finish(nil)
				require.Len(t, other.revisions, 1)
				assert.Equal(t, c.other, porch.KeyOf(&other.revisions[0]))
			})
		})
	}
}

func TestCallersThatWaitShareTheNextAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, client := holdLists()
		first, second, third := startList(t.Context(), client, edgeApp), startList(t.Context(), client, edgeApp), startList(t.Context(), client, edgeApp)
		held.finish(nil)
		late := startList(t.Context(), client, edgeApp)
		held.finish(nil)
		assert.Equal(t, []string{"1"}, names(first.revisions))
		assert.Equal(t, []string{"2"}, names(second.revisions))
		require.Equal(t, []string{"2"}, names(third.revisions))
		second.revisions[0].Labels["changed"] = "by the caller"
		assert.Empty(t, third.revisions[0].Labels)

		held.finish(nil)
		assert.Equal(t, []string{"3"}, names(late.revisions), "the second list left before this caller asked")
	})
}

func TestAFailedListIsSharedButACancelledOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, client := holdLists()
		impatient, cancel := context.WithCancel(t.Context())
		startList(t.Context(), client, edgeApp)
		sender := startList(impatient, client, edgeApp)
		patient, waiter, last := startList(t.Context(), client, edgeApp), startList(impatient, client, edgeApp), startList(t.Context(), client, edgeApp)
		held.finish(nil)
		cancel()
		synctest.Wait()
		require.ErrorIs(t, sender.err, context.Canceled)
		require.ErrorIs(t, waiter.err, context.Canceled)

		down := errors.New("down")
		held.finish(down)
		require.ErrorIs(t, patient.err, down)
		require.ErrorIs(t, last.err, down)
		assert.Len(t, held.sent, 3)
	})
}
