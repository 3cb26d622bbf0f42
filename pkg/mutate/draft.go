package mutate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// behind holds, during a batch, the files whose text lacks their latest edits.
	behind map[string]bool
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
	if current := yamlnode.Lookup(r.node, path...); current != nil && yamlnode.Equal(current, value) {
		return nil
	}
	return d.edit(r, func(f *yamledit.File) error { return f.Set(r.index, path, value) })
}

// update sets and removes keys of the string map at path, in one edit however many there are.
// It returns the keys that it set to a new value, and those that it removed.
func (d *draft) update(r *resource, values map[string]string, unwanted []string, path ...string) (set, removed []string, err error) {
	current := yamlnode.Lookup(r.node, path...)
	if !yamlnode.IsNull(current) && current.Kind != yaml.MappingNode {
		return nil, nil, fmt.Errorf("%s:%d: %s of %s must be a map", r.path, current.Line, strings.Join(path, "."), r)
	}
	wanted, missing := &yaml.Node{Kind: yaml.MappingNode}, maps.Clone(values)
	for _, e := range yamlnode.Entries(current) {
		key := e.Key.Value
		delete(missing, key)
		if slices.Contains(unwanted, key) {
			removed = append(removed, key)
			continue
		}
		if value, ok := values[key]; ok && !yamlnode.Equal(e.Value, yamledit.String(value)) {
			set, e.Value = append(set, key), yamledit.String(value)
		}
		wanted.Content = append(wanted.Content, e.Key, e.Value)
	}
	for _, key := range slices.Sorted(maps.Keys(missing)) {
		set = append(set, key)
		wanted.Content = append(wanted.Content, yamledit.String(key), yamledit.String(values[key]))
	}
	if len(set)+len(removed) == 0 {
		return nil, nil, nil
	}
	return set, removed, d.edit(r, func(f *yamledit.File) error {
		if err := f.Set(r.index, path, wanted); err != nil {
			return err
		}
		return f.DeleteEmpty(r.index, path)
	})
}

func (d *draft) annotate(r *resource, values map[string]string, unwanted ...string) error {
	_, _, err := d.update(r, values, unwanted, "metadata", "annotations")
	return err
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
	if r.node = f.Get(r.index); d.behind != nil {
		d.behind[r.path] = true
	} else {
		d.files[r.path] = f.Text()
	}
	return nil
}

// batch joins the text of each file once, after edits that read no text, and not after each.
func (d *draft) batch(edits func() error) error {
	d.behind = map[string]bool{}
	err := edits()
	for path := range d.behind {
		d.files[path] = d.open[path].Text()
	}
	d.behind = nil
	return err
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
