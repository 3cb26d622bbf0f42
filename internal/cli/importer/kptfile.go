package importer

import (
	"errors"
	"slices"

	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const newKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: package
  annotations:
    config.kubernetes.io/local-config: "true"
`

// withoutSource takes out what only import writes, which is no part of a merge.
var withoutSource = []kptfile.Change{
	func(text string) (string, error) { return kptfile.RemoveAnnotation(text, sourceAnnotation) },
	func(text string) (string, error) {
		return kptfile.RemoveAnnotation(text, kptfile.ImportedVersionAnnotation)
	},
}

// asPackage gives a release a Kptfile. One that it has loses what ties it to another upstream or variant.
func asPackage(files krm.Files, name string) (krm.Files, error) {
	files, err := record.Content(withKptfile(files))
	if err != nil {
		return nil, err
	}
	if _, err := krm.Resources(files); err != nil {
		return nil, err
	}
	if !holdsResources(files) {
		return nil, errors.New("it holds no resources; a chart needs --helm")
	}
	rename := func(text string) (string, error) { return kptfile.SetName(text, name) }
	return files, kptfile.EditIn(files, append([]kptfile.Change{rename, withoutLock}, withoutSource...)...)
}

// holdsResources counts JSON and encrypted files too, which an agent applies and no function reads.
func holdsResources(files krm.Files) bool {
	return slices.ContainsFunc(files.Paths(), func(name string) bool {
		if !kpt.HasManifestExtension(name) {
			return false
		}
		roots, _ := yamledit.Parse(files[name])
		return slices.ContainsFunc(roots, kpt.IsResource)
	})
}

func withKptfile(files krm.Files) krm.Files {
	if _, found := files[krm.KptfileName]; !found {
		files[krm.KptfileName] = newKptfile
	}
	return files
}

func withoutLock(text string) (string, error) {
	return yamledit.Edit(text, func(file *yamledit.File) (err error) {
		for doc := range file.Roots() {
			err = errors.Join(err, file.Delete(doc, []string{"upstream"}), file.Delete(doc, []string{"upstreamLock"}))
		}
		return err
	})
}

// setSource records the source. A Kptfile that would only be laid out anew keeps its stored text.
func setSource(files, stored krm.Files, source, version string) error {
	if was, found := stored[krm.KptfileName]; found {
		bare := krm.Files{krm.KptfileName: was}
		if kptfile.EditIn(bare, withoutSource...) == nil && bare[krm.KptfileName] == files[krm.KptfileName] {
			files[krm.KptfileName] = was
		}
	}
	return kptfile.EditIn(files,
		func(text string) (string, error) { return kptfile.SetAnnotation(text, sourceAnnotation, source) },
		func(text string) (string, error) {
			return kptfile.SetAnnotation(text, kptfile.ImportedVersionAnnotation, version)
		})
}
