package krm

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Equal reports whether two packages mean the same. In KRM files, formatting, comments and
// key order do not count. Other files, broken ones included, are compared by their bytes.
func Equal(a, b Files) bool {
	if len(a) != len(b) {
		return false
	}
	for name, text := range a {
		other, found := b[name]
		if !found {
			return false
		}
		if text == other {
			continue
		}
		if meaning := meaningOf(a, name); meaning == nil || !yamlnode.Equal(meaning, meaningOf(b, name)) {
			return false
		}
	}
	return true
}

// Digest returns a SHA-256 in hex that is the same for packages that are Equal.
func Digest(files Files) string {
	hash := sha256.New()
	for _, name := range files.Paths() {
		if meaning := meaningOf(files, name); meaning != nil {
			fmt.Fprintf(hash, "%q krm %x\n", name, yamlnode.Sum(meaning))
		} else {
			fmt.Fprintf(hash, "%q bytes %x\n", name, sha256.Sum256([]byte(files[name])))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// DigestNode returns a SHA-256 in hex that is the same for nodes that mean the same.
func DigestNode(n *yaml.Node) string {
	sum := yamlnode.Sum(n)
	return hex.EncodeToString(sum[:])
}

// meaningOf returns a KRM file's documents as a list, or nil for any other file. It leaves
// out what Porch drops when it writes a file: empty documents and empty annotations.
func meaningOf(files Files, name string) *yaml.Node {
	if len(files[name]) > MaxFileBytes {
		return nil
	}
	roots, err := documents(files, name)
	if err != nil || roots == nil {
		return nil
	}
	for _, root := range roots {
		dropIfEmpty(yamlnode.Lookup(root, yaml.MetadataField), yaml.AnnotationsField)
		dropIfEmpty(root, yaml.MetadataField)
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Content: slices.DeleteFunc(roots, yamlnode.IsNull)}
}

func dropIfEmpty(mapping *yaml.Node, key string) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key && yamlnode.IsEmpty(mapping.Content[i+1]) {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return
		}
	}
}

// DigestOfChange identifies an edit. It covers only the files that differ, so that edits elsewhere do not alter it.
func DigestOfChange(before, after Files) string {
	was, is := before.Clone(), after.Clone()
	for path, text := range before {
		if newText, kept := after[path]; kept && newText == text {
			delete(was, path)
			delete(is, path)
		}
	}
	return Digest(was)[:12] + Digest(is)[:12]
}
