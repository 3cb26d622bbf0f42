package porchdouble

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/comments"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// inheritComments gives each document the comments of the stored ones that have its identity, as a write
// to v1alpha1 does. It leaves out what looks like a ytt template.
func inheritComments(documents []*yaml.RNode, stored krm.Files) error {
	identity := func(n *yaml.RNode) [4]string {
		return [4]string{n.GetApiVersion(), n.GetKind(), n.GetNamespace(), n.GetName()}
	}
	isTemplate := func(n *yaml.RNode) bool {
		text := n.MustString()
		return strings.Contains(text, "#!") || strings.Contains(text, "#@")
	}
	for _, document := range documents {
		for name, text := range stored {
			if !strings.Contains(text, "#") || !strings.Contains(text, document.GetName()) {
				continue
			}
			resources, _ := krm.Resources(krm.Files{name: text})
			for _, old := range resources {
				hasThem := slices.Equal(yamlnode.Comments(old.Node.YNode()), yamlnode.Comments(document.YNode()))
				if identity(old.Node) == identity(document) && !hasThem && !isTemplate(old.Node) && !isTemplate(document) {
					if err := comments.CopyComments(old.Node, document); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}
