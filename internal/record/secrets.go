package record

import (
	"crypto/sha256"
	"fmt"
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

// editSecrets passes each value of the Secrets in a text to edit. Text that cannot be written back is left out.
func editSecrets(text string, edit func(value *yaml.Node)) string {
	const name = "text.yaml"
	edited, _ := document.Edit(krm.Files{name: text}, "Secret", func(doc *document.Document) {
		yamlnode.Walk(doc.Root(), func(n *yaml.Node) {
			for _, secret := range secrets.Objects(n) {
				for _, entry := range append(yamlnode.Entries(yamlnode.Lookup(secret, "data")), yamlnode.Entries(yamlnode.Lookup(secret, "stringData"))...) {
					edit(entry.Value)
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

func withoutSecrets(text string) string {
	return editSecrets(text, func(value *yaml.Node) {
		if !strings.HasPrefix(value.Value, placeholderPrefix) {
			setText(value, placeholder(value.Value))
		}
	})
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
