package mutate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// editor edits a package. Its resources are parsed once and kept in step with its files.
type editor struct {
	files     krm.Files
	resources []*resource
	changes   []string
	// open holds the files edited so far, so that a further edit parses one document only.
	open map[string]*yamledit.File
	// behind holds, during a batch, the files whose text lacks their latest edits.
	behind map[string]bool
}

func newEditor(files krm.Files) (*editor, error) {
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
	e := &editor{files: files.Clone(), resources: make([]*resource, len(parsed)), open: map[string]*yamledit.File{}}
	for i, r := range parsed {
		e.resources[i] = &resource{path: r.Path, index: r.Index, node: r.Node.YNode()}
	}
	return e, nil
}

// note records a change that is more than bookkeeping.
func (e *editor) note(path, format string, args ...any) {
	e.changes = append(e.changes, path+": "+fmt.Sprintf(format, args...))
}

// set gives a field of r a value.
func (e *editor) set(r *resource, value *yaml.Node, path ...string) error {
	if current := yamlnode.Lookup(r.node, path...); current != nil && yamlnode.Equal(current, value) {
		return nil
	}
	return e.edit(r, func(f *yamledit.File) error { return f.Set(r.index, path, value) })
}

// update sets and removes keys of the string map at path, in one edit however many there are.
// It returns the keys that it set to a new value, and those that it removed.
func (e *editor) update(r *resource, values map[string]string, unwanted []string, path ...string) (set, removed []string, err error) {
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
	return set, removed, e.edit(r, func(f *yamledit.File) error {
		if err := f.Set(r.index, path, wanted); err != nil {
			return err
		}
		return f.DeleteEmpty(r.index, path)
	})
}

func (e *editor) annotate(r *resource, values map[string]string, unwanted ...string) error {
	_, _, err := e.update(r, values, unwanted, "metadata", "annotations")
	return err
}

// edit lets change edit r's document.
func (e *editor) edit(r *resource, change func(*yamledit.File) error) error {
	f, err := e.file(r.path)
	if err == nil {
		err = change(f)
	}
	if err != nil {
		return fmt.Errorf("editing %s: %w", r, krm.InFile(r.path, err))
	}
	if r.node = f.Get(r.index); e.behind != nil {
		e.behind[r.path] = true
	} else {
		e.files[r.path] = f.Text()
	}
	return nil
}

// batch joins the text of each file once, after edits that read no text, and not after each.
func (e *editor) batch(edits func() error) error {
	e.behind = map[string]bool{}
	err := edits()
	for path := range e.behind {
		e.files[path] = e.open[path].Text()
	}
	e.behind = nil
	return err
}

func (e *editor) file(path string) (f *yamledit.File, err error) {
	if f = e.open[path]; f == nil {
		f, err = yamledit.Open(e.files[path])
		e.open[path] = f
	}
	return f, err
}

// add writes a resource to a file of its own: stem.yaml, or stem-N.yaml if that is taken.
func (e *editor) add(stem string, node *yaml.Node) (*resource, error) {
	r := &resource{path: stem + ".yaml", node: node}
	for n := 2; e.has(r.path); n++ {
		r.path = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	for i, c := range r.path {
		if c == '/' && e.has(r.path[:i]) {
			return nil, fmt.Errorf("cannot write %s: the package has a file named %s", r.path, r.path[:i])
		}
	}
	text, err := yamledit.AppendDocument("", node)
	if err != nil {
		return nil, krm.InFile(r.path, err)
	}
	e.files[r.path] = text
	e.resources = append(e.resources, r)
	return r, nil
}

// remove deletes a resource, and its file if no other document is left.
func (e *editor) remove(r *resource) error {
	f, err := e.file(r.path)
	if err == nil {
		err = f.RemoveDocument(r.index)
	}
	if err != nil {
		return fmt.Errorf("removing %s: %w", r, krm.InFile(r.path, err))
	}
	e.files[r.path] = f.Text()
	if !slices.ContainsFunc(f.Roots(), func(n *yaml.Node) bool { return !yamlnode.IsNull(n) }) {
		delete(e.files, r.path)
		delete(e.open, r.path)
	}
	e.resources = slices.DeleteFunc(e.resources, func(other *resource) bool { return other == r })
	for _, other := range e.resources {
		if other.path == r.path && other.index > r.index {
			other.index--
		}
	}
	return nil
}

// editKptfile replaces the Kptfile's text with what edit makes of it.
func (e *editor) editKptfile(edit func(string) (string, error)) error {
	text, err := edit(e.files[krm.KptfileName])
	if err != nil {
		return krm.InFile(krm.KptfileName, err)
	}
	e.files[krm.KptfileName] = text
	delete(e.open, krm.KptfileName)
	return nil
}

func (e *editor) has(path string) bool {
	_, ok := e.files[path]
	return ok
}
