package merge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// editor makes random edits as a person would. Whatever it writes holds a token of its own.
type editor struct {
	t      testing.TB
	random *rand.Rand
	name   string
	tokens []string
	// addsFunctions allows edits of the pipeline.
	addsFunctions bool
	// addsComments allows comments.
	addsComments bool
}

func newEditor(t testing.TB, name string, seed int) *editor {
	return &editor{t: t, name: name, random: rand.New(rand.NewPCG(uint64(seed), uint64(name[0])))}
}

func (e *editor) token() string {
	e.tokens = append(e.tokens, fmt.Sprintf("%s-%d-edit", e.name, len(e.tokens)))
	return e.tokens[len(e.tokens)-1]
}

// edit returns files after n edits, and the tokens that are still there at the end.
func (e *editor) edit(files krm.Files, n int) (krm.Files, []string) {
	files = files.Clone()
	for range n {
		paths := files.Paths()
		name := paths[e.random.IntN(len(paths))]
		switch roll := e.random.IntN(12); {
		case roll == 0:
			files[e.token()+".yaml"] = configMap(e.token(), "key: "+e.token())
		case name == "package-context.yaml":
		case name == krm.KptfileName:
			files[name] = e.editPipeline(files[name])
		case roll == 1:
			delete(files, name)
		case strings.HasSuffix(name, ".yaml"):
			files[name] = e.editYAML(files[name])
		case strings.HasSuffix(name, ".json"):
			files[name] = e.editJSON(files[name])
		default:
			files[name] = e.insertLine(files[name])
		}
	}
	return files, slices.DeleteFunc(slices.Clone(e.tokens), func(token string) bool { return !holds(files, token) })
}

func (e *editor) insertLine(text string) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(slices.Insert(lines, e.random.IntN(len(lines)), e.token()+"\n"), "")
}

// editJSON edits a resource and sorts its keys, as a render does.
func (e *editor) editJSON(text string) string {
	sorted, err := json.MarshalIndent(decoded(e.t, e.editYAML(text)), "", "\t")
	require.NoError(e.t, err)
	return string(sorted) + "\n"
}

func holds(files krm.Files, token string) bool {
	return slices.ContainsFunc(files.Paths(), func(name string) bool { return strings.Contains(files[name], token) })
}

func (e *editor) editPipeline(text string) string {
	if !e.addsFunctions {
		return text
	}
	root := yaml.MustParse(text)
	mutators, err := root.Pipe(yaml.LookupCreate(yaml.SequenceNode, "pipeline", "mutators"))
	require.NoError(e.t, err)
	list := mutators.YNode()
	if at := e.random.IntN(len(list.Content) + 1); at < len(list.Content) && list.Content[at].Content[0].Value == "image" && e.random.IntN(2) == 0 {
		image := list.Content[at].Content[1]
		image.Value = strings.Split(image.Value, ":")[0] + ":" + e.token()
	} else {
		list.Content = slices.Insert(list.Content, at, yaml.MustParse("image: "+e.token()).YNode())
	}
	return root.MustString()
}

// editYAML changes one place below the metadata of a document, and writes the file anew.
func (e *editor) editYAML(text string) string {
	roots, err := yamledit.Parse(text)
	require.NoError(e.t, err)
	var places []*yaml.Node
	for _, root := range roots {
		for i := 0; i < len(root.Content); i += 2 {
			if root.Content[i].Value != "metadata" {
				places = append(places, collections(root.Content[i+1])...)
			}
		}
	}
	if len(places) == 0 {
		return text
	}
	e.editCollection(places[e.random.IntN(len(places))])
	var texts []string
	for _, root := range roots {
		texts = append(texts, yaml.NewRNode(root).MustString())
	}
	return documents(texts...)
}

func collections(n *yaml.Node) []*yaml.Node {
	if len(n.Content) == 0 {
		return nil
	}
	found := []*yaml.Node{n}
	for _, child := range n.Content {
		found = append(found, collections(child)...)
	}
	return found
}

func (e *editor) editCollection(n *yaml.Node) {
	width := 1
	if n.Kind == yaml.MappingNode {
		width = 2
	}
	at := e.random.IntN(len(n.Content)/width) * width
	value := n.Content[at+width-1]
	switch roll := e.random.IntN(5); {
	case strings.Contains(value.Value, "\n") && roll > 0:
		value.Value = e.insertLine(value.Value)
	case roll == 4 && e.addsComments && n.Style&yaml.FlowStyle == 0:
		n.Content[at].HeadComment = strings.TrimSpace(n.Content[at].HeadComment + "\n# " + e.token())
	case n.Content[at].Value == "name" || roll == 0:
		added := []*yaml.Node{yamledit.String(e.token()), yamledit.String(e.token())}[:width]
		if width == 1 && value.Kind == yaml.MappingNode {
			added[0] = yaml.MustParse("name: " + e.token()).YNode()
		}
		n.Content = append(n.Content, added...)
	case roll == 1 && len(n.Content) > width:
		n.Content = slices.Delete(n.Content, at, at+width)
	case value.Kind == yaml.ScalarNode:
		value.Value, value.Tag, value.Style = e.token(), yaml.NodeTagString, 0
	}
}
