package merge

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var plainStep = regexp.MustCompile(`^[\w-]+$`)

// Path leads to a value of a document. A step is a map's key, or a list item such as "[name=app]".
type Path []string

func (p Path) with(step string) Path { return append(slices.Clip(p), step) }

// withItem leads to the item at a position of the list at p, by its key if it has one.
func (p Path) withItem(item *yaml.Node, position int) Path {
	return p.with(cmp.Or(listKeys(p)[0].label(item), "["+strconv.Itoa(position)+"]"))
}

// Last returns the last step, or "".
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// String writes the path for people: spec.containers[name=app].image.
func (p Path) String() string {
	var out strings.Builder
	for _, step := range p {
		switch {
		case plainStep.MatchString(step):
			out.WriteString("." + step)
		case strings.HasPrefix(step, "["):
			out.WriteString(step)
		default:
			out.WriteString("[" + strconv.Quote(step) + "]")
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// Lookup returns the value at the path, which is nil if only the last step is missing.
// It returns false if the path breaks off earlier or is ambiguous.
func (p Path) Lookup(n *yaml.Node) (*yaml.Node, bool) {
	for i, step := range p {
		if yamlnode.IsMap(n) {
			n = yamlnode.Lookup(n, step)
			continue
		}
		if !yamlnode.IsList(n) {
			return nil, false
		}
		found := slices.DeleteFunc(slices.Clone(n.Content), func(item *yaml.Node) bool {
			return !slices.ContainsFunc(listKeys(p[:i]), func(key listKey) bool { return key.label(item) == step })
		})
		if len(found) > 1 {
			return nil, false
		}
		n = cmp.Or(found...)
	}
	return n, true
}
