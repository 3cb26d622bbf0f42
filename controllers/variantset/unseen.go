package variantset

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// patience is how long a set waits for the cache before it reads its children live.
const patience = 5 * time.Second

// unseenWrites are the writes to children that the cache has not shown yet. A plan made without
// them would exceed maxInFlight or, after a revert, take an old success for a new one.
type unseenWrites struct {
	writes map[types.UID]unseenWrite
	last   time.Time
}

type unseenWrite struct {
	generation int64
	deleted    bool
}

func (u *unseenWrites) add(uid types.UID, write unseenWrite) {
	if u.writes == nil {
		u.writes = map[types.UID]unseenWrite{}
	}
	u.writes[uid], u.last = write, time.Now()
}

// observe forgets the writes that the cached children show, and reports whether that is all of them.
func (u *unseenWrites) observe(cached []*v1alpha1.PackageVariant) bool {
	byUID := u.index(cached)
	maps.DeleteFunc(u.writes, func(uid types.UID, write unseenWrite) bool {
		child := byUID[uid]
		if write.deleted {
			return child == nil || child.DeletionTimestamp != nil
		}
		return child != nil && child.Generation >= write.generation
	})
	return len(u.writes) == 0
}

// correct stops waiting for children that somebody has removed since they were written.
func (u *unseenWrites) correct(live []*v1alpha1.PackageVariant) {
	byUID := u.index(live)
	for uid := range u.writes {
		if byUID[uid] == nil {
			u.writes[uid] = unseenWrite{deleted: true}
		}
	}
	u.last = time.Now()
}

func (u *unseenWrites) overdue() bool { return time.Since(u.last) > patience }

func (u *unseenWrites) index(children []*v1alpha1.PackageVariant) map[types.UID]*v1alpha1.PackageVariant {
	byUID := make(map[types.UID]*v1alpha1.PackageVariant, len(u.writes))
	for _, child := range children {
		if _, written := u.writes[child.UID]; written {
			byUID[child.UID] = child
		}
	}
	return byUID
}
