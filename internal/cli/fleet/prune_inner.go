package fleet

import (
	"fmt"
	"maps"
	"slices"
)

// unreadAmong returns the jobs' packages whose variants, sets and objects the input may lack, as records name them.
func unreadAmong(jobs []*job, recursive bool) map[string]bool {
	unread := map[string]bool{}
	for _, j := range jobs {
		if !recursive || j.action == Failed {
			unread[j.path] = true
		}
	}
	return unread
}

// spareInner returns the removals without those that an unread package may still ask for. They go only together with it.
func (r *runner) spareInner(unwanted []removal, unread map[string]bool) []removal {
	stays, all := maps.Clone(unread), len(unwanted)
	for _, u := range unwanted {
		delete(stays, u.Target)
	}
	for before := -1; before != len(unwanted); {
		before = len(unwanted)
		unwanted = slices.DeleteFunc(unwanted, func(u removal) bool {
			spared := slices.ContainsFunc(u.holders, func(holder string) bool { return stays[holder] })
			stays[u.Target] = spared
			return spared
		})
	}
	if spared := all - len(unwanted); spared > 0 {
		notice := fmt.Sprintf("packages stay because their variant or target was found in a package that stays: %d", spared)
		if !r.Recursive {
			notice += "; --recursive builds them"
		}
		r.notify(notice)
	}
	return unwanted
}
