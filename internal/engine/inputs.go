package engine

import (
	"path"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

const localConfigAnnotation = "config.kubernetes.io/local-config"

// inputKinds returns tests for the files that a pipeline is known to read: its functions,
// then what the variant fills in, then the functions' config.
func inputKinds(source, stored krm.Files) []func(name string) bool {
	configs := slices.Concat(configPaths(source), configPaths(stored))
	contains := func(name, word string, is func(*document.Document) bool) bool {
		return slices.ContainsFunc(document.Naming(source, name, word), is) || slices.ContainsFunc(document.Naming(stored, name, word), is)
	}
	return []func(string) bool{
		func(name string) bool {
			_, inSource := source[name]
			return path.Base(name) == krm.KptfileName || (!inSource && slices.Contains(configs, name))
		},
		func(name string) bool {
			return path.Base(name) == kpt.ContextFile || path.Base(name) == krm.KptfileName ||
				!slices.Contains(configs, name) && (contains(name, kpt.ContextName, (*document.Document).IsContext) || contains(name, v1alpha1.InjectionAnnotation, isPoint))
		},
		func(name string) bool {
			return slices.Contains(configs, name) || contains(name, localConfigAnnotation, func(doc *document.Document) bool { return doc.Annotation(localConfigAnnotation) != "" })
		},
	}
}

// withOnlyPipelinesOf returns files with the pipelines that edited has. A function may have written the rest of a Kptfile.
func withOnlyPipelinesOf(edited, files krm.Files) (krm.Files, error) {
	isKptfile := func(name string) bool {
		return path.Base(name) == krm.KptfileName && files[name] != "" && edited[name] != ""
	}
	kptfiles, err := document.Edit(withFilesOf(nil, files, isKptfile), "", func(doc *document.Document) {
		for _, theirs := range document.Naming(edited, doc.Path, "") {
			doc.Take(theirs, "pipeline")
		}
	})
	return withFilesOf(edited, kptfiles, isKptfile), err
}

func isInput(source krm.Files) func(name string) bool {
	kinds := inputKinds(source, nil)
	return func(name string) bool {
		return slices.ContainsFunc(kinds, func(is func(string) bool) bool { return is(name) })
	}
}

func configPaths(files krm.Files) (names []string) {
	for dir, parsed := range kptfilesOf(files) {
		for _, function := range slices.Concat(parsed.Mutators, parsed.Validators) {
			if function.ConfigPath != "" {
				names = append(names, path.Join(dir, function.ConfigPath))
			}
		}
	}
	return names
}

// withFilesOf returns files with the chosen ones as other has or lacks them.
func withFilesOf(files, other krm.Files, chosen func(name string) bool) krm.Files {
	result := krm.Files{}
	for name, text := range files {
		if !chosen(name) {
			result[name] = text
		}
	}
	for name, text := range other {
		if chosen(name) {
			result[name] = text
		}
	}
	return result
}
