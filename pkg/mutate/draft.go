package mutate

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// draft is a package being edited. Its resources are parsed once and kept in step with its files.
type draft struct {
	files     krm.Files
	resources []*resource
	changes   []string
	// open holds the files edited so far, so that a further edit parses one document only.
	open map[string]*yamledit.File
}

func openDraft(files krm.Files) (*draft, error) {
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	if _, ok := files[krm.KptfileName]; !ok {
		return nil, errors.New("the package has no Kptfile")
	}
	parsed, err := krm.Resources(files)
	if err != nil {
		return nil, err
	}
	d := &draft{files: files.Clone(), resources: make([]*resource, len(parsed)), open: map[string]*yamledit.File{}}
	for i, r := range parsed {
		d.resources[i] = &resource{path: r.Path, index: r.Index, node: r.Node.YNode()}
	}
	return d, nil
}

// note records a change that is more than bookkeeping.
func (d *draft) note(path, format string, args ...any) {
	d.changes = append(d.changes, path+": "+fmt.Sprintf(format, args...))
}

// set gives a field of r a value.
func (d *draft) set(r *resource, value *yaml.Node, path ...string) error {
	if current := yamlnode.Lookup(r.node, path...); current != nil && krm.EqualNodes(current, value) {
		return nil
	}
	return d.edit(r, func(f *yamledit.File) error { return f.Set(r.index, path, value) })
}

// unset removes a field of r.
func (d *draft) unset(r *resource, path ...string) error {
	return d.edit(r, func(f *yamledit.File) error { return f.Delete(r.index, path) })
}

// unsetMetadata removes a label or an annotation, and the whole map with its last entry.
func (d *draft) unsetMetadata(r *resource, mapName, key string) error {
	return d.edit(r, func(f *yamledit.File) error {
		if err := f.Delete(r.index, []string{"metadata", mapName, key}); err != nil {
			return err
		}
		return f.DeleteEmpty(r.index, []string{"metadata", mapName})
	})
}

func (d *draft) annotate(r *resource, key, value string) error {
	return d.set(r, yamledit.String(value), "metadata", "annotations", key)
}

// edit lets change edit r's document.
func (d *draft) edit(r *resource, change func(*yamledit.File) error) error {
	f, err := d.file(r.path)
	if err == nil {
		err = change(f)
	}
	if err != nil {
		return fmt.Errorf("editing %s: %w", r, krm.InFile(r.path, err))
	}
	d.files[r.path], r.node = f.Text(), f.Roots()[r.index]
	return nil
}

func (d *draft) file(path string) (f *yamledit.File, err error) {
	if f = d.open[path]; f == nil {
		f, err = yamledit.Open(d.files[path])
		d.open[path] = f
	}
	return f, err
}

// add writes a resource to a file of its own: stem.yaml, or stem-N.yaml if that is taken.
func (d *draft) add(stem string, node *yaml.Node) (*resource, error) {
	r := &resource{path: stem + ".yaml", node: node}
	for n := 2; d.has(r.path); n++ {
		r.path = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	for i, c := range r.path {
		if c == '/' && d.has(r.path[:i]) {
			return nil, fmt.Errorf("cannot write %s: the package has a file named %s", r.path, r.path[:i])
		}
	}
	text, err := yamledit.AppendDocument("", node)
	if err != nil {
		return nil, krm.InFile(r.path, err)
	}
	d.files[r.path] = text
	d.resources = append(d.resources, r)
	return r, nil
}

// remove deletes a resource, and its file if no other document is left.
func (d *draft) remove(r *resource) error {
	f, err := d.file(r.path)
	if err == nil {
		err = f.RemoveDocument(r.index)
	}
	if err != nil {
		return fmt.Errorf("removing %s: %w", r, krm.InFile(r.path, err))
	}
	d.files[r.path] = f.Text()
	if !slices.ContainsFunc(f.Roots(), func(n *yaml.Node) bool { return !yamlnode.IsNull(n) }) {
		delete(d.files, r.path)
		delete(d.open, r.path)
	}
	d.resources = slices.DeleteFunc(d.resources, func(other *resource) bool { return other == r })
	for _, other := range d.resources {
		if other.path == r.path && other.index > r.index {
			other.index--
		}
	}
	return nil
}

// editKptfile replaces the Kptfile's text with what edit makes of it.
func (d *draft) editKptfile(edit func(string) (string, error)) error {
	text, err := edit(d.files[krm.KptfileName])
	if err != nil {
		return krm.InFile(krm.KptfileName, err)
	}
	d.files[krm.KptfileName] = text
	delete(d.open, krm.KptfileName)
	return nil
}

func (d *draft) has(path string) bool {
	_, ok := d.files[path]
	return ok
}
