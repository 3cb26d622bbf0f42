package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// shared lists values in the order of their first appearance, each with the packages that have it.
type shared[T any] struct {
	values  []T
	targets [][]string
	index   map[string]int
}

func (s *shared[T]) add(key string, value T, target string) {
	at, found := s.index[key]
	if !found {
		if s.index == nil {
			s.index = map[string]int{}
		}
		at, s.index[key] = len(s.values), len(s.values)
		s.values, s.targets = append(s.values, value), append(s.targets, nil)
	}
	s.targets[at] = slices.Compact(append(s.targets[at], target))
}

// patchGroup is the fragments that the same packages need.
type patchGroup struct {
	targets   []string
	fragments []mutate.Fragment
}

// groupFragments puts the group that most packages share first.
func groupFragments(results []fleet.Result) ([]patchGroup, error) {
	var fragments shared[mutate.Fragment]
	for _, result := range results {
		for _, fragment := range result.Fragments {
			patches, err := mutate.PatchesOf(fragment)
			if err != nil {
				return nil, err
			}
			fragments.add(fmt.Sprintf("%q %s", patches[0].Target, patches[0].Patch), fragment, result.Target)
		}
	}
	var groups []patchGroup
	for i, targets := range fragments.targets {
		at := slices.IndexFunc(groups, func(g patchGroup) bool { return slices.Equal(g.targets, targets) })
		if at < 0 {
			at, groups = len(groups), append(groups, patchGroup{targets: targets})
		}
		groups[at].fragments = append(groups[at].fragments, fragments.values[i])
	}
	slices.SortStableFunc(groups, func(a, b patchGroup) int { return cmp.Compare(len(b.targets), len(a.targets)) })
	return groups, nil
}

// writePatches prints a YAML document for each group. Its comment names all of the group's packages, so that the user knows where to add it.
func writePatches(w io.Writer, results []fleet.Result) error {
	groups, err := groupFragments(results)
	if err != nil {
		return err
	}
	for i, group := range groups {
		patches, err := mutate.PatchesOf(group.fragments...)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(w, "---")
		}
		fmt.Fprintln(w, "# For", escape.Line(strings.Join(group.targets, ", ")))
		if err := writeYAML(w, map[string][]v1alpha1.Patch{"patches": patches}); err != nil {
			return err
		}
	}
	return nil
}

// writeUndeclared names the edits that remain once the patches are in the spec.
func writeUndeclared(w io.Writer, results []fleet.Result) {
	var left shared[engine.Undeclared]
	for _, result := range results {
		for _, edit := range result.Undeclared {
			left.add(edit.Place+"\n"+edit.Why, edit, result.Target)
		}
	}
	for i, edit := range left.values {
		fmt.Fprintf(w, "stays an edit in %s\n  %s: %s\n", listTargets(left.targets[i], escape.Line), escape.Line(edit.Place), escape.Line(edit.Why))
	}
}
