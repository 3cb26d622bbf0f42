package yamledit

import "sigs.k8s.io/kustomize/kyaml/yaml"

// Edit opens text, lets change edit it, and returns the result.
func Edit(text string, change func(*File) error) (string, error) {
	f, err := Open(text)
	if err != nil {
		return "", err
	}
	if err := change(f); err != nil {
		return "", err
	}
	return f.Text(), nil
}

// AppendDocument is File.AppendDocument on a text, which may be empty.
func AppendDocument(text string, root *yaml.Node) (string, error) {
	return Edit(text, func(f *File) error { return f.AppendDocument(root) })
}
