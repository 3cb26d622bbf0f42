package merge

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// holdSubpackages finds the subpackages that one side deleted and the other worked on. Half a
// subpackage does not render, so each stays as it is locally. The function tells their files.
func (s *Set) holdSubpackages(out *Outcome) func(name string) bool {
	var dirs []string
	held := func(name string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name, dir) })
	}
	for _, r := range s.Resources {
		if s.options.DeletionsConflict || !r.Base.IsKptfile() || held(r.Base.Path) {
			continue
		}
		dir := path.Dir(r.Base.Path) + "/"
		switch {
		case r.Local != nil && r.Upstream == nil && !s.upstream.hasDirectory(dir) && s.workedIn(dir):
			out.keep(dir, "the subpackage", true)
		case r.Local == nil && r.Upstream != nil && !s.local.hasDirectory(dir) && s.growsIn(dir):
			out.keep(dir, "the subpackage", false)
		default:
			continue
		}
		dirs = append(dirs, dir)
	}
	return held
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
func (s *Set) workedIn(dir string) bool {
	return slices.ContainsFunc(s.Resources, func(r *Resource) bool {
		return r.Local != nil && r.Upstream == nil && strings.HasPrefix(r.Local.Path, dir) && (r.Base == nil || s.worked(r))
	}) || slices.ContainsFunc(s.Texts, func(t *Text) bool {
		return t.Local != nil && strings.HasPrefix(t.Path, dir) && len(t.Edits()) > 0
	})
}

// growsIn reports whether upstream added something to a directory.
func (s *Set) growsIn(dir string) bool {
	return slices.ContainsFunc(s.Resources, func(r *Resource) bool {
		return r.Base == nil && r.Upstream != nil && strings.HasPrefix(r.Upstream.Path, dir)
	}) || slices.ContainsFunc(s.Texts, func(t *Text) bool {
		return t.Base == nil && t.Upstream != nil && strings.HasPrefix(t.Path, dir)
	})
}

// separateFilesFromDirectories resolves each path that is a file on one side and a directory on
// the other. The local one moves aside if upstream wins; upstream's is left out otherwise.
func (s *Set) separateFilesFromDirectories(out *Outcome) {
	result, clashes := version{files: out.Files}, map[string]bool{}
	for name := range out.Files {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if _, isFile := out.Files[dir]; isFile {
				clashes[dir] = true
			}
		}
	}
	for _, name := range out.Files.Paths() {
		if !clashes[name] {
			continue
		}
		aside := name + ".local"
		for taken := true; taken; {
			if _, taken = out.Files[aside]; taken || result.hasDirectory(aside+"/") {
				aside, taken = aside+".local", true
			}
		}
		out.Conflicts = append(out.Conflicts, s.separate(out, name, aside))
	}
}

func (s *Set) separate(out *Outcome, name, aside string) Conflict {
	_, localIsFile := s.local.files[name]
	for _, file := range out.Files.Paths() {
		if file != name && !strings.HasPrefix(file, name+"/") {
			continue
		}
		isLocal := (file == name) == localIsFile
		if isLocal && !s.options.LocalWins {
			out.Files[aside+strings.TrimPrefix(file, name)] = out.Files[file]
		}
		if isLocal != s.options.LocalWins {
			delete(out.Files, file)
		}
	}
	upstream, local := "a file", "a directory"
	if localIsFile {
		upstream, local = local, upstream
	}
	if !s.options.LocalWins {
		local += " that is now " + aside
	}
	return Conflict{File: name, Upstream: yaml.NewScalarRNode(upstream).YNode(), Local: yaml.NewScalarRNode(local).YNode()}
}
