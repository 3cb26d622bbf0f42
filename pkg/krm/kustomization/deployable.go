// Package kustomization decides what a delivery agent should apply of a package, and keeps the package's kustomization in step with that.
package kustomization

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const group = "kustomize.config.k8s.io"

var (
	fileNames = konfig.RecognizedKustomizationFileNames()
	// toolGroups are the API groups that only kpt and kustomize read.
	toolGroups = []string{"kpt.dev", "fn.kpt.dev", group, konfig.BuiltinPluginApiVersion}
)

// Path returns the kustomization of a folder, or "" if it has none. The package's own folder is ".".
func Path(files krm.Files, dir string) string {
	for _, name := range fileNames {
		name = path.Join(dir, name)
		if _, found := files[name]; found {
			return name
		}
	}
	return ""
}

// IsKustomization reports whether kustomize takes a file of this name for its folder's kustomization.
func IsKustomization(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// IsAddress reports whether an entry that names nothing in the package may be a URL or a git repository.
func IsAddress(entry string) bool {
	host, _, _ := strings.Cut(path.Clean(entry), "/")
	return strings.ContainsAny(entry, ":?") || !IsManifest(entry) && host != ".." && strings.Contains(host, ".")
}

// IsManifest reports whether a file's name says that it may hold resources.
func IsManifest(name string) bool {
	return kpt.HasManifestExtension(name) && !IsKustomization(name)
}

// Documents returns those of a file, which callers must not change. A template or some other tool's data has none.
func Documents(text string) []*yaml.Node {
	file, err := yamledit.Open(text)
	if err != nil {
		return nil
	}
	return file.Roots()
}

// IsDeployed reports whether a document is a resource for a cluster, and not local config.
func IsDeployed(root *yaml.Node) bool {
	local := yamlnode.Lookup(root, "metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)
	isContext := yamlnode.Text(root, "kind") == "ConfigMap" && yamlnode.Text(root, "metadata", "name") == kpt.ContextName
	return kpt.IsResource(root) && (local == nil || local.Value == "false") && !isContext && !slices.Contains(toolGroups, apiOf(root))
}

// apiOf returns an apiVersion up to its slash. Unlike a group, that tells kustomize's "builtin" from "v1" and from none.
func apiOf(root *yaml.Node) string {
	name, _, _ := strings.Cut(yamlnode.Text(root, "apiVersion"), "/")
	return name
}

// Deployable returns, in order, what a kustomization at the top of files must list: each file with a resource
// for a cluster, and as a whole each folder that has a kustomization, unless a kustomization uses them already.
func Deployable(files krm.Files) []string {
	return DeployableAmong(files, func(string) bool { return true })
}

// DeployableAmong is Deployable for some paths only, and parses no other resource.
func DeployableAmong(files krm.Files, among func(name string) bool) []string {
	return layoutOf(files).deployable(among)
}

// layout is what the kustomizations among some files say about the others.
type layout struct {
	files krm.Files
	// folders have a kustomization. The top one is not among them.
	folders map[string]bool
	// used are the paths that a kustomization names, except as a resource of the top one.
	used    map[string]bool
	ignored map[string]bool
}

func layoutOf(files krm.Files) layout {
	l := layout{files: files, folders: map[string]bool{}, used: map[string]bool{}, ignored: kpt.Ignored(files)}
	for name, text := range files {
		if !IsKustomization(name) {
			continue
		}
		dir := path.Dir(name)
		l.folders[dir] = dir != "."
		for _, root := range Documents(text) {
			l.noteUses(dir, root)
		}
	}
	return l
}

// noteUses takes any value for a path, because patches, generators and plugins each have fields of their own for one.
func (l layout) noteUses(dir string, root *yaml.Node) {
	if yamlnode.Text(root, "kind") == types.ComponentKind {
		l.used[dir] = true
	}
	for name := range strings.Lines(yamlnode.Text(root, "metadata", "annotations", v1alpha1.LeftOutAnnotation)) {
		l.used[path.Join(dir, strings.TrimSpace(name))] = true
	}
	for _, field := range yamlnode.Entries(root) {
		if !yamlnode.IsList(field.Value) && field.Key.Value != "openapi" || dir == "." && field.Key.Value == resourcesField {
			continue
		}
		yamlnode.Walk(field.Value, func(n *yaml.Node) {
			// A generator's file may be given as key=path.
			if name := n.Value[strings.Index(n.Value, "=")+1:]; name != "" {
				l.used[path.Join(dir, name)] = true
			}
		})
	}
}

// isFree reports whether it is up to the top kustomization to list a file or a folder.
func (l layout) isFree(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, isChart := l.files[dir+"/Chart.yaml"]; isChart || l.folders[dir] {
			return false
		}
	}
	// An encrypted file is in .krmignore to keep functions away from it, not agents.
	return !l.used[name] && (l.folders[name] || IsManifest(name) && (!l.ignored[name] || kpt.IsEncrypted(l.files[name])))
}

func (l layout) holdsDeployed(name string) bool {
	documents := Documents(l.files[name])
	// A JSON resource that cannot be parsed is listed too, so that the agent reports it and does not deploy without it.
	return slices.ContainsFunc(documents, IsDeployed) || documents == nil && kpt.IsJSON(name) && krm.HidesJSONResource(l.files, name)
}

func (l layout) deployable(among func(name string) bool) (names []string) {
	for name := range l.files {
		if among(name) && l.isFree(name) && l.holdsDeployed(name) {
			names = append(names, name)
		}
	}
	for name, isBelow := range l.folders {
		if isBelow && among(name) && l.isFree(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
