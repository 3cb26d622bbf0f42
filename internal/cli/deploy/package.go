package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// A build reads kustomizations and does not run them: that would double its time, and could fetch remote bases.

// Package is what CheckSite needs to know of a package.
type Package struct {
	// objects are those that an agent reads. If the package has no kustomization, they are
	// only its package context, which is found without parsing any file.
	objects []object
	// unlisted is true if the package has no kustomization, and notResources then names YAML files that are no resources.
	unlisted     bool
	notResources []string
}

// object is a resource under the name that its kustomizations give it.
type object struct {
	id   identity
	name string
	file string
}

type identity struct{ group, kind, namespace, name string }

func describe(root *yaml.Node, namespace, name string) string {
	return fmt.Sprintf("%s %q", yamlnode.Text(root, "kind"), path.Join(namespace, name))
}

// Check returns what would keep a package from being deployed as its variant says. upstream may be nil.
func Check(files, upstream krm.Files, images []v1alpha1.Image) (_ Package, warnings []string) {
	top := kustomization.Path(files, ".")
	if top == "" {
		return withoutKustomization(files), nil
	}
	w := &walk{files: files, upstream: upstream, images: images, reached: map[string]bool{}}
	w.folder(".", nil)
	for _, name := range w.leftOut() {
		w.warn("%s does not list %s, so it is not deployed; list it, or set kustomizationPolicy: generate", top, name)
	}
	first := map[identity]string{}
	for _, o := range w.objects {
		if other, found := first[o.id]; found {
			w.warn("would not deploy: %s is in both %s and %s", o.name, other, o.file)
		}
		first[o.id] = o.file
	}
	return Package{objects: w.objects}, w.warnings
}

func withoutKustomization(files krm.Files) Package {
	p := Package{unlisted: true}
	if _, found := files[kpt.ContextFile]; found {
		p.objects = []object{{identity{kind: "ConfigMap", name: kpt.ContextName}, fmt.Sprintf("ConfigMap %q", kpt.ContextName), kpt.ContextFile}}
	}
	for name, text := range files {
		if !strings.Contains(text, "apiVersion") && kpt.IsYAML(name) && kustomization.IsManifest(name) && !isBelowKustomization(files, name) {
			if file, err := yamledit.Open(text); err != nil || slices.ContainsFunc(file.Roots(), yamlnode.IsMap) {
				p.notResources = append(p.notResources, name)
			}
		}
	}
	slices.Sort(p.notResources)
	return p
}

func isBelowKustomization(files krm.Files, name string) bool {
	dir := path.Dir(name)
	return dir != "." && (kustomization.Path(files, dir) != "" || isBelowKustomization(files, dir))
}

// walk follows the kustomizations of a package.
type walk struct {
	files, upstream krm.Files
	images          []v1alpha1.Image
	reached         map[string]bool
	objects         []object
	warnings        []string
}

// layer is a kustomization that a resource passes through.
type layer struct {
	types.Kustomization
	file string
}

func (w *walk) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(w.warnings, warning) {
		w.warnings = append(w.warnings, warning)
	}
}

// folder follows a kustomization. outer are those that lead to it, the nearest first.
func (w *walk) folder(dir string, outer []layer) {
	k := layer{file: kustomization.Path(w.files, dir)}
	if slices.ContainsFunc(outer, func(l layer) bool { return l.file == k.file }) {
		w.warn("would not deploy: %s includes itself", k.file)
		return
	}
	if err := k.Unmarshal([]byte(w.files[k.file])); err != nil {
		w.warn("would not deploy: %s: %v", k.file, err)
		return
	}
	k.FixKustomization()
	w.checkImages(k)
	layers := slices.Concat([]layer{k}, outer)
	for _, entry := range slices.Concat(k.Resources, k.Components) {
		name := path.Join(dir, entry)
		w.reached[name] = true
		_, isFile := w.files[name]
		switch {
		case isFile:
			w.file(name, layers)
		case kustomization.Path(w.files, name) != "":
			w.folder(name, layers)
		case fs.ValidPath(name) && !kustomization.IsAddress(entry):
			w.warn("would not deploy: %s lists %s, which is no file and no kustomization in the package", k.file, entry)
		}
	}
}

func (w *walk) file(name string, layers []layer) {
	file, err := yamledit.Open(w.files[name])
	if err != nil {
		w.warn("would not deploy: %v", krm.InFile(name, err))
		return
	}
	for _, root := range file.Roots() {
		if yamlnode.Text(root, "metadata", "generateName") != "" && yamlnode.Text(root, "metadata", "name") == "" {
			w.warn("would not deploy: %s has a resource with only a generateName, which kustomize refuses; give it a name", name)
		}
		if !kpt.IsResource(root) {
			if !yamlnode.IsNull(root) {
				w.warn("would not deploy: %s lists %s, which has a document that is no resource", layers[0].file, name)
			}
			continue
		}
		id := identity{kpt.Group(root), yamlnode.Text(root, "kind"), namespaceOf(root), yamlnode.Text(root, "metadata", "name")}
		if id.name == "" {
			continue // a List
		}
		w.checkNamespace(root, layers)
		for _, l := range layers {
			id.name = l.NamePrefix + id.name + l.NameSuffix
			if id.namespace = cmp.Or(l.Namespace, id.namespace); id.kind == "Namespace" {
				id.name, id.namespace = cmp.Or(l.Namespace, yamlnode.Text(root, "metadata", "name")), ""
			}
		}
		w.objects = append(w.objects, object{id, describe(root, id.namespace, id.name), name})
	}
}

func namespaceOf(root *yaml.Node) string { return yamlnode.Text(root, "metadata", "namespace") }

// checkNamespace warns if a kustomization moves a resource out of a namespace that is not the upstream's.
func (w *walk) checkNamespace(root *yaml.Node, layers []layer) {
	var last layer
	for _, l := range layers {
		if l.Namespace != "" {
			last = l
		}
	}
	if own := namespaceOf(root); own != "" && last.Namespace != "" && own != last.Namespace && w.upstream != nil && !w.upstreamHasNamespace(own) {
		w.warn("%s sets the namespace %s, which undoes the variant's %s; remove that field from it", last.file, last.Namespace, own)
	}
}

func (w *walk) upstreamHasNamespace(namespace string) bool {
	for name, text := range w.upstream {
		if kustomization.IsManifest(name) && strings.Contains(text, namespace) &&
			slices.ContainsFunc(kustomization.Documents(text), func(root *yaml.Node) bool { return namespaceOf(root) == namespace }) {
			return true
		}
	}
	return false
}

// checkImages warns if a kustomization sets a part of an image that spec.images sets to something else.
func (w *walk) checkImages(k layer) {
	undoes := func(ours, theirs string) bool { return ours != "" && theirs != "" && ours != theirs }
	for _, ours := range w.images {
		name := cmp.Or(ours.NewName, ours.Name)
		for _, theirs := range k.Images {
			if theirs.Name == name && (undoes(ours.NewName, theirs.NewName) || undoes(ours.NewTag+ours.Digest, theirs.NewTag+theirs.Digest)) {
				w.warn("%s changes the image %s, which undoes spec.images; remove that entry from it", k.file, name)
			}
			if pin := cmp.Or(theirs.Digest, theirs.NewTag); pin != "" && ours.NewTag+ours.Digest == "" && renames(ours, theirs.Name) {
				w.warn("%s pins the image %s to %s, which is lost since spec.images renames it; import the package with --kustomize, or set newTag or digest",
					k.file, theirs.Name, pin)
			}
		}
	}
}

func renames(image v1alpha1.Image, name string) bool {
	prefix, isWildcard := strings.CutSuffix(image.Name, "/*")
	return image.NewName != "" && image.NewName != image.Name && (name == image.Name || isWildcard && strings.HasPrefix(name, prefix+"/"))
}

// leftOut returns what the variant, its functions or the site have added, and no kustomization lists.
func (w *walk) leftOut() []string {
	if w.upstream == nil || kustomization.ScopeOf(w.files) >= kustomization.AllFiles {
		return nil
	}
	return kustomization.DeployableAmong(w.files, func(name string) bool {
		_, inUpstream := w.upstream[name]
		return !inUpstream && !w.reached[name] && kustomization.Path(w.upstream, name) == ""
	})
}
