package secrets

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// GeneratorWord is in every text that has one of the Generators.
const GeneratorWord = "ecretGenerator"

// Generators returns what kustomize makes Secrets of: the entries of n's secretGenerator, or n if it is a SecretGenerator.
func Generators(n *yaml.Node) []*yaml.Node {
	if !yamlnode.IsMap(n) {
		return nil
	}
	if yamlnode.Text(n, "kind") == "SecretGenerator" {
		return []*yaml.Node{n}
	}
	return yamlnode.Items(yamlnode.Lookup(n, "secretGenerator"))
}

func (f *finder) addGenerated(files krm.Files) {
	for name, text := range files {
		if !strings.Contains(text, GeneratorWord) {
			continue
		}
		read := func(relative string) string { return files[path.Join(path.Dir(name), relative)] }
		walk([]krm.Files{{name: text}}, GeneratorWord, func(n *yaml.Node) {
			for _, generator := range Generators(n) {
				f.addGenerator(generator, read)
			}
		})
	}
}

func (f *finder) addGenerator(generator *yaml.Node, read func(relative string) string) {
	for _, literal := range yamlnode.Items(yamlnode.Lookup(generator, "literals")) {
		f.addAssignment(yamlnode.Text(literal))
		f.addSetters(literal.LineComment)
	}
	for _, source := range yamlnode.Items(yamlnode.Lookup(generator, "files")) {
		keyAndPath := yamlnode.Text(source)
		f.addValue(read(keyAndPath[strings.Index(keyAndPath, "=")+1:]))
	}
	for _, source := range append([]*yaml.Node{yamlnode.Lookup(generator, "env")}, yamlnode.Items(yamlnode.Lookup(generator, "envs"))...) {
		for line := range strings.Lines(read(yamlnode.Text(source))) {
			f.addAssignment(strings.TrimSpace(line))
		}
	}
}

// addAssignment adds the value of KEY=value. One that is too short to hide by itself is hidden with its key.
func (f *finder) addAssignment(assignment string) {
	_, value, _ := strings.Cut(assignment, "=")
	if value = strings.Trim(value, `"'`); value == "" {
		return
	}
	f.addValue(value)
	if len(value) < minBytes {
		f.texts.add(assignment)
	}
}
