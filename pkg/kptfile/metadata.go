package kptfile

import (
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

var (
	namePath        = []string{"metadata", "name"}
	annotationsPath = []string{"metadata", "annotations"}
)

// SetName sets metadata.name.
func SetName(text, name string) (string, error) {
	return edit(text, func(e editor) error { return e.file.Set(e.doc, namePath, yamledit.String(name)) })
}

// SetAnnotation sets one of metadata.annotations.
func SetAnnotation(text, key, value string) (string, error) {
	node := yamledit.String(value)
	// JSON on one line reads best with no escapes.
	if strings.HasPrefix(value, `{"`) && !strings.ContainsFunc(value, func(c rune) bool { return !unicode.IsPrint(c) }) {
		node.Style = yaml.SingleQuotedStyle
	}
	return edit(text, func(e editor) error { return e.file.Set(e.doc, annotationPath(key), node) })
}

// RemoveAnnotation removes one of metadata.annotations, and the mapping with its last key.
func RemoveAnnotation(text, key string) (string, error) {
	return edit(text, func(e editor) error {
		if e.file.Get(e.doc, annotationPath(key)...) == nil {
			return nil
		}
		if err := e.file.Delete(e.doc, annotationPath(key)); err != nil {
			return err
		}
		return e.file.DeleteEmpty(e.doc, annotationsPath)
	})
}

func annotationPath(key string) []string { return append(slices.Clip(annotationsPath), key) }
