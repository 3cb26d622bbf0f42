// Package clone makes of an upstream package what Porch's clone task does, in memory.
package clone

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	file, ok := document.Parse(f.name, f.text)
	if !ok {
		return f.text, nil
	}
	for _, doc := range file.Documents {
		doc.Stamp()
	}
	return file.String()
}

// regenerateContext replaces every package context in files with the one that Porch generates.
func regenerateContext(files krm.Files, packageName string) error {
	if _, ok := document.Parse(kpt.ContextFile, files[kpt.ContextFile]); !ok {
		return fmt.Errorf("%s is not plain YAML, so the package context cannot be written to it", kpt.ContextFile)
	}
	affected := krm.Files{kpt.ContextFile: files[kpt.ContextFile]}
	ignored := kpt.Ignored(files)
	for name, text := range files {
		if kpt.IsYAML(name) && !ignored[name] && strings.Contains(text, kpt.ContextName) {
			affected[name] = text
			delete(files, name)
		}
	}
	generated, _ := document.Parse(kpt.ContextFile, kpt.EmptyContext)
	for _, key := range []string{kpt.ContextNameKey, kpt.ContextPathKey} {
		yamlnode.Put(generated.Documents[0].Root(), yamledit.String(packageName), "data", key)
	}
	err := rewrite(affected, func(name string, file *document.File) {
		file.Documents = slices.DeleteFunc(file.Documents, (*document.Document).IsContext)
		if name == kpt.ContextFile {
			file.Documents = append(file.Documents, generated.Documents...)
		}
	})
	maps.Copy(files, affected)
	return err
}

// rewrite passes each YAML file to change, and drops a file that this leaves with no documents.
func rewrite(files krm.Files, change func(name string, file *document.File)) error {
	for _, name := range files.Paths() {
		file, ok := document.Parse(name, files[name])
		if !ok {
			continue
		}
		held := len(file.Documents)
		change(name, file)
		text, err := file.String()
		if err != nil {
			return err
		}
		if files[name] = text; held > 0 && len(file.Documents) == 0 {
			delete(files, name)
		}
	}
	return nil
}
