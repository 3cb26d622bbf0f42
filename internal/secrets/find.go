package secrets

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// minLineBytes is the length from which one line of a longer value, such as a key, is a secret by itself.
const minLineBytes = 16

var (
	setterName = regexp.MustCompile(`\$\{([^}]+)\}`)
	// placeKeys are inputs that say where a package is. An address in a Secret often has them, and so has every resource.
	placeKeys = []string{"name", "namespace", "package-path"}
)

// Objects returns the Secrets that n is, or has as a SecretList.
func Objects(n *yaml.Node) []*yaml.Node {
	switch yamlnode.Text(n, "kind") {
	case "Secret":
		return []*yaml.Node{n}
	case "SecretList":
		return yamlnode.Items(yamlnode.Lookup(n, "items"))
	}
	return nil
}

// Of returns what the Secrets of some versions of a package hold, generated ones too, the inputs of functions
// that go into them, and the credentials in its lock.
func Of(versions ...krm.Files) Texts {
	f := finder{texts: Texts{}, setters: map[string]bool{}}
	walk(versions, "Secret", func(n *yaml.Node) {
		for _, secret := range Objects(n) {
			f.addSecret(secret)
		}
	})
	for _, files := range versions {
		f.addGenerated(files)
	}
	walk(versions, "upstream", func(n *yaml.Node) {
		for _, section := range []string{"upstream", "upstreamLock"} {
			_, secret := kptfile.CutCredentials(yamlnode.Text(n, section, "git", "repo"))
			f.texts.add(secret)
		}
	})
	if len(f.values) > 0 {
		f.addInputs(versions)
	}
	f.texts.sort()
	return f.texts
}

// walk visits the nodes of the files that have a word. A file that does not parse gives no function anything.
func walk(versions []krm.Files, word string, visit func(*yaml.Node)) {
	seen := map[string]bool{}
	for _, files := range versions {
		for text := range maps.Values(files) {
			if !strings.Contains(text, word) || seen[text] {
				continue
			}
			seen[text] = true
			documents, _ := yamledit.Parse(text)
			for _, document := range documents {
				yamlnode.Walk(document, visit)
			}
		}
	}
}

type finder struct {
	texts Texts
	// values are the Secrets' values, decoded.
	values []string
	// setters are the names in the kpt-set comments of those values.
	setters map[string]bool
}

func (f *finder) addSecret(secret *yaml.Node) {
	for _, field := range []string{"data", "stringData"} {
		for _, entry := range yamlnode.Entries(yamlnode.Lookup(secret, field)) {
			value := yamlnode.Resolve(entry.Value).Value
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				f.texts.add(value)
				value = string(decoded)
			}
			f.addValue(value)
			f.addSetters(entry.Key.LineComment + entry.Value.LineComment)
		}
	}
}

func (f *finder) addValue(value string) {
	f.texts.add(value)
	f.values = append(f.values, value)
	for line := range strings.Lines(value) {
		if len(strings.TrimSpace(line)) >= minLineBytes {
			f.texts.add(line)
		}
	}
}

func (f *finder) addSetters(comment string) {
	for _, match := range setterName.FindAllStringSubmatch(comment, -1) {
		f.setters[match[1]] = true
	}
}

// addInputs adds the values of the Secrets' setters, which a package that is not rendered has nowhere
// else, and the inputs of functions that are a part of a value, such as the password in an address.
func (f *finder) addInputs(versions []krm.Files) {
	inputs := Texts{}
	add := func(config *yaml.Node, isInput bool) {
		for _, entry := range yamlnode.Entries(config) {
			switch value := yamlnode.Resolve(entry.Value).Value; {
			case slices.Contains(placeKeys, entry.Key.Value):
			case f.setters[entry.Key.Value]:
				f.texts.add(value)
			case isInput:
				inputs.add(value)
			}
		}
	}
	walk(versions, "configMap", func(n *yaml.Node) {
		if yamlnode.Text(n, "image")+yamlnode.Text(n, "exec") != "" {
			add(yamlnode.Lookup(n, "configMap"), true)
		}
	})
	walk(versions, "ConfigMap", func(n *yaml.Node) {
		if yamlnode.Text(n, "kind") == "ConfigMap" {
			add(yamlnode.Lookup(n, "data"), yamlnode.Text(n, "metadata", "annotations", "config.kubernetes.io/local-config") == "true")
		}
	})
	inputs.sort()
	for _, value := range f.values {
		inputs.Replace(value, func(input string) string {
			f.texts.add(input)
			return input
		})
	}
}
