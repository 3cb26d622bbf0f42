package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

const localConfigAnnotation = "config.kubernetes.io/local-config"

// inputKinds returns tests for the files that a pipeline is known to read: its functions,
// then what the variant fills in, then the functions' config.
func inputKinds(source, stored krm.Files) []func(name string) bool {
	configs := slices.Concat(configPaths(source), configPaths(stored))
	mentions := func(name string, texts ...string) bool {
		return kpt.IsYAML(name) && slices.ContainsFunc(texts, func(text string) bool {
			return strings.Contains(source[name], text) || strings.Contains(stored[name], text)
		})
	}
	return []func(string) bool{
		func(name string) bool {
			_, inSource := source[name]
			return path.Base(name) == krm.KptfileName || (!inSource && slices.Contains(configs, name))
		},
		func(name string) bool {
			return mentions(name, "name: "+kpt.ContextName, v1alpha1.InjectionAnnotation, v1alpha1.TemplateAnnotation) && !slices.Contains(configs, name) ||
				path.Base(name) == kpt.ContextFile
		},
		func(name string) bool { return slices.Contains(configs, name) || mentions(name, localConfigAnnotation) },
	}
}

func isInput(source krm.Files) func(name string) bool {
	kinds := inputKinds(source, nil)
	return func(name string) bool {
		return slices.ContainsFunc(kinds, func(is func(string) bool) bool { return is(name) })
	}
}

func configPaths(files krm.Files) (names []string) {
	for name, text := range files {
		if path.Base(name) != krm.KptfileName {
			continue
		}
		if parsed, err := kptfile.Parse(text); err == nil {
			for _, function := range slices.Concat(parsed.Mutators, parsed.Validators) {
				if function.ConfigPath != "" {
					names = append(names, path.Join(path.Dir(name), function.ConfigPath))
				}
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

// withVariantFunctionsOf gives source the variant's functions as pkg has them, if the spec's have changed
// since. Today's functions never ran on pkg, so a render with them would explain nothing.
func withVariantFunctionsOf(pkg *stored, source krm.Files, variant *v1alpha1.PackageVariant) (krm.Files, error) {
	text := pkg.content[krm.KptfileName]
	if current, err := kptfile.SetPipeline(text, variant.Name, variant.Spec.Pipeline); err != nil || current == text {
		return source, err
	}
	var was v1alpha1.Pipeline
	own := func(functions []v1alpha1.Function) (owned []v1alpha1.Function) {
		for i, function := range functions {
			if !kptfile.OwnedBy(function.Name, variant.Name) {
				continue
			}
			if i > len(owned) {
				was.Position = v1alpha1.Append
			}
			parts := strings.Split(function.Name, ".")
			function.Name = parts[len(parts)-2]
			owned = append(owned, function)
		}
		return owned
	}
	was.Mutators, was.Validators = own(pkg.kptfile.Mutators), own(pkg.kptfile.Validators)
	return source, kptfile.EditIn(source, func(text string) (string, error) { return kptfile.SetPipeline(text, variant.Name, &was) })
}
