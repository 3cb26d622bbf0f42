package kptfile

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	upstreamKey = "upstream"
	lockKey     = "upstreamLock"
	gitKey      = "git"
)

// Lock is the upstream commit that a package was cloned from or last upgraded to.
type Lock struct{ Repo, Directory, Ref, Commit string }

// SameSource reports whether both locks name one package of one repository, whether or not
// Porch's clone has normalised them, and whatever their credentials.
func (l Lock) SameSource(other Lock) bool {
	return bareRepo(l.Repo) == bareRepo(other.Repo) && strings.Trim(l.Directory, "/") == strings.Trim(other.Directory, "/")
}

// Same reports whether both locks name the same source and commit.
func (l Lock) Same(other Lock) bool { return l.SameSource(other) && l.Commit == other.Commit }

func bareRepo(repo string) string {
	public, _ := CutCredentials(repo)
	return strings.TrimSuffix(strings.TrimRight(public, "/"), ".git")
}

// SetLock writes upstream and upstreamLock as Porch's clone does: the repository ends in
// ".git" and the directory has no leading slash. Other keys, such as updateStrategy, stay.
// Unlike Porch it leaves out the credentials in an address.
func SetLock(text string, l Lock) (string, error) {
	if l.Repo != "" {
		l.Repo = bareRepo(l.Repo) + ".git"
	}
	source := []field{textField("repo", l.Repo), textField("directory", strings.TrimPrefix(l.Directory, "/")), textField("ref", l.Ref)}
	return edit(text, func(e editor) error {
		if err := e.setGit(upstreamKey, "metadata", source); err != nil {
			return err
		}
		return e.setGit(lockKey, upstreamKey, append(source, textField("commit", l.Commit)))
	})
}

// setGit sets a section's git fields. A new section goes where kpt puts it, after the one named.
func (e editor) setGit(section, after string, git []field) error {
	read := e.root()
	oldGit := read.at(section, gitKey).node
	if read.err != nil {
		return read.err
	}
	old := e.file.Get(e.doc, section)
	value := updated(old, textField("type", gitKey), field{gitKey, updated(oldGit, git...)})
	if old != nil || e.file.Get(e.doc, after) == nil {
		return e.file.Set(e.doc, []string{section}, value)
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range yamlnode.Entries(e.file.Get(e.doc)) {
		root.Content = append(root.Content, entry.Key, entry.Value)
		if entry.Key.Value == after {
			root.Content = append(root.Content, mapping(field{section, value}).Content...)
		}
	}
	return e.file.Set(e.doc, nil, root)
}
