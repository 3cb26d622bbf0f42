package porch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

func TestTheOrderOfPublications(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	cache := newCache(nil)
	cache.synced[""] = true
	observe := func(name string, lifecycle porchapi.Lifecycle, reported int64) {
		revision := &porchapi.PackageRevision{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}}
		revision.Spec = porchapi.RevisionSpec{Repository: name, PackageName: "app", Lifecycle: lifecycle, Revision: 1}
		revision.Status.PublishedAt = metav1.NewTime(at(reported))
		revision.Status.SelfLock = &porchapi.Lock{Git: &porchapi.GitLock{Repo: "https://git.example.com/sites", Commit: name}}
		cache.Observe(revision, false)
	}
	observe("found-new", porchapi.Published, 20)
	observe("found-old", porchapi.Published, 10)
	observe("second", porchapi.Proposed, 0)
	observe("first", porchapi.Proposed, 0)
	observe("open", porchapi.Draft, 0)
	observe("first", porchapi.Published, 40)
	observe("second", porchapi.Published, 30) // the time of its draft
	observe("first", porchapi.Published, 41)

	all, err := cache.Publications("ns")
	require.NoError(t, err)
	named := map[string]Publication{}
	for _, publication := range all[cache.GitAddress(PackageKey{"ns", "first", "app"})] {
		named[publication.Name] = publication
	}
	madeBy := map[string]int64{"found-old": 10, "found-new": 20, "first": 50, "second": 50}
	require.Len(t, named, len(madeBy))
	order := []string{"found-old", "found-new", "first", "second"}
	for i, a := range order {
		for j, b := range order {
			assert.Equal(t, i > j, named[a].Follows(named[b], at(madeBy[b])), "%s follows %s", a, b)
		}
	}
}
