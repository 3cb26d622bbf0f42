// Package merge is the three-way merge of a package's files, resources and fields.
package merge

import "slices"

// row is one thing in its three versions. A version that lacks it holds the zero value.
type row[T comparable] struct {
	Base, Upstream, Local T
}

// rule pairs things that have the same key. An empty key pairs nothing.
type rule[T comparable] struct {
	key func(T) string
	// inOrder also pairs things that share a key, if there are as many on both sides.
	inOrder bool
	// allows, if set, can veto a pair.
	allows func(a, b T) bool
	// pairs, if set in place of key, returns more pairs beside those known.
	pairs func(as, bs []T, known map[T]T) map[T]T
}

// pair finds for things of as their counterparts in bs, trying each rule on what is left.
func pair[T comparable](as, bs []T, rules []rule[T]) map[T]T {
	pairs, taken := map[T]T{}, map[T]bool{}
	for _, r := range rules {
		if len(pairs) == min(len(as), len(bs)) {
			break
		}
		if r.pairs == nil {
			r.pairByKey(as, bs, pairs, taken)
			continue
		}
		for a, b := range r.pairs(as, bs, pairs) {
			pairs[a], taken[b] = b, true
		}
	}
	return pairs
}

func (r rule[T]) pairByKey(as, bs []T, pairs map[T]T, taken map[T]bool) {
	left, right := map[string][]T{}, map[string][]T{}
	for _, a := range as {
		if _, done := pairs[a]; !done {
			key := r.key(a)
			left[key] = append(left[key], a)
		}
	}
	for _, b := range bs {
		if len(left) > 0 && !taken[b] {
			key := r.key(b)
			right[key] = append(right[key], b)
		}
	}
	for key, group := range left {
		if key == "" || len(group) != len(right[key]) || (len(group) > 1 && !r.inOrder) {
			continue
		}
		for i, a := range group {
			if b := right[key][i]; r.allows == nil || r.allows(a, b) {
				pairs[a], taken[b] = b, true
			}
		}
	}
}

// table holds the rows of three lists, and the order that each list has them in.
type table[T comparable] struct {
	rows                  []*row[T]
	base, upstream, local []*row[T]
}

// tabulate matches each side with the base by inherited, then what both sides added by added.
func tabulate[T comparable](base, upstream, local []T, inherited, added []rule[T]) table[T] {
	var t table[T]
	toUpstream, toLocal := pair(base, upstream, inherited), pair(base, local, inherited)
	ofUpstream, ofLocal := map[T]*row[T]{}, map[T]*row[T]{}
	add := func(r *row[T]) {
		t.rows = append(t.rows, r)
		ofUpstream[r.Upstream], ofLocal[r.Local] = r, r
	}
	for _, b := range base {
		add(&row[T]{Base: b, Upstream: toUpstream[b], Local: toLocal[b]})
	}
	t.base = slices.Clone(t.rows)
	fresh := func(things []T, known map[T]*row[T]) []T {
		return slices.DeleteFunc(slices.Clone(things), func(thing T) bool { return known[thing] != nil })
	}
	newUpstream := fresh(upstream, ofUpstream)
	both := pair(newUpstream, fresh(local, ofLocal), added)
	for _, u := range newUpstream {
		add(&row[T]{Upstream: u, Local: both[u]})
	}
	for _, l := range fresh(local, ofLocal) {
		add(&row[T]{Local: l})
	}
	for _, u := range upstream {
		t.upstream = append(t.upstream, ofUpstream[u])
	}
	for _, l := range local {
		t.local = append(t.local, ofLocal[l])
	}
	return t
}

// within returns the things of list that others holds too.
func within[T comparable](list, others []T) []T {
	held := make(map[T]bool, len(others))
	for _, thing := range others {
		held[thing] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(thing T) bool { return !held[thing] })
}

// interleave joins two orders. What both hold comes in the order of spine, which is one of them.
// Everything else follows what precedes it in its own list, first's before second's.
func interleave[T comparable](spine, first, second []T) []T {
	shared := within(within(spine, first), second)
	slot := make(map[T]int, len(shared))
	slots := make([][]T, len(shared)+1)
	for i, thing := range shared {
		slot[thing], slots[i+1] = i+1, []T{thing}
	}
	for _, list := range [][]T{first, second} {
		at := 0
		for _, thing := range list {
			if i, isShared := slot[thing]; isShared {
				at = i
			} else {
				slots[at] = append(slots[at], thing)
			}
		}
	}
	return slices.Concat(slots...)
}

// choose is the three-way merge of a value that needs no review: local wins if it changed.
func choose[T comparable](base, upstream, local T) T {
	if local == base {
		return upstream
	}
	return local
}
