package upgrade

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/document"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/tree"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const (
	contextFile    = "package-context.yaml"
	contextNameKey = "name"
	contextPathKey = "package-path"
	emptyContext   = `apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
`
)

// CloneOptions describe the downstream package that Clone makes.
type CloneOptions struct {
	// Package is the downstream package's name in its repository.
	Package string
	// Lock says where the upstream was read.
	Lock kptfile.Lock
	// Deployment is true for a deployment repository, where the package context is made afresh.
	Deployment bool
}

// Clone returns what Porch's clone task makes of upstream, before rendering. Unlike Porch it keeps
// comments and formatting.
func Clone(upstream krm.Files, o CloneOptions) (krm.Files, error) {
	if o.Package == "" {
		return nil, errors.New("a clone needs a package name")
	}
	if err := check("upstream", upstream); err != nil {
		return nil, err
	}
	files := upstream.Clone()
	err := editKptfile(files,
		func(text string) (string, error) { return kptfile.SetName(text, o.Package) },
		func(text string) (string, error) { return kptfile.SetLock(text, o.Lock) })
	if err != nil {
		return nil, err
	}
	return asCloned(files, o)
}

// check refuses a package that is too large, has no readable Kptfile, or holds broken YAML.
func check(role string, files krm.Files) error {
	if err := checkKptfile(role, files); err != nil {
		return err
	}
	if _, err := krm.Resources(files); err != nil {
		return fmt.Errorf("the %s package: %w", role, err)
	}
	return nil
}

func checkKptfile(role string, files krm.Files) error {
	if err := krm.CheckLimits(files); err != nil {
		return fmt.Errorf("the %s package: %w", role, err)
	}
	text, found := files[krm.KptfileName]
	if !found {
		return fmt.Errorf("the %s package has no Kptfile", role)
	}
	if _, err := kptfile.Parse(text); err != nil {
		return fmt.Errorf("the %s package: %w", role, err)
	}
	if _, ok := document.Parse(krm.KptfileName, text); !ok {
		return fmt.Errorf("the %s package: the Kptfile has a key that is repeated or is not plain text", role)
	}
	return nil
}

type kptfileEdit func(text string) (string, error)

// editKptfile applies edits to the root Kptfile of files.
func editKptfile(files krm.Files, edits ...kptfileEdit) error {
	for _, edit := range edits {
		text, err := edit(files[krm.KptfileName])
		if err != nil {
			return err
		}
		files[krm.KptfileName] = text
	}
	return nil
}

// asCloned stamps every resource with its identity and, for a deployment, replaces the contexts.
func asCloned(files krm.Files, o CloneOptions) (krm.Files, error) {
	cloned := files.Clone()
	if _, found := cloned[contextFile]; o.Deployment && !found {
		cloned[contextFile] = ""
	}
	for _, name := range cloned.Paths() {
		file, ok := document.Parse(name, cloned[name])
		if !ok {
			if o.Deployment && name == contextFile {
				return nil, fmt.Errorf("%s is not plain YAML, so the package context cannot be written to it", name)
			}
			continue
		}
		held := len(file.Documents)
		if o.Deployment {
			replaceContext(name, file, o.Package)
		}
		for _, doc := range file.Documents {
			doc.Stamp()
		}
		text, err := file.String()
		if err != nil {
			return nil, err
		}
		if cloned[name] = text; held > 0 && len(file.Documents) == 0 {
			delete(cloned, name)
		}
	}
	return cloned, nil
}

func replaceContext(name string, file *document.File, packageName string) {
	file.Documents = slices.DeleteFunc(file.Documents, (*document.Document).IsContext)
	if name != contextFile {
		return
	}
	generated, _ := document.Parse(name, emptyContext)
	for _, key := range []string{contextNameKey, contextPathKey} {
		tree.Put(generated.Documents[0].Root(), yamledit.String(packageName), "data", key)
	}
	file.Documents = append(file.Documents, generated.Documents...)
}
