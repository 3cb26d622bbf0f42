// Package kptfile reads and edits the parts of a Kptfile that variants use. Each edit takes
// and returns the file's text, and changes no byte outside the keys that it sets. Fields
// that this package does not know are left alone.
package kptfile

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// Kptfile is what variants need to know of a Kptfile.
type Kptfile struct {
	// Name is metadata.name.
	Name string
	// Annotations is metadata.annotations.
	Annotations map[string]string
	// Lock is upstreamLock, or nil for a package that was not cloned.
	Lock *Lock
	// Gates are the condition types of info.readinessGates.
	Gates []string
	// Conditions is status.conditions.
	Conditions []Condition
	// Mutators and Validators are the pipeline.
	Mutators, Validators []v1alpha1.Function
}

// Parse reads a Kptfile. Errors give the line, but leave the file's name to the caller.
func Parse(text string) (*Kptfile, error) {
	e, err := open(text)
	if err != nil {
		return nil, err
	}
	var k Kptfile
	var gates []gate
	err = errors.Join(
		e.decode(namePath, &k.Name),
		e.decode(annotationsPath, &k.Annotations),
		e.decode(lockPath, &k.Lock),
		e.decode(gateList.path, &gates),
		e.decode(conditionList.path, &k.Conditions),
		e.decode([]string{pipelineKey, mutatorsKey}, &k.Mutators),
		e.decode([]string{pipelineKey, validatorsKey}, &k.Validators),
	)
	if err != nil {
		return nil, err
	}
	for _, g := range gates {
		k.Gates = append(k.Gates, g.ConditionType)
	}
	return &k, nil
}

// editor is an open text and the place of the Kptfile among its documents.
type editor struct {
	file *yamledit.File
	doc  int
}

func open(text string) (editor, error) {
	file, err := yamledit.Open(text)
	if err != nil {
		return editor{}, err
	}
	e := editor{file: file, doc: -1}
	for i, root := range file.Roots() {
		if yamlnode.Text(root, yaml.KindField) != "Kptfile" {
			continue
		}
		if e.doc >= 0 {
			return editor{}, errorAt(root, "a second Kptfile starts here; a file holds only one")
		}
		e.doc = i
	}
	if e.doc < 0 {
		return editor{}, &yamledit.Error{Line: 1, Err: errors.New("no document has `kind: Kptfile`")}
	}
	return e, nil
}

func edit(text string, change func(editor) error) (string, error) {
	e, err := open(text)
	if err != nil {
		return "", err
	}
	if err := change(e); err != nil {
		return "", err
	}
	return e.file.Text(), nil
}

func errorAt(n *yaml.Node, format string, args ...any) error {
	return &yamledit.Error{Line: n.Line, Err: fmt.Errorf(format, args...)}
}

// get returns the node at path, or nil if it is absent or null. A parent of the wrong type
// is an error, so that it is never taken for an empty one.
func (e editor) get(path []string) (*yaml.Node, error) {
	n := e.file.Get(e.doc)
	for i, key := range path {
		if n.Kind != yaml.MappingNode {
			return nil, errorAt(n, "%s must be a mapping", strings.Join(path[:i], "."))
		}
		if n = yamlnode.Lookup(n, key); yamlnode.IsNull(n) {
			return nil, nil
		}
	}
	return n, nil
}

func (e editor) decode(path []string, into any) error {
	n, err := e.get(path)
	if n == nil {
		return err
	}
	if err := n.Decode(into); err != nil {
		return errorAt(n, "%s: %s", strings.Join(path, "."), strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}

// items returns the items of the list at path.
func (e editor) items(path []string) ([]*yaml.Node, error) {
	list, err := e.get(path)
	if list == nil {
		return nil, err
	}
	if list.Kind != yaml.SequenceNode {
		return nil, errorAt(list, "%s must be a list", strings.Join(path, "."))
	}
	return list.Content, nil
}

// setItems replaces the items of a list, and removes a list that this empties.
func (e editor) setItems(path []string, items []*yaml.Node) error {
	if err := e.file.SetItems(e.doc, path, items); err != nil {
		return err
	}
	return e.file.DeleteEmpty(e.doc, path)
}
