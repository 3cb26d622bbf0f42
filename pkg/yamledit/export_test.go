package yamledit

import "sigs.k8s.io/kustomize/kyaml/yaml"

// Delete is File.Delete on a text.
func Delete(text string, doc int, path []string) (string, error) {
	return Edit(text, func(f *File) error { return f.Delete(doc, path) })
}

// RemoveDocument is File.RemoveDocument on a text.
func RemoveDocument(text string, doc int) (string, error) {
	return Edit(text, func(f *File) error { return f.RemoveDocument(doc) })
}

// RewriteWithoutShortcut is File.Rewrite's general way to change values.
func (f *File) RewriteWithoutShortcut(doc int, edited *yaml.Node) error {
	return f.documents[doc].rewriteValues(edited, f.lineBreak)
}

// SwapWords is File.Rewrite's shortcut.
func (f *File) SwapWords(doc int, edited *yaml.Node) bool { return f.documents[doc].swapWords(edited) }
