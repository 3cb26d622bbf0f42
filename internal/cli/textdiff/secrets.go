package textdiff

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// What stands for a Secret's value. Diffs end up in pull requests.
const (
	hidden        = "(hidden)"
	hiddenChanged = "(hidden, changed)"
)

// brokenSecret also matches a file whose mistake is in the very line of its kind or its values.
var brokenSecret = regexp.MustCompile(`(?s)\bSecret\b.*\b(data|stringData)\b|\b(data|stringData)\b.*\bSecret\b`)

// hideSecrets returns two versions of a file without the values of their Secrets, and whether they had any.
// Both are then encoded anew, since an alias or a folded string can put a value anywhere.
func hideSecrets(before, after string) (shownBefore, shownAfter string, found bool) {
	if !strings.Contains(before, "Secret") && !strings.Contains(after, "Secret") {
		return before, after, false
	}
	was, is := readSecrets(before), readSecrets(after)
	if len(was.values)+len(is.values) == 0 {
		return before, after, false
	}
	return was.show(nil), is.show(was), true
}

// secrets is a file and the places in it that must not be shown.
type secrets struct {
	documents []*yaml.Node
	values    []secretValue
}

type secretValue struct {
	// place is the same for the same key of the same Secret in another version of the file.
	place string
	node  *yaml.Node
	sum   [sha256.Size]byte
}

func readSecrets(text string) *secrets {
	documents, err := yamledit.Parse(text)
	if err != nil {
		// The file is one string, which is hidden or shown as a whole.
		documents = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text}}
	}
	s := &secrets{documents: documents}
	if err != nil && brokenSecret.MatchString(text) {
		s.add("", documents[0])
		return s
	}
	for _, document := range documents {
		if document == nil {
			continue
		}
		yamlnode.Walk(document, func(node *yaml.Node) {
			switch kind := yamlnode.Text(node, "kind"); {
			case yamlnode.IsSecretText(node):
				s.add(nameOf(document), node)
			case kind == "Secret":
				s.addSecret(node)
			case kind == "SecretList":
				for _, item := range yamlnode.Items(yamlnode.Lookup(node, "items")) {
					s.addSecret(item)
				}
			}
		})
	}
	return s
}

func nameOf(object *yaml.Node) string {
	return yamlnode.Text(object, "metadata", "name")
}

func (s *secrets) addSecret(secret *yaml.Node) {
	for _, field := range []string{"data", "stringData"} {
		place, values := nameOf(secret)+" "+field, yamlnode.Resolve(yamlnode.Lookup(secret, field))
		if !yamlnode.IsMap(values) {
			s.add(place, values)
			continue
		}
		// Entries leaves out the merged values that the map overrides, and they are in the text too.
		for i := 0; i+1 < len(values.Content); i += 2 {
			if yamlnode.IsMergeKey(values.Content[i]) {
				for _, source := range yamlnode.MergeSources(values.Content[i+1]) {
					s.addEntries(place+" <<", source)
				}
			}
		}
		s.addEntries(place, values)
	}
}

func (s *secrets) addEntries(place string, values *yaml.Node) {
	for _, entry := range yamlnode.Entries(values) {
		s.add(place+" "+entry.Key.Value, entry.Value)
	}
}

func (s *secrets) add(place string, node *yaml.Node) {
	if node = yamlnode.Resolve(node); !yamlnode.IsNull(node) {
		s.values = append(s.values, secretValue{place, node, yamlnode.Sum(node)})
	}
}

// show returns the file with its values hidden, and those marked that differ from an earlier version.
func (s *secrets) show(earlier *secrets) string {
	// Secrets of one name in several namespaces are told apart by their order.
	sums := map[string][][sha256.Size]byte{}
	if earlier != nil {
		for _, value := range earlier.values {
			sums[value.place] = append(sums[value.place], value.sum)
		}
	}
	for _, value := range s.values {
		text := hidden
		if was := sums[value.place]; len(was) > 0 {
			if sums[value.place] = was[1:]; was[0] != value.sum {
				text = hiddenChanged
			}
		}
		// Its comments go too: people keep the old value, or the decoded one, in them.
		*value.node = yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text, Anchor: value.node.Anchor}
	}
	var shown []string
	for _, document := range s.documents {
		if !yamlnode.IsNull(document) {
			shown = append(shown, encode(document))
		}
	}
	return strings.Join(shown, "---\n")
}

func encode(document *yaml.Node) string {
	if document.Kind == yaml.ScalarNode {
		return strings.TrimSuffix(document.Value, "\n") + "\n"
	}
	// JSON would come out as one line.
	yamlnode.Walk(document, func(node *yaml.Node) { node.Style &^= yaml.FlowStyle })
	text, err := yaml.String(document)
	if err != nil {
		return fmt.Sprintln(hidden)
	}
	return text
}
