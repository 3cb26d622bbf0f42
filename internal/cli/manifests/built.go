package manifests

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// WithDeployed returns the inputs together with what a cluster would get from built packages, which are
// given by the path to show for each. Anything in the inputs takes the place of its namesake in a package.
func (in *Inputs) WithDeployed(packages map[string]krm.Files) *Inputs {
	all := newInputs()
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		for _, name := range packages[dir].Paths() {
			if kpt.HasManifestExtension(strings.ToLower(name)) && !strings.Contains("/"+name, "/.") {
				all.addDeployed(path.Join(dir, name), packages[dir][name])
			}
		}
	}
	given := func(kind, namespace, name string) bool {
		_, claimed := in.claims[objectKey{kind: kind, namespace: namespaceOrDefault(namespace), name: name}]
		return claimed
	}
	all.Variants = slices.DeleteFunc(all.Variants, func(v *Variant) bool { return given(v1alpha1.Kind, v.Namespace, v.Name) })
	all.Sets = slices.DeleteFunc(all.Sets, func(s *Set) bool { return given(s.Kind, s.Namespace, s.Name) })
	overlay(all.objects, in.objects)
	overlay(all.repositories, in.repositories)
	all.localObjects = in.localObjects
	for _, variant := range all.Variants {
		all.checkSources(variant)
	}
	all.Variants, all.Sets = slices.Concat(in.Variants, all.Variants), slices.Concat(in.Sets, all.Sets)
	return all
}

// overlay puts given into found. One that names no namespace hides its namesakes in all.
func overlay[T any](found, given map[objectKey]T) {
	maps.DeleteFunc(found, func(key objectKey, _ T) bool {
		key.namespace = ""
		_, hidden := given[key]
		return hidden
	})
	maps.Copy(found, given)
}

// addDeployed passes over a file that is no YAML, such as a Helm template, unless it may hold one of our kinds.
func (in *Inputs) addDeployed(name, content string) {
	roots, err := yamledit.Parse(jsonAsYAML(content))
	if err != nil && strings.Contains(content, v1alpha1.GroupVersion.Group+"/v") {
		in.addFile(name, content)
	}
	for _, root := range roots {
		if !isLocalConfig(root) {
			in.addNode(name, root)
		}
	}
}
