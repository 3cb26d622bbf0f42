package function

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// A function that is not ours learns and changes an item's Location through annotations.
// Most have a former name, which older functions use.
//
//nolint:staticcheck // kpt still sets the former names
var (
	pathKeys    = []string{kioutil.PathAnnotation, kioutil.LegacyPathAnnotation}
	indexKeys   = []string{kioutil.IndexAnnotation, kioutil.LegacyIndexAnnotation}
	idKeys      = []string{kioutil.IdAnnotation, kioutil.LegacyIdAnnotation}
	packageKeys = []string{"internal.config.kubernetes.io/package-path"}
	allKeys     = slices.Concat(pathKeys, indexKeys, idKeys, packageKeys, []string{kioutil.SeqIndentAnnotation})
)

// rootFolder is where functions are told that the package is.
const rootFolder = "/package"

// Annotated returns the items with their locations and ids as annotations. The nodes share
// everything else with the items.
func (in Input) Annotated() []*yaml.Node {
	nodes := make([]*yaml.Node, len(in.Items))
	for i, item := range in.Items {
		annotations := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
		if own := annotationsOf(item.Node); yamlnode.IsMap(own) {
			annotations.Content = slices.Clone(own.Content)
		}
		add := func(keys []string, value string) {
			for _, key := range keys {
				annotations.Content = append(annotations.Content, text(key), text(value))
			}
		}
		add(pathKeys, item.Path)
		if item.Index != NoIndex {
			add(indexKeys, strconv.Itoa(item.Index))
		}
		add(packageKeys, path.Join(rootFolder, item.Package))
		add(idKeys, strconv.Itoa(i+1))
		metadata := withField(yamlnode.Lookup(item.Node, yaml.MetadataField), yaml.AnnotationsField, annotations)
		nodes[i] = withField(item.Node, yaml.MetadataField, metadata)
	}
	return nodes
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
}

func annotationsOf(resource *yaml.Node) *yaml.Node {
	return yamlnode.Lookup(resource, yaml.MetadataField, yaml.AnnotationsField)
}

// withField returns a shallow copy of a mapping with one field set.
func withField(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	changed := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	if yamlnode.IsMap(mapping) {
		*changed = *mapping
		changed.Content = slices.Clone(mapping.Content)
	}
	yamlnode.Put(changed, value, key)
	return changed
}

// ResourceList returns the input as a function that is not ours reads it.
func (in Input) ResourceList() *yaml.Node {
	list := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	yamlnode.Put(list, yamledit.String("config.kubernetes.io/v1"), yaml.APIVersionField)
	yamlnode.Put(list, yamledit.String("ResourceList"), yaml.KindField)
	yamlnode.Put(list, &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: in.Annotated()}, "items")
	yamlnode.Put(list, in.Config, "functionConfig")
	return list
}

// Returned turns what a function made of the Annotated nodes into items again. Whatever it
// did not change gets back its comments, spelling and position.
func (in Input) Returned(nodes []*yaml.Node) ([]*Item, error) {
	given := make([]Item, len(in.Items))
	byLocation := make(map[Location]int, len(in.Items))
	for i, item := range in.Items {
		given[i], byLocation[item.Location] = *item, i
	}
	items, claimed := make([]*Item, len(nodes)), make([]bool, len(given))
	for i, node := range nodes {
		if !yamlnode.IsMap(node) {
			return nil, fmt.Errorf("items[%d] is not a resource", i)
		}
		item := &Item{Node: node, Location: Location{Index: NoIndex}}
		id, err := strconv.Atoi(annotation(node, idKeys, ""))
		from, found := id-1, err == nil && id >= 1 && id <= len(given)
		was := item.Location
		if found {
			was = given[from].Location
		}
		if err := item.readLocation(was); err != nil {
			return nil, err
		}
		if !found && item.Index != NoIndex {
			from, found = byLocation[item.Location]
		}
		forgetPositions(node)
		if items[i] = item; !found {
			continue
		}
		keepEmptyAnnotations(given[from].Node, node)
		RestoreForm(given[from].Node, node)
		if item.Origin = given[from].Origin; !claimed[from] {
			claimed[from], items[i], *in.Items[from] = true, in.Items[from], *item
		}
	}
	return items, nil
}

// annotation returns the value of the first of keys that is set to something other than was, or else was if any is set.
func annotation(resource *yaml.Node, keys []string, was string) (value string) {
	annotations := annotationsOf(resource)
	for _, key := range keys {
		if found := yamlnode.Text(annotations, key); found != "" && (value == "" || value == was) {
			value = found
		}
	}
	return value
}

// TakeLocation moves the item where its annotations say, if it has any such, and removes them.
func (it *Item) TakeLocation() error { return it.readLocation(it.Location) }

func (it *Item) readLocation(was Location) error {
	if !yamlnode.IsMap(annotationsOf(it.Node)) {
		return nil
	}
	if value := annotation(it.Node, pathKeys, was.Path); value != "" {
		it.Path = value
	}
	if value := annotation(it.Node, indexKeys, strconv.Itoa(was.Index)); value != "" {
		index, err := strconv.Atoi(value)
		if err != nil {
			return fmt.Errorf("%s: the index %q is not a number", it, value)
		}
		it.Index = max(index, NoIndex)
	}
	if value := annotation(it.Node, packageKeys, ""); value != "" {
		folder, inside := strings.CutPrefix(path.Clean(value)+"/", rootFolder+"/")
		if !inside {
			return fmt.Errorf("%s: the folder %q is not a descendant of the package", it, value)
		}
		it.Package = path.Clean(folder)
	}
	DropLocation(it.Node)
	return nil
}

// DropLocation removes the annotations that locate a resource.
func DropLocation(resource *yaml.Node) {
	for _, key := range yamlnode.Keys(annotationsOf(resource)) {
		if slices.Contains(allKeys, key) {
			yamlnode.Put(resource, nil, yaml.MetadataField, yaml.AnnotationsField, key)
		}
	}
}

// keepEmptyAnnotations puts back an empty `annotations`, which went with the location.
func keepEmptyAnnotations(before, after *yaml.Node) {
	if was := annotationsOf(before); was != nil && yamlnode.IsEmpty(was) && annotationsOf(after) == nil {
		yamlnode.Put(yamlnode.Lookup(after, yaml.MetadataField), new(*was), yaml.AnnotationsField)
	}
}
