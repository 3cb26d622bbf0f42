package merge

import (
	"cmp"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Twins names what a package has twice: resources of one identity, items of a list with one key, and a pod's containers of one name.
func Twins(files krm.Files) []string {
	var twins []string
	seen := map[string]bool{}
	for _, name := range files.Paths() {
		for _, doc := range document.Naming(files, name, "") {
			if !doc.IsResource() || doc.IsKptfile() {
				continue
			}
			id := kpt.Scope(files, name) + " " + doc.CurrentID()
			if seen[id] {
				twins = append(twins, name+": "+doc.String())
			}
			seen[id] = true
			for _, path := range twinItems(nil, doc.Root()) {
				twins = append(twins, name+": "+doc.String()+": "+path.String())
			}
		}
	}
	return twins
}

func twinItems(path Path, n *yaml.Node) (twins []Path) {
	for _, f := range fieldsOf(n) {
		if len(f.value.Content) > 0 {
			twins = append(twins, twinItems(path.with(f.key.Value), f.value)...)
		}
	}
	for _, name := range containerNames(n) {
		if lists := listsWith(n, name); len(lists) > 1 {
			twins = append(twins, path.with(lists[1]).with("[name="+name+"]"))
		}
	}
	seen := map[string]bool{}
	for i, item := range yamlnode.Items(n) {
		var id string
		for _, key := range listKeys(path) {
			id += key.label(item)
		}
		step := cmp.Or(listKey{"name"}.label(item), "["+strconv.Itoa(i)+"]")
		if id != "" && seen[id] {
			twins = append(twins, path.with(step))
		}
		seen[id] = true
		twins = append(twins, twinItems(path.with(step), item)...)
	}
	return twins
}
