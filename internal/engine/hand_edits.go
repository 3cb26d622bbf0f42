package engine

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// In a folder nothing checks an edit as it is made, and no earlier revision keeps one that a build overwrites.

// checkStillResources refuses a file that an edit has broken so badly that only its clean version shows what it was.
// It would pass for plain text, which no function sees and no upgrade merges by fields.
func checkStillResources(clean, edited krm.Files) error {
	resources, err := krm.Resources(clean)
	ignored := kpt.Ignored(edited)
	for _, resource := range slices.CompactFunc(resources, func(a, b krm.Resource) bool { return a.Path == b.Path }) {
		name := resource.Path
		if edited[name] == clean[name] || ignored[name] {
			continue
		}
		had, _ := countNonResources(clean[name])
		has, err := countNonResources(edited[name])
		if err == nil && has > had {
			err = errNoLongerAResource
		}
		if err != nil {
			return krm.InFile(name, err)
		}
	}
	return err
}

var errNoLongerAResource = errors.New("a document has no apiVersion or no kind; restore it, or list the file in .krmignore")

func countNonResources(text string) (int, error) {
	file, err := yamledit.Open(text)
	if err != nil {
		return 0, err
	}
	return len(slices.DeleteFunc(file.Roots(), func(root *yaml.Node) bool {
		return yamlnode.IsNull(root) || yamlnode.Text(root, "apiVersion") != "" && yamlnode.Text(root, "kind") != ""
	})), nil
}
