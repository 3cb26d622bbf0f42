package kustomization

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// empty is a whole resource and local config, because Porch shows every YAML file to the functions.
const empty = `apiVersion: ` + types.KustomizationVersion + `
kind: Kustomization
metadata:
  name: kustomization
  annotations:
    ` + konfig.IgnoredByKustomizeAnnotation + `: "true"
resources: []
`

// Generate returns files with a kustomization in which Listed lists all files: a new one, or the one that they have.
// It says for people what that changed.
func Generate(files krm.Files, variant string) (_ krm.Files, changes []string, _ error) {
	if ScopeOf(files) >= AllFiles {
		return files, nil, nil
	}
	own := Path(files, ".")
	name, source, mark, change := cmp.Or(own, konfig.DefaultKustomizationFileName()), files, v1alpha1.ListedByAnnotation, "took over the list of files"
	if own == "" {
		source, mark, change = krm.Files{name: empty}, v1alpha1.GeneratedByAnnotation, "generated"
	}
	k, err := open(source, name)
	if err != nil {
		return nil, nil, err
	}
	annotate := func(key, value string) error {
		return k.file.Set(0, []string{"metadata", "annotations", key}, yamledit.String(value))
	}
	if err = annotate(mark, variant); err == nil && own != "" {
		if names := k.leftOut(files); len(names) > 0 {
			err = annotate(v1alpha1.LeftOutAnnotation, strings.Join(names, "\n"))
		}
	}
	if err != nil {
		return nil, nil, krm.InFile(name, err)
	}
	return k.into(files), []string{name + ": " + change}, nil
}

// leftOut returns the files that the kustomization's author does not deploy: an example, or a patch that is switched off, looks like any resource.
func (k kept) leftOut(files krm.Files) []string {
	listed := map[string]bool{}
	for _, entry := range k.entries() {
		listed[pathOf(entry)] = true
	}
	return DeployableAmong(files, func(name string) bool { return IsManifest(name) && !listed[name] && !isInTemplatedDir(name) })
}

// Withdraw returns files without the kustomization that Generate made for a variant, unless somebody has added to it.
func Withdraw(files krm.Files, variant string) (_ krm.Files, changes []string) {
	k := keptIn(files)
	if k.scope != Everything || k.annotation(v1alpha1.GeneratedByAnnotation) != variant || len(keptIn(Unlisted(files)).entries()) > 0 ||
		slices.ContainsFunc(yamlnode.Keys(k.file.Get(0)), func(key string) bool {
			return !slices.Contains([]string{"apiVersion", "kind", "metadata", resourcesField}, key)
		}) {
		return files, nil
	}
	files = files.Clone()
	delete(files, k.name)
	return files, []string{k.name + ": removed, because kustomizationPolicy is no longer generate"}
}
