package engine

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// checkEncrypted refuses files whose render by Porch would spoil one that SOPS has encrypted. Porch knows nothing
// of SOPS, and a written draft can be published at once, so they are rendered beforehand. The local renderer checks for itself.
func (d *derivation) checkEncrypted(files krm.Files) error {
	if d.InFolder || d.Renderer == nil {
		return nil
	}
	for _, name := range files.Paths() {
		if !kpt.IsEncrypted(files[name]) {
			continue
		}
		rendered, err := d.renderOnce(files)
		if err != nil {
			return err
		}
		if text, kept := rendered[name]; kept && text != files[name] && !slices.Equal(signedValues(text), signedValues(files[name])) {
			return fmt.Errorf("the render in Porch would change %s, which SOPS could then not decrypt; "+
				"a function changes it, or it is JSON, whose keys Porch sorts: exclude it from the function, or list it in %s", name, kpt.IgnoreFile)
		}
	}
	return nil
}

// signedValues returns what SOPS's MAC depends on: the keys and the typed values, in their order. Layout and comments may change.
func signedValues(text string) (values []string) {
	roots, _ := yamledit.Parse(text) // What does not parse has no values, and so differs.
	for _, root := range roots {
		yamlnode.Walk(root, func(n *yaml.Node) { values = append(values, fmt.Sprint(n.ShortTag(), len(n.Content), " ", n.Value)) })
	}
	return values
}
