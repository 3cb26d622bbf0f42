package krm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// Resource is one KRM document of a package.
type Resource struct {
	// Path is the file that holds the resource.
	Path string
	// Index is the document's place in the file, as yamledit counts.
	Index int
	// Node is the parsed document. Callers must not change it.
	Node *yaml.RNode
}

// Resources returns the documents with an apiVersion and a kind in the package's Kptfiles,
// *.yaml and *.yml, in path order. Templates, other YAML that is not KRM, files that SOPS has encrypted and those that
// .krmignore lists are skipped, even if they do not parse. Broken KRM and a Kptfile of an old
// API version are errors that start with "file:line: ".
func Resources(files Files) ([]Resource, error) {
	if err := CheckLimits(files); err != nil {
		return nil, err
	}
	yamledit.MakeRoom(files.Size())
	var resources []Resource
	var aliased yamledit.Growth
	ignored := kpt.Ignored(files)
	for _, name := range files.Paths() {
		isKptfile := path.Base(name) == KptfileName
		if !isKptfile && (ignored[name] || kpt.IsEncrypted(files[name])) {
			continue
		}
		roots, err := documents(files, name)
		if err != nil {
			return nil, InFile(name, err)
		}
		mayHaveAliases := len(roots) > 0 && strings.Contains(files[name], "&")
		for i, root := range roots {
			if mayHaveAliases {
				aliased.Allow(root)
				if err := aliased.Add(root); err != nil {
					return nil, fmt.Errorf("%s: the package's aliases: %w", name, err)
				}
			}
			if !kpt.IsResource(root) {
				continue
			}
			if isKptfile {
				if err := kpt.CheckKptfileVersion(name, root); err != nil {
					return nil, err
				}
			}
			resources = append(resources, Resource{Path: name, Index: i, Node: yaml.NewRNode(root)})
		}
	}
	return resources, nil
}

// InFile names the file of an error: as "file:line: cause" if it is one of yamledit's.
func InFile(name string, err error) error {
	if located, ok := errors.AsType[*yamledit.Error](err); ok && located.Error() == err.Error() {
		return fmt.Errorf("%s:%d: %w", name, located.Line, located.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// documents parses a file that holds KRM, and returns nil for any other.
func documents(files Files, name string) ([]*yaml.Node, error) {
	isKptfile := path.Base(name) == KptfileName
	if !kpt.IsYAML(name) {
		return nil, nil
	}
	file, err := yamledit.Open(files[name])
	switch {
	case err == nil && slices.ContainsFunc(file.Roots(), kpt.IsResource):
		return file.Roots(), nil
	case err != nil && (isKptfile || errors.Is(err, yamledit.ErrLimit) || meantAsKRM(files, name)):
		return nil, err
	}
	return nil, nil
}
