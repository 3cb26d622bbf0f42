package merge

import (
	"path"
	"slices"
	"strings"
)

// decideSubpackages finds the subpackages that one side deleted and the other worked on. Half a
// subpackage does not render, so each stays or goes whole, apart from what the site added to it. The function tells their files.
func (s *set) decideSubpackages(out *outcome) func(name string) bool {
	var dirs []string
	isDecided := func(name string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name, dir) })
	}
	for _, r := range s.Resources {
		if s.options.DeletionsConflict || !r.Base.IsKptfile() || isDecided(r.Base.Path) {
			continue
		}
		dir := path.Dir(r.Base.Path) + "/"
		switch {
		case r.Local != nil && r.Upstream == nil && !s.upstream.hasDirectory(dir) && s.workedIn(dir):
			out.Conflicts = append(out.Conflicts, Conflict{File: dir, Local: asText("a subpackage with edits")})
		case r.Local == nil && r.Upstream != nil && !s.local.hasDirectory(dir) && s.growsIn(dir):
			out.keepDeleted(dir, "the subpackage")
		default:
			continue
		}
		dirs = append(dirs, dir)
	}
	return isDecided
}

func (v version) hasDirectory(dir string) bool {
	for name := range v.files {
		if strings.HasPrefix(name, dir) {
			return true
		}
	}
	return false
}

// workedIn reports whether a person added or edited something in a directory that upstream did
// not take along to another place.
func (s *set) workedIn(dir string) bool {
	return slices.ContainsFunc(s.Resources, func(r *resource) bool {
		return r.Local != nil && r.Upstream == nil && strings.HasPrefix(r.Local.Path, dir) && (r.Base == nil || worked(r))
	}) || slices.ContainsFunc(s.Texts, func(t *Text) bool {
		return t.Local != nil && strings.HasPrefix(t.Path, dir) && !sameText(t.Base, t.Local)
	})
}

// growsIn reports whether upstream added something to a directory.
func (s *set) growsIn(dir string) bool {
	return slices.ContainsFunc(s.Resources, func(r *resource) bool {
		return r.Base == nil && r.Upstream != nil && strings.HasPrefix(r.Upstream.Path, dir)
	}) || slices.ContainsFunc(s.Texts, func(t *Text) bool {
		return t.Base == nil && t.Upstream != nil && strings.HasPrefix(t.Path, dir)
	})
}
