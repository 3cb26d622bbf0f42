package manifests

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const repositoryKind = "Repository"

var apiVersions = map[string]string{
	v1alpha1.Kind:  v1alpha1.GroupVersion.String(),
	v1alpha2.Kind:  v1alpha2.GroupVersion.String(),
	repositoryKind: v1alpha1.GroupVersion.String(),
}

// document is one object in a file.
type document struct {
	Position
	node *yaml.Node
}

func (in *Inputs) addFile(name, content string) {
	roots, err := yamledit.Parse(jsonAsYAML(content))
	if err != nil {
		mistake := Mistake{Position: Position{File: name}, Message: err.Error()}
		if syntax, ok := errors.AsType[*yamledit.Error](err); ok {
			mistake.Line, mistake.Message = syntax.Line, syntax.Err.Error()
		}
		in.Unreadable = append(in.Unreadable, mistake)
		return
	}
	for _, root := range roots {
		in.addNode(name, root)
	}
}

func (in *Inputs) addNode(file string, node *yaml.Node) {
	if node = yamlnode.Resolve(node); yamlnode.IsNull(node) {
		return
	}
	if items := yamlnode.Lookup(node, "items"); items != nil && strings.HasSuffix(yamlnode.Text(node, "kind"), "List") && yamlnode.Text(node, "metadata", "name") == "" {
		node = items
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			in.addNode(file, item)
		}
		return
	}
	doc := document{Position{file, node.Line}, node}
	switch doc.meantKind() {
	case v1alpha1.Kind:
		in.addVariant(doc)
	case v1alpha2.Kind:
		in.addSet(doc)
	case repositoryKind:
		in.addRepository(doc)
		in.addObject(doc)
	default:
		// An injector would pass over it in silence, and take its next choice.
		if kind := yamlnode.Text(node, "kind"); kind != "ConfigMap" && yamlnode.Text(node, "apiVersion") == "v1" && near(kind, "ConfigMap") {
			in.Unreadable = append(in.Unreadable, Mistake{Position{file, lineOf(node, "kind")}, "kind", fmt.Sprintf(`must be "ConfigMap", not %q`, kind)})
		}
		in.addObject(doc)
	}
}

// meantKind returns which of our kinds a document is, or was meant to be. Other kinds are
// ignored, so a slip in kind or apiVersion would otherwise drop a variant or a target without a word.
func (d document) meantKind() string {
	kind := yamlnode.Text(d.node, "kind")
	group, _, _ := strings.Cut(yamlnode.Text(d.node, "apiVersion"), "/")
	ours := v1alpha1.GroupVersion.Group
	switch {
	case apiVersions[kind] != "" && (group == "" || strings.HasSuffix(group, "kpt.dev") || near(group, ours)):
		return kind
	case group != ours:
		return ""
	case near(kind, repositoryKind):
		return repositoryKind
	case near(kind, v1alpha2.Kind), kind == "" && yamlnode.Lookup(d.node, "spec", "targets") != nil:
		return v1alpha2.Kind
	case near(kind, v1alpha1.Kind), kind == "":
		return v1alpha1.Kind
	}
	return ""
}

// near reports whether a word is the right one, or a slip away from it.
func near(word, right string) bool {
	const slip = 2
	word = norm.NFKC.String(word) // An input method for Chinese or Japanese types wide letters.
	return len(word) <= len(right)+slip && levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(right)) <= slip
}

func (d document) checkType() Mistakes {
	kind := d.meantKind()
	var mistakes Mistakes
	for _, want := range [][2]string{{"apiVersion", apiVersions[kind]}, {"kind", kind}} {
		if got := yamlnode.Text(d.node, want[0]); got != want[1] {
			message := fmt.Sprintf("must be %q, not %q", want[1], got)
			mistakes = append(mistakes, Mistake{Position{d.File, lineOf(d.node, want[0])}, want[0], message})
		}
	}
	return mistakes
}
