package yamlnode

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The types of scalar that compare differently from their tags.
const (
	numberType = "number"
	// oldBoolType is an unquoted `on` or `no`: text to kpt, but a boolean to Kubernetes.
	oldBoolType = "YAML 1.1 boolean"
)

// Equal reports whether a and b hold the same data. Style, comments and key order do not
// count. Types do: "1" is not 1, and "on" is not an unquoted on. Nil equals null.
func Equal(a, b *yaml.Node) bool {
	a, b = Resolve(a), Resolve(b)
	if a == b || a != nil && b != nil && isSameScalar(a, b) {
		return true
	}
	if nullA, nullB := IsNull(a), IsNull(b); nullA || nullB {
		return nullA == nullB
	}
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case yaml.MappingNode:
		if hasSameKeys(a, b) {
			return slices.EqualFunc(a.Content, b.Content, Equal)
		}
		return equalEntries(Entries(a), Entries(b))
	default:
		return scalarOf(a) == scalarOf(b)
	}
}

// hasSameKeys reports whether two mappings have the same plain keys in the same order, as copies do.
func hasSameKeys(a, b *yaml.Node) bool {
	for i := 0; i < min(len(a.Content), len(b.Content)); i += 2 {
		if !isSameScalar(a.Content[i], b.Content[i]) || IsMergeKey(a.Content[i]) {
			return false
		}
	}
	return len(a.Content) == len(b.Content)
}

func isSameScalar(a, b *yaml.Node) bool {
	return a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode && a.Value == b.Value && a.Tag == b.Tag && a.Style == b.Style && IsBareOldBool(a) == IsBareOldBool(b)
}

// Identical reports whether two values with no aliases also have the same spellings, key order and comments.
func Identical(a, b *yaml.Node) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	return a.HeadComment == b.HeadComment && a.LineComment == b.LineComment && a.FootComment == b.FootComment &&
		(isSameScalar(a, b) || a.Kind == b.Kind && a.Kind != yaml.ScalarNode && a.Kind != yaml.AliasNode && a.Style == b.Style && slices.EqualFunc(a.Content, b.Content, Identical))
}

func equalEntries(a, b []Entry) bool {
	if len(a) != len(b) {
		return false
	}
	var byKey map[string]*yaml.Node // built only when the order differs
	for i, e := range a {
		other := b[i].Value
		if b[i].Key.Value != e.Key.Value {
			if byKey == nil {
				byKey = Index(b)
			}
			other = byKey[e.Key.Value]
		}
		if other == nil || !Equal(e.Value, other) {
			return false
		}
	}
	return true
}

// Sum returns a hash that is the same for two nodes exactly when they are Equal.
func Sum(n *yaml.Node) [sha256.Size]byte {
	return sha256.Sum256(appendCanonical(nil, n))
}

func appendCanonical(out []byte, n *yaml.Node) []byte {
	n = Resolve(n)
	switch {
	case IsNull(n):
		return append(out, '~')
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	case n.Kind == yaml.MappingNode:
		entries := Entries(n)
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key.Value, b.Key.Value) })
		out = append(out, '{')
		for _, e := range entries {
			out = appendCanonical(appendText(out, e.Key.Value), e.Value)
		}
		return append(out, '}')
	default:
		s := scalarOf(n)
		return appendText(appendText(out, s.typ), s.value)
	}
}

func appendText(out []byte, s string) []byte {
	return append(binary.AppendUvarint(append(out, '"'), uint64(len(s))), s...)
}

// scalar is a scalar's type and the one spelling of its value.
type scalar struct{ typ, value string }

func scalarOf(n *yaml.Node) scalar {
	switch tag := n.ShortTag(); tag {
	case yaml.NodeTagBool:
		return scalar{tag, strings.ToLower(n.Value)}
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		return scalar{numberType, numberOf(n)}
	case yaml.NodeTagString, "!!timestamp", yaml.MergeTag: // JSON, and so Kubernetes, has only strings for these
		if IsBareOldBool(n) {
			return scalar{oldBoolType, n.Value}
		}
		return scalar{yaml.NodeTagString, n.Value}
	default:
		return scalar{tag, n.Value}
	}
}

// numberOf spells 16, 0x10 and 16.0 alike, as a trip through JSON does.
func numberOf(n *yaml.Node) string {
	if i, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
		return strconv.FormatInt(i, 10)
	}
	var number any
	if err := n.Decode(&number); err != nil {
		return n.Value
	}
	if f, ok := number.(float64); ok && f == math.Trunc(f) {
		if math.Abs(f) >= 1<<63 && !strings.ContainsAny(n.Value, ".eE") {
			return n.Value // an integer too long for a float to tell from its neighbours
		}
		return strconv.FormatFloat(f, 'f', 0, 64)
	}
	return fmt.Sprint(number)
}

// IsBareOldBool reports whether n was read from a text as an unquoted YAML 1.1 boolean.
// A string node that a program built has no line, and is a string.
func IsBareOldBool(n *yaml.Node) bool {
	return n.Style == 0 && n.Line > 0 && IsOldBool(n.Value)
}

// IsOldBool reports whether s is a boolean in YAML 1.1 only.
func IsOldBool(s string) bool {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return true
	}
	return false
}
