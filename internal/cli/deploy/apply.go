// Package deploy looks at built packages as a delivery agent does.
package deploy

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// bookkeeping are the annotations that mean something only inside a package.
var bookkeeping = []string{
	kpt.UpstreamIdentifier, kpt.InjectionPoint, v1alpha1.InjectionAnnotation, v1alpha1.InjectedAnnotation,
	v1alpha1.DigestAnnotation, v1alpha1.TemplateAnnotation, v1alpha1.NamespaceLabelsAnnotation,
}

// Applied is what an agent would apply from a folder.
type Applied struct {
	// Documents are the resources as YAML, in the order in which to apply them.
	Documents []string
	// Encrypted names the resources that are not among them, because only the agent can decrypt them.
	Encrypted []string
}

// Read builds the kustomization of a folder, or else the one that kustomizationPolicy: generate would give it.
func Read(dir string) (applied Applied, err error) {
	disk := filesys.MakeFsOnDisk()
	root, err := filesys.ConfirmDir(disk, dir)
	if err != nil {
		return applied, err
	}
	if !slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return disk.Exists(root.Join(name)) }) {
		text, err := generated(os.DirFS(root.String()))
		if err != nil {
			return applied, err
		}
		disk = withKustomization{disk, root, text}
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as kustomize build: Namespaces and CRDs first
	built, err := krusty.MakeKustomizer(options).Run(disk, root.String())
	if err != nil {
		return applied, err
	}
	for _, r := range built.Resources() {
		if err := applied.add(r); err != nil {
			return Applied{}, err
		}
	}
	return applied, nil
}

func (a *Applied) add(r *resource.Resource) error {
	for _, key := range bookkeeping {
		yamlnode.Put(r.YNode(), nil, "metadata", "annotations", key)
	}
	text, err := r.AsYAML()
	if kpt.IsEncrypted(string(text)) || isGeneratedFromEncrypted(r) {
		a.Encrypted = append(a.Encrypted, describe(r.YNode(), r.GetNamespace(), r.GetName()))
	} else {
		a.Documents = append(a.Documents, string(text))
	}
	return err
}

// isGeneratedFromEncrypted reports whether a secretGenerator has read a file that the agent would have decrypted first.
func isGeneratedFromEncrypted(r *resource.Resource) bool {
	if r.GetKind() != "Secret" {
		return false
	}
	for key, value := range r.GetDataMap() {
		// What is no base64 is for the cluster to refuse.
		text, _ := base64.StdEncoding.DecodeString(value)
		if kpt.IsEncrypted(string(text)) || kpt.IsEncrypted(key+"="+string(text)) {
			return true
		}
	}
	return false
}

// generated returns a kustomization for a folder that has none.
func generated(dir fs.FS) ([]byte, error) {
	files := krm.Files{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
			return err
		case entry.IsDir() && base == ".git":
			return fs.SkipDir
		case entry.IsDir():
		case kustomization.IsManifest(name), kustomization.IsKustomization(name), base == krm.KptfileName, base == kpt.IgnoreFile:
			text, err := fs.ReadFile(dir, name)
			files[name] = string(text)
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A broken resource would pass for some other tool's data, and be left out.
	if _, err := krm.Resources(files); err != nil {
		return nil, err
	}
	if err := krm.CheckJSON(files); err != nil {
		return nil, err
	}
	resources := kustomization.Deployable(files)
	if len(resources) == 0 {
		return nil, errors.New("it holds no resource to apply")
	}
	return yaml.Marshal(types.Kustomization{Resources: resources})
}

// withKustomization is a file system in which one folder has a kustomization that is not on disk.
type withKustomization struct {
	filesys.FileSystem
	dir  filesys.ConfirmedDir
	text []byte
}

func (w withKustomization) has(name string) bool {
	return name == w.dir.Join(konfig.DefaultKustomizationFileName())
}

func (w withKustomization) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if w.has(name) {
		return w.dir, filepath.Base(name), nil
	}
	return w.FileSystem.CleanedAbs(name)
}

func (w withKustomization) ReadFile(name string) ([]byte, error) {
	if w.has(name) {
		return w.text, nil
	}
	return w.FileSystem.ReadFile(name)
}
