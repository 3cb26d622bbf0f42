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
	for i, root := range roots {
		roots[i] = withoutEmpty(root, yaml.MetadataField, yaml.AnnotationsField)
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Content: slices.DeleteFunc(roots, yamlnode.IsNull)}
}

// withoutEmpty returns a mapping less each value along a path that is empty, or is left so.
func withoutEmpty(mapping *yaml.Node, path ...string) *yaml.Node {
	entries := yamlnode.Resolve(mapping)
	if len(path) == 0 || !yamlnode.IsMap(entries) {
		return mapping
	}
	at := slices.Index(entries.Content, yamlnode.Key(entries, path[0]))
	if at < 0 {
		return mapping
	}
	result := &yaml.Node{Kind: yaml.MappingNode, Content: slices.Clone(entries.Content)}
	if result.Content[at+1] = withoutEmpty(result.Content[at+1], path[1:]...); yamlnode.IsEmpty(result.Content[at+1]) {
		result.Content = slices.Delete(result.Content, at, at+2)
	}
	return result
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
