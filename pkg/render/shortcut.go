package render

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// shortcut holds the resources that go straight to the functions. Through kpt, each is parsed or
// printed nine times, which is most of a render. kpt still checks and runs the pipeline, on the
// Kptfile, the configs and whatever is unusual.
type shortcut struct {
	files []directFile
	nodes []*yaml.Node // what the functions edit
}

type directFile struct {
	name   string
	text   *yamledit.File
	edited []*yaml.Node // by document; nil for an empty one
}

// onlyEdits reports whether all that kpt would do with an ordinary resource is to pass it to
// built-in editors and write it back.
func (r *Renderer) onlyEdits(in *input) bool {
	if len(in.pipelines) != 1 || len(in.pipelines[0].Validators) > 0 {
		return false
	}
	for name, text := range in.adapted {
		if path.Base(name) == ".krmignore" || isReadByKpt(name) && strings.Contains(text, "config.kubernetes.io/path") {
			return false
		}
	}
	return !slices.ContainsFunc(in.pipelines[0].Mutators, func(f v1alpha1.Function) bool {
		return len(f.Selectors)+len(f.Exclude) > 0 || r.findEditor(f.Image) == nil
	})
}

// takeShortcut removes the files of ordinary resources from what kpt is given.
func takeShortcut(in *input) shortcut {
	var s shortcut
	for _, name := range in.original.Paths() {
		isConfig := func(f v1alpha1.Function) bool { return path.Clean(f.ConfigPath) == name }
		if extension := path.Ext(name); extension != ".yaml" && extension != ".yml" ||
			slices.ContainsFunc(in.pipelines[0].Mutators, isConfig) || strings.Contains(in.original[name], configConnector) {
			continue
		}
		text, err := yamledit.Open(in.original[name])
		if err != nil || slices.ContainsFunc(text.Roots(), isUnusual) {
			continue
		}
		file := directFile{name: name, text: text, edited: text.Roots()}
		for i, root := range file.edited {
			if file.edited[i] = nil; !yamlnode.IsNull(root) {
				file.edited[i] = yaml.CopyYNode(root)
				s.nodes = append(s.nodes, file.edited[i])
			}
		}
		s.files = append(s.files, file)
		delete(in.adapted, name)
	}
	return s
}

func isUnusual(root *yaml.Node) bool {
	return !yamlnode.IsNull(root) && (yamlnode.Text(root, yaml.APIVersionField) == "" || yamlnode.Text(root, yaml.KindField) == "" ||
		yamlnode.Text(root, yaml.MetadataField, yaml.NameField) == "" || sharesNodes(root))
}

func sharesNodes(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || yamlnode.IsMergeKey(node) || slices.ContainsFunc(node.Content, sharesNodes)
}

// addTo splices the functions' changes into the files, and adds those to result.
func (s shortcut) addTo(result krm.Files) error {
	for _, file := range s.files {
		for i, node := range file.edited {
			if node == nil {
				continue
			}
			if err := file.text.Set(i, nil, node); err != nil {
				return krm.InFile(file.name, err)
			}
		}
		result[file.name] = file.text.Text()
	}
	return nil
}
