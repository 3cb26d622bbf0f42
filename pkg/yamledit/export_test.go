package yamledit

// Delete is File.Delete on a text.
func Delete(text string, doc int, path []string) (string, error) {
	return Edit(text, func(f *File) error { return f.Delete(doc, path) })
}

// RemoveDocument is File.RemoveDocument on a text.
func RemoveDocument(text string, doc int) (string, error) {
	return Edit(text, func(f *File) error { return f.RemoveDocument(doc) })
}
