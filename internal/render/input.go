package render

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// input is a package as it was before any function ran.
type input struct {
	files krm.Files
	// packages holds the package and its subpackages by folder.
	packages map[string]*subpackage
	// texts holds the files whose resources the functions see. Nothing edits them.
	texts map[string]*yamledit.File
	// encrypted holds the resources, as they were read, of the texts that SOPS has encrypted.
	encrypted map[string][]*function.Item
	// lists are the Lists, whose items the functions see in their place.
	lists []*function.Item
}

// subpackage is a folder with a Kptfile, the root included.
type subpackage struct {
	folder   string
	kptfile  *yamledit.File
	root     *yaml.Node // of the Kptfile
	children []*subpackage
	items    []*function.Item
}

func (s *subpackage) kptfileName() string { return path.Join(s.folder, krm.KptfileName) }

func readKptfiles(files krm.Files) (*input, error) {
	if _, ok := files[krm.KptfileName]; !ok {
		return nil, errors.New("the package has no Kptfile")
	}
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	in := &input{files: files, packages: map[string]*subpackage{}, texts: map[string]*yamledit.File{}, encrypted: map[string][]*function.Item{}}
	var folders []string
	for name := range files {
		if path.Base(name) == krm.KptfileName {
			folders = append(folders, path.Dir(name))
		}
	}
	slices.Sort(folders)
	for _, folder := range folders {
		s := &subpackage{folder: folder}
		if err := s.readKptfile(files[s.kptfileName()]); err != nil {
			return nil, err
		}
		in.packages[folder] = s
	}
	for _, folder := range folders {
		if folder != "." {
			parent := in.packages[kpt.Scope(files, folder)]
			parent.children = append(parent.children, in.packages[folder])
		}
	}
	return in, nil
}

func (s *subpackage) readKptfile(text string) (err error) {
	if s.kptfile, err = yamledit.Open(text); err != nil {
		return krm.InFile(s.kptfileName(), err)
	}
	roots := slices.DeleteFunc(s.kptfile.Roots(), yamlnode.IsNull)
	if len(roots) != 1 || !yamlnode.IsMap(roots[0]) {
		return fmt.Errorf("%s: must hold exactly one object", s.kptfileName())
	}
	s.root = roots[0]
	return kpt.CheckKptfileVersion(s.kptfileName(), s.root)
}

// needsRender reports whether kpt would change anything.
func (in *input) needsRender() bool {
	for _, s := range in.packages {
		pipeline := yamlnode.Lookup(s.root, "pipeline")
		if !yamlnode.IsEmpty(pipeline) && !yamlnode.IsMap(pipeline) ||
			slices.ContainsFunc(yamlnode.Entries(pipeline), func(e yamlnode.Entry) bool { return !yamlnode.IsEmpty(e.Value) }) {
			return true
		}
	}
	for name, text := range in.files {
		if mayContainResources(name) && strings.Contains(text, configConnector) {
			return true
		}
	}
	return false
}

func mayContainResources(name string) bool { return kpt.IsYAML(name) || kpt.IsJSON(name) }

// readResources gives each package its items, in the order of a walk through its folders.
func (in *input) readResources() error {
	ignored := kpt.Ignored(in.files)
	names := slices.DeleteFunc(in.files.Paths(), func(name string) bool { return ignored[name] || !mayContainResources(name) })
	slices.SortStableFunc(names, func(a, b string) int {
		return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
	})
	// krm tells a broken resource from a template, which is left alone.
	brokenResource := sync.OnceValue(func() error { _, err := krm.Resources(in.files); return err })
	for _, name := range names {
		s := in.packages[kpt.Scope(in.files, name)]
		text, err := s.kptfile, error(nil)
		if name != s.kptfileName() {
			text, err = yamledit.Open(in.files[name])
		}
		switch {
		case err != nil && kpt.IsJSON(name) && krm.HidesJSONResource(in.files, name):
			err = krm.InFile(name, err)
		case err != nil && kpt.IsJSON(name):
			err = nil // The engine refuses to write a broken resource, but renders one in a package's past.
		case err != nil:
			err = brokenResource()
		case slices.ContainsFunc(text.Roots(), isLegibleResource):
			in.texts[name] = text
			err = in.addItems(s, name, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *input) addItems(s *subpackage, name string, text *yamledit.File) error {
	first := len(s.items)
	location := function.Location{Package: s.folder, Path: name}
	if s.folder != "." {
		location.Path = name[len(s.folder)+1:]
	}
	for document, root := range text.Roots() {
		if yamlnode.IsNull(root) {
			continue
		}
		whole := &function.Item{Node: function.Expand(root), Location: location, Origin: function.Origin{File: name, Document: document}}
		items := []*function.Item{whole}
		if isList(whole) {
			in.lists, items = append(in.lists, whole), entriesOf(whole)
		}
		for _, item := range items {
			if err := checkResource(item); err != nil {
				return fmt.Errorf("%s:%d: %w", name, item.Node.Line, err)
			}
			function.DropLocation(item.Node)
		}
		s.items = append(s.items, items...)
		location.Index += max(len(items), 1)
	}
	in.noteIfEncrypted(name, s.items[first:])
	return nil
}

// checkResource refuses what kpt does not take for a resource.
func checkResource(item *function.Item) error {
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(item.Path)) ||
		strings.HasPrefix(item.APIVersion(), "kustomize.config.k8s.io")
	switch {
	case isKustomization && yamlnode.IsMap(item.Node):
		return nil
	case !kpt.IsResource(item.Node):
		return errors.New("a resource must have an apiVersion and a kind")
	case item.NameOrPrefix() == "":
		return fmt.Errorf("a %s must have metadata.name", item.Kind())
	}
	return nil
}
