// Package clone makes of an upstream package what Porch's clone task does, in memory.
package clone

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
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
}

// AsPorch returns what Porch's clone task makes of upstream, before rendering. Unlike Porch it keeps
// comments and formatting.
func AsPorch(upstream krm.Files, o Options) (krm.Files, error) {
	if o.Package == "" {
		return nil, errors.New("a clone needs a package name")
	}
	if err := merge.Check("upstream", upstream); err != nil {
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
	return document.Edit(files, "", func(doc *document.Document) {
		if !ignored[doc.Path] {
			doc.Stamp()
		}
	})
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
