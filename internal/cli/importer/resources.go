package importer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// maxStemBytes leaves room in a file's name for a digest and the extension.
const maxStemBytes = 180

var (
	unsafeInName = regexp.MustCompile(`[^a-z0-9.-]+`)
	// contentHash is what kustomize adds to the name of a ConfigMap or Secret that it generates.
	contentHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)
	// leadingMarker ends the comments at the top of a stream, or starts a document.
	leadingMarker = regexp.MustCompile(`\A((?:[ \t]*(?:#.*)?\n)*?)---[ \t]*\n`)
)

// resource is one document of a stream, with the text of its own file.
type resource struct {
	root *yaml.Node
	text string
}

func (r resource) kind() string      { return yamlnode.Text(r.root, "kind") }
func (r resource) name() string      { return yamlnode.Text(r.root, "metadata", "name") }
func (r resource) namespace() string { return yamlnode.Text(r.root, "metadata", "namespace") }

func (r resource) group() string { return kpt.Group(r.root) }

func (r resource) id() string {
	return strings.Join([]string{r.group(), r.kind(), r.namespace(), r.name()}, "|")
}

func (r resource) String() string {
	return r.kind() + " " + strings.TrimPrefix(r.namespace()+"/"+r.name(), "/")
}

// split returns the resources of a stream of YAML or JSON, those in Lists too.
func split(stream string) (resources []resource, err error) {
	file, err := yamledit.Open(strings.ReplaceAll(charset.Decode(stream), "\r\n", "\n"))
	if err != nil {
		return nil, err
	}
	for doc, root := range file.Roots() {
		if yamlnode.IsNull(root) {
			continue
		}
		found, err := resourcesIn(root, strings.TrimLeft(leadingMarker.ReplaceAllString(file.Extract(doc).Text(), "$1"), "\n"))
		if err != nil {
			return nil, err
		}
		resources = append(resources, found...)
	}
	return resources, nil
}

// resourcesIn returns the resource in a document, or the items of a List.
// Those items and JSON are written anew as block YAML, which gives a readable diff.
func resourcesIn(root *yaml.Node, text string) (resources []resource, err error) {
	r, items := resource{root, text}, yamlnode.Lookup(root, "items")
	switch {
	case !kpt.IsResource(root):
		return nil, &yamledit.Error{Line: root.Line, Err: errors.New("this is no Kubernetes resource: it lacks an apiVersion or a kind")}
	case strings.HasSuffix(r.kind(), "List") && items != nil && (r.kind() == "List" || r.name() == ""):
		for _, item := range yamlnode.Items(items) {
			found, err := resourcesIn(yamlnode.Resolve(item), "")
			if err != nil {
				return nil, err
			}
			resources = append(resources, found...)
		}
		return resources, nil
	case r.name() == "":
		return nil, &yamledit.Error{Line: root.Line, Err: fmt.Errorf("the %s has no metadata.name, so it cannot be applied", r.kind())}
	case text == "" || root.Style&yaml.FlowStyle != 0:
		r.text, err = yamledit.AppendDocument("", inBlockStyle(root))
	}
	return []resource{r}, err
}

func inBlockStyle(root *yaml.Node) *yaml.Node {
	block := yamlnode.Copy(root)
	yamlnode.Walk(block, func(node *yaml.Node) {
		if node.Style &^= yaml.FlowStyle; node.Style == yaml.DoubleQuotedStyle {
			node.Style = yamledit.String(node.Value).Style
		}
	})
	return block
}

// asFiles gives each resource a file whose name follows from what the resource is called.
func asFiles(resources []resource) (krm.Files, error) {
	byID, byStem := map[string]resource{}, map[string][]resource{}
	for _, r := range resources {
		if earlier, found := byID[r.id()]; !found {
			byID[r.id()], byStem[r.stem()] = r, append(byStem[r.stem()], r)
		} else if !yamlnode.Equal(earlier.root, r.root) {
			return nil, &yamledit.Error{Line: r.root.Line, Err: fmt.Errorf("%s is there twice, with different content", r)}
		}
	}
	if len(byID) == 0 {
		return nil, errors.New("it holds no resources")
	}
	files := krm.Files{}
	for stem, namesakes := range byStem {
		for _, r := range namesakes {
			name := stem
			if len(namesakes) > 1 {
				name += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(r.id())))
			}
			files[name+".yaml"] = r.text
		}
	}
	return files, nil
}

// stem is kind_namespace_name, as any file system allows it.
func (r resource) stem() string {
	name := r.name()
	if r.kind() == "ConfigMap" || r.kind() == "Secret" {
		name = contentHash.ReplaceAllString(name, "")
	}
	var parts []string
	for _, part := range []string{r.kind(), r.namespace(), name} {
		if part != "" {
			parts = append(parts, unsafeInName.ReplaceAllString(strings.ToLower(part), "-"))
		}
	}
	stem := strings.Join(parts, "_")
	return stem[:min(len(stem), maxStemBytes)]
}
