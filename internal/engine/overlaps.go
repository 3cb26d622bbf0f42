package engine

import (
	"slices"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// overlaps finds the differences that are at, around or inside the place of another, at a cost that does not grow with their number.
type overlaps struct {
	all []merge.Difference
	// at and inside hold indices into all, by place.
	at, inside map[string][]int
}

func overlapsOf(differences []merge.Difference) overlaps {
	o := overlaps{differences, map[string][]int{}, map[string][]int{}}
	for i, difference := range differences {
		places := placesOf(difference)
		for depth, place := range places {
			if depth == len(places)-1 {
				o.at[place] = append(o.at[place], i)
			} else {
				o.inside[place] = append(o.inside[place], i)
			}
		}
	}
	return o
}

// placesOf returns the places from a difference's resource down to its value. A comment or a move has none.
func placesOf(difference merge.Difference) (places []string) {
	if difference.Aspect != merge.OfValue {
		return nil
	}
	place := difference.File
	if difference.Document != nil {
		place += "\x00" + difference.Document.CurrentID()
	}
	places = append(places, place)
	for _, step := range difference.Path {
		place += "\x00" + step
		places = append(places, place)
	}
	return places
}

// with returns the differences that overlap a change, in their order.
func (o overlaps) with(change merge.Difference) (found []merge.Difference) {
	var indices []int
	places := placesOf(change)
	for depth, place := range places {
		if indices = append(indices, o.at[place]...); depth == len(places)-1 {
			indices = append(indices, o.inside[place]...)
		}
	}
	slices.Sort(indices)
	for _, i := range indices {
		found = append(found, o.all[i])
	}
	return found
}

// hasAlike reports whether one of the differences, which are of the same package, puts the same value in the same place.
func (o overlaps) hasAlike(change merge.Difference) bool {
	return slices.ContainsFunc(o.with(change), func(other merge.Difference) bool {
		return len(change.Path) == len(other.Path) && yamlnode.StrictEqual(change.After, other.After)
	})
}

// withoutAlike returns the changes that others does not make too.
func withoutAlike(changes, others []merge.Difference) []merge.Difference {
	return slices.DeleteFunc(slices.Clone(changes), overlapsOf(others).hasAlike)
}
