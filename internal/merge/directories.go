package merge

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// separateFilesFromDirectories resolves each path that is a file on one side and a directory on
// the other. The local one moves aside if upstream wins; upstream's is left out otherwise.
func (s *set) separateFilesFromDirectories(out *outcome) {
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

func (s *set) separate(out *outcome, name, aside string) Conflict {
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
