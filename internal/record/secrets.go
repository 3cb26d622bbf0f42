package record

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// A function may seal a Secret, and a person may delete one. So a record has only a digest of each value.
const placeholderPrefix = "pkgvar-secret-"

func placeholder(value string) string {
	return fmt.Sprintf("%s%.8x", placeholderPrefix, sha256.Sum256([]byte(value)))
}

// editSecrets passes each value of the Secrets in a text to edit, and each literal that kustomize makes one of.
// Text that cannot be written back is left out.
func editSecrets(text string, edit func(value *yaml.Node)) string {
	const name = "text.yaml"
	word := "Secret"
	if strings.Contains(text, secrets.GeneratorWord) {
		word = secrets.GeneratorWord
	}
	edited, _ := document.Edit(krm.Files{name: text}, word, func(doc *document.Document) {
		yamlnode.Walk(doc.Root(), func(n *yaml.Node) {
			for _, secret := range secrets.Objects(n) {
				for _, entry := range append(yamlnode.Entries(yamlnode.Lookup(secret, "data")), yamlnode.Entries(yamlnode.Lookup(secret, "stringData"))...) {
					edit(entry.Value)
				}
			}
			for _, generator := range secrets.Generators(n) {
				for _, literal := range yamlnode.Items(yamlnode.Lookup(generator, "literals")) {
					edit(yamlnode.Resolve(literal))
				}
			}
		})
	})
	return edited[name]
}

func setText(n *yaml.Node, text string) {
	styled := yamledit.String(text)
	n.Kind, n.Tag, n.Style, n.Value, n.Content = styled.Kind, styled.Tag, styled.Style, text, nil
}

func withoutSecrets(text string) string { return editSecrets(text, hide) }

func hide(value *yaml.Node) {
	if !strings.HasPrefix(value.Value, placeholderPrefix) {
		setText(value, placeholder(value.Value))
	}
}

// secretValues gives the values by their placeholders.
type secretValues func() map[string]yaml.Node

func secretsIn(files krm.Files, templated func() []mutate.Templated) secretValues {
	return sync.OnceValue(func() map[string]yaml.Node {
		values := map[string]yaml.Node{}
		collect := func(value *yaml.Node) { values[placeholder(value.Value)] = *value }
		for _, text := range files {
			editSecrets(text, collect)
		}
		for _, resource := range templated() {
			editSecrets(resource.YAML, collect)
		}
		return values
	})
}

// fillIn leaves a placeholder where the value is not known. It then differs from every real value, as the lost one did.
func (known secretValues) fillIn(text string) string {
	if !strings.Contains(text, placeholderPrefix) {
		return text
	}
	return editSecrets(text, func(n *yaml.Node) {
		if value, found := known()[n.Value]; found {
			n.Tag, n.Style, n.Value = value.Tag, value.Style, value.Value
		}
	})
}

// fillInPatches gives recorded patches their values back, from the variant's present patches or else from the package.
func fillInPatches(patches []mutate.Patch, files krm.Files, now func() mutate.Applied) {
	values := sync.OnceValue(func() map[string]yaml.Node { return patchedValues(files, now().Overlay.Patches) })
	for i, recorded := range patches {
		if !strings.Contains(recorded.YAML, placeholderPrefix) {
			continue
		}
		// A patch that is still in the spec gets its very text back, so that it is not taken for a change.
		present := now().Overlay.Patches
		if same := slices.IndexFunc(present, func(p mutate.Patch) bool { return p.EditSecrets(hide).YAML == recorded.YAML }); same >= 0 {
			patches[i].YAML = present[same].YAML
			continue
		}
		patches[i] = recorded.EditSecrets(func(n *yaml.Node) {
			if value, found := values()[n.Value]; found {
				n.Tag, n.Style, n.Value = value.Tag, value.Style, value.Value
			}
		})
	}
}

// patchedValues reads the data of every kind, because a target without a kind may have meant a ConfigMap.
func patchedValues(files krm.Files, patches []mutate.Patch) map[string]yaml.Node {
	values := map[string]yaml.Node{}
	collect := func(value *yaml.Node) { values[placeholder(value.Value)] = *value }
	resources, _ := krm.Resources(files) // The derivation reports a broken file.
	for _, resource := range resources {
		for _, field := range []string{"data", "stringData"} {
			for _, entry := range yamlnode.Entries(yamlnode.Lookup(resource.Node.YNode(), field)) {
				collect(yamlnode.Resolve(entry.Value))
			}
		}
	}
	for _, patch := range patches {
		patch.EditSecrets(collect)
	}
	return values
}
