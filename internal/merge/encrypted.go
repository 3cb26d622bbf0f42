package merge

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// isSpoiledCopy reports whether local is the encrypted base with kpt's identity annotation or with sorted keys.
// Porch and earlier releases did that. It is nobody's edit, and SOPS cannot decrypt the result.
func isSpoiledCopy(base, local string) bool {
	if base == local || !kpt.IsEncrypted(base) {
		return false
	}
	was := unstamped(base)
	return len(was) > 0 && slices.EqualFunc(was, unstamped(local), yamlnode.Equal)
}

func unstamped(text string) []*yaml.Node {
	roots, _ := yamledit.Parse(text) // A file of another format has no documents.
	for _, root := range roots {
		yamlnode.Put(root, nil, yaml.MetadataField, yaml.AnnotationsField, kpt.UpstreamIdentifier)
	}
	return roots
}
