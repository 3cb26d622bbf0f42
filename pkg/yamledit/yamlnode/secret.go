package yamlnode

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	secretKind   = regexp.MustCompile(`\bkind\\?["']?\s*:\s*\\?["']?Secret(List)?\b`)
	secretFields = regexp.MustCompile(`\b(data|stringData)\\?["']?\s*:`)
)

// IsSecretText reports whether n is a string with a Secret's manifest in it, such as a template or
// kubectl's last-applied-configuration. Such text cannot be taken apart, so all of it is secret.
func IsSecretText(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && strings.Contains(n.Value, "Secret") && secretKind.MatchString(n.Value) && secretFields.MatchString(n.Value)
}

// ContainsSecretText reports whether IsSecretText is true anywhere in the values, which may be nil.
func ContainsSecretText(values ...*yaml.Node) (found bool) {
	for _, value := range values {
		Walk(value, func(n *yaml.Node) { found = found || IsSecretText(Resolve(n)) })
	}
	return found
}
