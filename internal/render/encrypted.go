package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// isLegibleResource is false for a resource of which SOPS has encrypted even the kind.
func isLegibleResource(root *yaml.Node) bool {
	return kpt.IsResource(root) && !strings.HasPrefix(yamlnode.Text(root, yaml.KindField), "ENC[")
}

func (in *input) noteIfEncrypted(name string, items []*function.Item) {
	if !kpt.IsEncrypted(in.files[name]) {
		return
	}
	for _, item := range items {
		in.encrypted[name] = append(in.encrypted[name], &function.Item{Node: yaml.CopyYNode(item.Node)})
	}
}

// checkEncrypted refuses a change to a file that SOPS has encrypted, which could then not be decrypted.
// A function may remove the whole file.
func (in *input) checkEncrypted(items []*function.Item) error {
	if len(in.encrypted) == 0 {
		return nil
	}
	byFile := map[string][]*function.Item{}
	for _, item := range items {
		if from := item.Origin.File; in.encrypted[from] != nil && from != item.File() {
			return errEncrypted(from)
		}
		byFile[item.File()] = append(byFile[item.File()], item)
	}
	for _, name := range slices.Sorted(maps.Keys(in.encrypted)) {
		same := func(a, b *function.Item) bool { return yamlnode.Equal(a.Node, b.Node) }
		if left := byFile[name]; left != nil && !slices.EqualFunc(inOrder(left), in.encrypted[name], same) {
			return errEncrypted(name)
		}
	}
	return nil
}

func errEncrypted(name string) error {
	return fmt.Errorf("would change %s, which SOPS could then not decrypt; exclude it from the function, or list it in %s", name, kpt.IgnoreFile)
}
