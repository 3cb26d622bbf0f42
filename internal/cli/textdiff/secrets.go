package textdiff

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// What stands for a Secret's value. Diffs end up in pull requests.
const (
	hidden        = secrets.Hidden
	hiddenChanged = "(hidden, changed)"
)

// brokenSecret also matches a file whose mistake is in the very line of its kind or its values.
var brokenSecret = regexp.MustCompile(`(?s)\bSecret\b.*\b(data|stringData)\b|\b(data|stringData)\b.*\bSecret\b|\b[sS]ecretGenerator\b.*\bliterals\b`)

// hideSecrets returns two versions of a file without the values of their Secrets, and whether they had any.
// Both are then encoded anew, since an alias or a folded string can put a value anywhere.
func hideSecrets(before, after string) (shownBefore, shownAfter string, found bool) {
	mayHave := func(text string) bool {
		return strings.Contains(text, "Secret") || strings.Contains(text, secrets.GeneratorWord)
	}
	if !mayHave(before) && !mayHave(after) {
		return before, after, false
	}
	was, is := readSecrets(before), readSecrets(after)
	if len(was.values)+len(is.values)+len(was.holders)+len(is.holders) == 0 {
		return before, after, false
	}
	return was.show(nil), is.show(was), true
}

// secretFile is a file and the places in it that must not be shown.
type secretFile struct {
	documents []*yaml.Node
	values    []secretValue
	// holders are the documents with a Secret's data, even if all of that is commented out.
	holders []*yaml.Node
}

type secretValue struct {
	// place is the same for the same key of the same Secret in another version of the file.
	place string
	node  *yaml.Node
	sum   [sha256.Size]byte
	// key is the start of the node's text that is shown.
	key string
}

func readSecrets(text string) *secretFile {
	documents, err := yamledit.Parse(text)
	if err != nil {
		// The file is one string, which is hidden or shown as a whole.
		documents = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text}}
	}
	s := &secretFile{documents: documents}
	if err != nil && brokenSecret.MatchString(text) {
		s.add("", documents[0])
		return s
	}
	for _, document := range documents {
		if document == nil {
			continue
		}
		holds := false
		yamlnode.Walk(document, func(node *yaml.Node) {
			if yamlnode.IsSecretText(node) {
				s.add(nameOf(document), node)
			}
			holds = s.addValuesOf(node) || holds
		})
		if holds {
			s.holders = append(s.holders, document)
		}
	}
	return s
}

// addValuesOf adds the values of the Secrets that a node is or generates, and reports whether it has a field for any.
func (s *secretFile) addValuesOf(node *yaml.Node) (holds bool) {
	for _, secret := range secrets.Objects(node) {
		s.addSecret(secret)
		holds = holds || yamlnode.Key(secret, "data") != nil || yamlnode.Key(secret, "stringData") != nil
	}
	for _, generator := range secrets.Generators(node) {
		for _, literal := range yamlnode.Items(yamlnode.Lookup(generator, "literals")) {
			literal = yamlnode.Resolve(literal)
			key := literal.Value[:strings.Index(literal.Value, "=")+1]
			s.values = append(s.values, secretValue{yamlnode.Text(generator, "name") + " " + key, literal, yamlnode.Sum(literal), key})
			holds = true
		}
	}
	return holds
}

func nameOf(object *yaml.Node) string {
	return yamlnode.Text(object, "metadata", "name")
}

func (s *secretFile) addSecret(secret *yaml.Node) {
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

func (s *secretFile) addEntries(place string, values *yaml.Node) {
	for _, entry := range yamlnode.Entries(values) {
		s.add(place+" "+entry.Key.Value, entry.Value)
	}
}

func (s *secretFile) add(place string, node *yaml.Node) {
	if node = yamlnode.Resolve(node); !yamlnode.IsNull(node) {
		s.values = append(s.values, secretValue{place: place, node: node, sum: yamlnode.Sum(node)})
	}
}

// show returns the file with its values hidden, and those marked that differ from an earlier version.
func (s *secretFile) show(earlier *secretFile) string {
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
		*value.node = yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value.key + text, Anchor: value.node.Anchor}
	}
	// People keep the old value, or the decoded one, in a comment, which the parser may give to any node nearby.
	for _, document := range s.holders {
		yamlnode.Walk(document, func(node *yaml.Node) { node.HeadComment, node.LineComment, node.FootComment = "", "", "" })
	}
	return encodeAll(s.documents)
}

// hideCopies returns two versions of a file without the texts that a Secret of the package holds, and whether they had any.
func hideCopies(before, after string, texts secrets.Texts) (shownBefore, shownAfter string, found bool) {
	if len(texts) == 0 {
		return before, after, false
	}
	earlier := map[string]bool{}
	shownBefore = replaceCopies(before, texts, func(secret string) string {
		earlier[secret], found = true, true
		return hidden
	})
	shownAfter = replaceCopies(after, texts, func(secret string) string {
		if found = true; before != "" && !earlier[secret] {
			return hiddenChanged
		}
		return hidden
	})
	if !found {
		return before, after, false
	}
	return shownBefore, shownAfter, true
}

// replaceCopies goes by the values of a file of YAML, in whose text they may be escaped or folded.
func replaceCopies(text string, texts secrets.Texts, standIn func(secret string) string) string {
	documents, err := yamledit.Parse(text)
	if err != nil || !slices.ContainsFunc(documents, func(document *yaml.Node) bool { return yamlnode.Text(document, "kind") != "" }) {
		return texts.Replace(text, standIn)
	}
	for _, document := range documents {
		texts.ReplaceIn(document, standIn)
	}
	return encodeAll(documents)
}

func encodeAll(documents []*yaml.Node) string {
	var shown []string
	for _, document := range documents {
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
