package kustomization

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The entries that pkgvar keeps follow from the other files, so they are no part of a package's content.
// Unlisted takes them out before packages are compared or merged, and Listed puts them in before one is stored.

const resourcesField = "resources"

// TemplatedDir holds the templated resources, in a folder for each entry.
const TemplatedDir = "templated"

// Scope says which entries of a package's kustomization pkgvar keeps.
type Scope int

// The scopes.
const (
	// Nothing is for a package that has no kustomization, or no need of an entry.
	Nothing Scope = iota
	// Templated keeps only the entries of templated resources.
	Templated
	// AllFiles keeps the entries of all files. Those of folders are up to the kustomization's author.
	AllFiles
	// Everything keeps all entries, in a kustomization that pkgvar made.
	Everything
)

// ScopeOf reads the scope from the kustomization's own annotations, so that a clone inherits it and a site's version keeps it.
func ScopeOf(files krm.Files) Scope { return keptIn(files).scope }

// kept is the kustomization at the top of a package.
type kept struct {
	name  string
	file  *yamledit.File
	scope Scope
}

func keptIn(files krm.Files) kept {
	name := Path(files, ".")
	if name == "" {
		return kept{}
	}
	k, err := open(files, name)
	switch {
	case err != nil:
		// Generate refuses such a file. Any other variant leaves it to its author.
	case k.annotation(v1alpha1.GeneratedByAnnotation) != "":
		k.scope = Everything
	case k.annotation(v1alpha1.ListedByAnnotation) != "":
		k.scope = AllFiles
	case strings.Contains(files[name], TemplatedDir+"/"), slices.ContainsFunc(files.Paths(), isInTemplatedDir):
		k.scope = Templated
	}
	return k
}

func isInTemplatedDir(name string) bool { return strings.HasPrefix(name, TemplatedDir+"/") }

func open(files krm.Files, name string) (kept, error) {
	file, err := yamledit.Open(files[name])
	if err != nil {
		return kept{}, krm.InFile(name, err)
	}
	roots := file.Roots()
	if len(roots) == 0 || !yamlnode.IsMap(roots[0]) || apiOf(roots[0]) != "" && apiOf(roots[0]) != group {
		return kept{}, fmt.Errorf("%s: must hold a kustomization of %s, or have another name", name, group)
	}
	if list := file.Get(0, resourcesField); !yamlnode.IsNull(list) && !yamlnode.IsList(list) {
		return kept{}, fmt.Errorf("%s:%d: %s must be a list", name, list.Line, resourcesField)
	}
	return kept{name: name, file: file}, nil
}

func (k kept) annotation(key string) string {
	return yamlnode.Text(k.file.Get(0, "metadata", "annotations", key))
}

func (k kept) entries() []*yaml.Node {
	return slices.Clone(yamlnode.Items(k.file.Get(0, resourcesField)))
}

func pathOf(entry *yaml.Node) string { return path.Clean(yamlnode.Text(entry)) }

// covers reports whether the scope has a path, which may be gone.
func (k kept) covers(l layout, name string) bool {
	text, exists := l.files[name]
	if k.scope == Templated {
		return isInTemplatedDir(name) && IsManifest(name) && (!exists || strings.Contains(text, v1alpha1.TemplateAnnotation))
	}
	return k.scope == Everything || IsManifest(name) && !l.folders[name]
}

// owns reports whether pkgvar decides if there is an entry for a path. It never does for an address or a path outside the package.
func (k kept) owns(l layout, name string) bool {
	if _, exists := l.files[name]; exists || l.folders[name] {
		return k.covers(l, name) && l.isFree(name)
	}
	return k.covers(l, name) && fs.ValidPath(name) && !IsAddress(name)
}

// with returns files with these entries in the kustomization.
func (k kept) with(files krm.Files, entries []*yaml.Node) (_ krm.Files, err error) {
	at := []string{resourcesField}
	switch {
	case len(entries) > 0:
		err = k.file.SetItems(0, at, entries)
	case k.scope == Templated:
		err = k.file.Delete(0, at)
	default:
		// The key holds the list's place among the fields and the comments.
		err = k.file.Set(0, at, &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq})
	}
	if err != nil {
		return nil, krm.InFile(k.name, err)
	}
	return k.into(files), nil
}

func (k kept) into(files krm.Files) krm.Files {
	files = files.Clone()
	files[k.name] = k.file.Text()
	return files
}

// Unlisted returns files without the entries that pkgvar keeps. One with a comment is somebody's work, and stays.
func Unlisted(files krm.Files) krm.Files {
	k := keptIn(files)
	if k.scope == Nothing {
		return files
	}
	l := layoutOf(files)
	unlisted, err := k.with(files, slices.DeleteFunc(k.entries(), func(entry *yaml.Node) bool {
		return k.owns(l, pathOf(entry)) && len(yamlnode.Comments(entry)) == 0
	}))
	if err != nil {
		return files // Listed reports a list that cannot be edited.
	}
	return unlisted
}

// Listed returns files with the entries that pkgvar keeps, and says for people what that changed.
// rendered is what the pipeline makes of files, or files itself.
func Listed(files, rendered krm.Files) (_ krm.Files, changes []string, _ error) {
	k := keptIn(files)
	if k.scope == Nothing {
		return files, nil, nil
	}
	l, listed := layoutOf(rendered), map[string]bool{}
	wanted := l.deployable(func(name string) bool { return k.covers(l, name) })
	entries := slices.DeleteFunc(k.entries(), func(entry *yaml.Node) bool {
		name := pathOf(entry)
		_, isWanted := slices.BinarySearch(wanted, name)
		needless := k.owns(l, name) && (!isWanted || listed[name])
		if listed[name] = true; needless {
			changes = append(changes, k.name+": took out "+name)
		}
		return needless
	})
	for _, name := range wanted {
		if !listed[name] {
			entries, changes = append(entries, yamledit.String(name)), append(changes, k.name+": listed "+name)
		}
	}
	if len(changes) == 0 {
		return files, nil, nil
	}
	files, err := k.with(files, entries)
	return files, changes, err
}

// WithoutGone returns files without the entries, in any kustomization, of files that only before has. kustomize refuses such an entry.
func WithoutGone(before, files krm.Files) (_ krm.Files, err error) {
	for _, name := range files.Paths() {
		if !IsKustomization(name) {
			continue
		}
		k, unreadable := open(files, name)
		if unreadable != nil {
			continue
		}
		entries := slices.DeleteFunc(k.entries(), func(entry *yaml.Node) bool {
			listed := path.Join(path.Dir(name), pathOf(entry))
			_, was := before[listed]
			_, is := files[listed]
			return was && !is
		})
		if len(entries) < len(k.entries()) {
			if files, err = k.with(files, entries); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// SameEntries reports whether the kustomizations of two packages list the same, in any order.
func SameEntries(a, b krm.Files) bool {
	sorted := func(files krm.Files) (names []string) {
		if k := keptIn(files); k.file != nil {
			for _, entry := range k.entries() {
				names = append(names, pathOf(entry))
			}
		}
		slices.Sort(names)
		return names
	}
	return slices.Equal(sorted(a), sorted(b))
}
