package krmfn

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

const standInKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n"

//nolint:staticcheck // kpt and kustomize still set the legacy annotations, and compare them with the new
const (
	legacyPath  = kioutil.LegacyPathAnnotation
	legacyIndex = kioutil.LegacyIndexAnnotation
	legacyID    = kioutil.LegacyIdAnnotation
)

// itemPackage is the items of a ResourceList as the files of a package.
type itemPackage struct {
	files      krm.Files
	items      []item
	hasKptfile bool
}

type item struct {
	id       identity
	original *fn.KubeObject
	bare     *yaml.RNode       // without tracking
	tracking map[string]string // the annotations by which the caller follows the item
}

type identity struct{ path, apiVersion, kind, namespace, name string }

func identityOf(file string, node *yaml.RNode) identity {
	return identity{file, node.GetApiVersion(), node.GetKind(), node.GetNamespace(), node.GetName()}
}

func isTracking(key string) bool {
	return strings.HasPrefix(key, "internal.config.kubernetes.io/") || strings.HasPrefix(key, "internal.config.k8s.io/") ||
		slices.Contains([]string{legacyPath, legacyIndex, legacyID, "kustomize.config.k8s.io/id"}, key)
}

func newPackage(objects fn.KubeObjects) (*itemPackage, error) {
	pkg := &itemPackage{files: krm.Files{}}
	for i, object := range objects {
		read, err := newItem(object, i)
		if err != nil {
			return nil, err
		}
		pkg.items = append(pkg.items, read)
	}
	inFileOrder := slices.Clone(pkg.items)
	slices.SortStableFunc(inFileOrder, func(a, b item) int { return a.original.IndexAnnotation() - b.original.IndexAnnotation() })
	for _, item := range inFileOrder {
		text, err := item.bare.String()
		if err != nil {
			return nil, err
		}
		if pkg.files[item.id.path] != "" {
			text = "---\n" + text
		}
		pkg.files[item.id.path] += text
	}
	if _, pkg.hasKptfile = pkg.files[krm.KptfileName]; !pkg.hasKptfile {
		pkg.files[krm.KptfileName] = standInKptfile
	}
	return pkg, nil
}

func newItem(object *fn.KubeObject, place int) (item, error) {
	bare, tracking := object.CopyToResourceNode(), map[string]string{}
	for key, value := range bare.GetAnnotations() {
		if !isTracking(key) {
			continue
		}
		tracking[key] = value
		if err := bare.PipeE(yaml.ClearAnnotation(key)); err != nil {
			return item{}, err
		}
	}
	file := cmp.Or(tracking[kioutil.PathAnnotation], tracking[legacyPath])
	switch {
	case file != "":
	case bare.GetKind() == krm.KptfileName:
		file = krm.KptfileName
	default:
		file = fmt.Sprintf("item-%d.yaml", place)
	}
	return item{identityOf(path.Clean(file), bare), object, bare, tracking}, yaml.ClearEmptyAnnotations(bare)
}

// itemsOf returns the items of the mutated files: the earlier ones in their order, then the new.
func (p *itemPackage) itemsOf(files krm.Files) (fn.KubeObjects, error) {
	if !p.hasKptfile {
		files = files.Clone()
		delete(files, krm.KptfileName)
	}
	resources, err := krm.Resources(files)
	if err != nil {
		return nil, err
	}
	unclaimed := map[identity][]krm.Resource{}
	for _, resource := range resources {
		id := identityOf(resource.Path, resource.Node)
		unclaimed[id] = append(unclaimed[id], resource)
	}
	claim := func(id identity) (resource krm.Resource, found bool) {
		if found = len(unclaimed[id]) > 0; found {
			resource, unclaimed[id] = unclaimed[id][0], unclaimed[id][1:]
		}
		return resource, found
	}

	var objects fn.KubeObjects
	for _, item := range p.items {
		isKRM := item.id.apiVersion != "" && item.id.kind != ""
		if resource, found := claim(item.id); !isKRM || files[item.id.path] == p.files[item.id.path] {
			objects = append(objects, item.original)
		} else if found {
			if objects, err = appendTracked(objects, resource, item.tracking); err != nil {
				return nil, err
			}
		}
	}
	for _, resource := range resources {
		if added, found := claim(identityOf(resource.Path, resource.Node)); found {
			if objects, err = appendTracked(objects, added, map[string]string{kioutil.PathAnnotation: added.Path}); err != nil {
				return nil, err
			}
		}
	}
	return objects, nil
}

func appendTracked(objects fn.KubeObjects, resource krm.Resource, tracking map[string]string) (fn.KubeObjects, error) {
	if file := cmp.Or(tracking[kioutil.PathAnnotation], tracking[legacyPath]); file != "" {
		index := strconv.Itoa(resource.Index)
		tracking[kioutil.PathAnnotation], tracking[legacyPath] = file, file
		tracking[kioutil.IndexAnnotation], tracking[legacyIndex] = index, index
	}
	node := resource.Node.Copy()
	for _, key := range yaml.SortedMapKeys(tracking) {
		if err := node.PipeE(yaml.SetAnnotation(key, tracking[key])); err != nil {
			return nil, err
		}
	}
	return append(objects, fn.MoveToKubeObject(node)), nil
}
