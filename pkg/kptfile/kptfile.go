// Package kptfile reads and edits the parts of a Kptfile that variants use. Each edit takes
// and returns the file's text, and changes no byte outside the keys that it sets. Fields
// that this package does not know are left alone.
package kptfile

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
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
	root := e.root()
	k := &Kptfile{
		Name:        root.at(namePath...).text(),
		Annotations: root.at(annotationsPath...).texts(),
		Lock:        readLock(root.at(lockKey, gitKey)),
		Gates:       readList(root.at(gateList.path...), readGate),
		Conditions:  readList(root.at(conditionList.path...), readCondition),
		Mutators:    readList(root.at(pipelineKey, mutatorsKey), readFunction),
		Validators:  readList(root.at(pipelineKey, validatorsKey), readFunction),
	}
	if root.err != nil {
		return nil, root.err
	}
	return k, nil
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

// root returns the Kptfile for reading.
func (e editor) root() value {
	root := e.file.Get(e.doc)
	return value{root, &reading{root: root}}
}

// items returns the items of the list at path.
func (e editor) items(path []string) ([]*yaml.Node, error) {
	root := e.root()
	items := root.at(path...).items()
	return items, root.err
}

// setItems replaces the items of a list, and removes a list that this empties.
func (e editor) setItems(path []string, items []*yaml.Node) error {
	if err := e.file.SetItems(e.doc, path, items); err != nil {
		return err
	}
	return e.file.DeleteEmpty(e.doc, path)
}
