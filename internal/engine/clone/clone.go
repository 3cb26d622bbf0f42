// Package clone makes of an upstream package what Porch's clone task does, in memory.
package clone

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Options describe the downstream package.
type Options struct {
	// Package is the downstream package's name in its repository.
	Package string
	// Lock says where the upstream was read.
	Lock kptfile.Lock
	// Deployment is true for a deployment repository, where the package context is made afresh.
	Deployment bool
	// Stamps, if set, saves work when one upstream is cloned many times. No result changes.
	Stamps *Stamps
}

// Stamps remembers upstream files with their resources' identities written in, which are the same
// in every clone. Its zero value is ready, and it is safe for concurrent use.
type Stamps struct {
	byFile once.Map[namedText, string]
	// valid is the upstream that last passed its check.
	valid atomic.Pointer[krm.Files]
}

// check refuses an upstream that cannot be cloned. A nil Stamps remembers nothing.
func (s *Stamps) check(upstream krm.Files) error {
	if s == nil {
		return merge.Check("upstream", upstream)
	}
	if valid := s.valid.Load(); valid != nil && maps.Equal(*valid, upstream) {
		return nil
	}
	err := merge.Check("upstream", upstream)
	if err == nil {
		s.valid.Store(new(upstream.Clone()))
	}
	return err
}

type namedText struct{ name, text string }

// AsPorch returns what Porch's clone task makes of upstream, before rendering. Unlike Porch it keeps
// comments and formatting.
func AsPorch(upstream krm.Files, o Options) (krm.Files, error) {
	if o.Package == "" {
		return nil, errors.New("a clone needs a package name")
	}
	if err := o.Stamps.check(upstream); err != nil {
		return nil, err
	}
	files := upstream.Clone()
	err := kptfile.EditIn(files,
		func(text string) (string, error) { return kptfile.SetName(text, o.Package) },
		func(text string) (string, error) { return kptfile.SetLock(text, o.Lock) })
	if err != nil {
		return nil, err
	}
	if o.Deployment {
		if err := regenerateContext(files, o.Package); err != nil {
			return nil, err
		}
	}
	ignored := kpt.Ignored(files)
	for _, name := range files.Paths() {
		file := namedText{name, files[name]}
		switch {
		case ignored[name]:
		case o.Stamps != nil && file.text == upstream[name]:
			files[name], err = o.Stamps.byFile.Get(file, file.stamped)
		default:
			files[name], err = file.stamped()
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// stamped returns the text with each resource's identity written in.
func (f namedText) stamped() (string, error) {
	files, err := document.Edit(krm.Files{f.name: f.text}, "", (*document.Document).Stamp)
	return files[f.name], err
}

// regenerateContext replaces every package context in files with the one that Porch generates.
func regenerateContext(files krm.Files, packageName string) (err error) {
	generated, _ := document.Parse(kpt.ContextFile, kpt.EmptyContext)
	for _, key := range []string{kpt.ContextNameKey, kpt.ContextPathKey} {
		yamlnode.Put(generated.Documents[0].Root(), yamledit.String(packageName), "data", key)
	}
	withContext := slices.DeleteFunc(files.Paths(), func(name string) bool {
		return name == kpt.ContextFile || !kpt.IsYAML(name) || contextIn(files, name) == nil
	})
	for _, name := range append(withContext, kpt.ContextFile) {
		file, ok := document.Parse(name, files[name])
		if !ok {
			return fmt.Errorf("%s is not plain YAML, so the package context cannot be written to it", name)
		}
		if file.Documents = slices.DeleteFunc(file.Documents, (*document.Document).IsContext); name == kpt.ContextFile {
			file.Documents = append(file.Documents, generated.Documents...)
		}
		if files[name], err = file.String(); err != nil {
			return err
		}
		if len(file.Documents) == 0 {
			delete(files, name)
		}
	}
	return nil
}
