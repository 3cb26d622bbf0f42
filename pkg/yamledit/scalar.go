package yamledit

import (
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// String returns a scalar that is read as the string s under YAML 1.1 and 1.2.
func String(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s}
	switch {
	case fitsLiteral(s):
		n.Style = yaml.LiteralStyle
	case !fitsPlain(s, false) || looksTyped(s):
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// numberOrDate matches what some YAML reader takes for a number or a date, base 60 included.
var numberOrDate = regexp.MustCompile(
	`^[-+]?(0[xob][\da-fA-F_]+|(\d[\d_]*(:[0-5]?\d)*(\.[\d_]*)?|\.[\d_]+)([eE][-+]?\d+)?)$|^\d{4}-\d\d?-\d\d?($|[Tt \t])`)

// looksTyped reports whether s, unquoted, is anything but a string to some YAML reader.
func looksTyped(s string) bool {
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: s}
	if s != "" && !strings.Contains("0123456789+-.~=<yYnNoOtTfF", s[:1]) {
		return false // Nothing typed starts with any other character.
	}
	return yamlnode.IsOldBool(s) || s == "=" || s == "<<" || bare.ShortTag() != yaml.NodeTagString || numberOrDate.MatchString(s)
}

// isPrintable reports whether r may stand for itself within a line.
func isPrintable(r rune) bool {
	switch r {
	case '\u2028', '\u2029', '\uFEFF', '\uFFFE', '\uFFFF':
		return false
	}
	return r >= ' ' && r < 0x7F || r >= 0xA0
}

func allPrintable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isPrintable(r) })
}

func fitsPlain(s string, flow bool) bool {
	return s != "" && allPrintable(s) &&
		!strings.ContainsAny(s[:1], " -?:,[]{}#&*!|>'\"%@`") && !strings.HasPrefix(s, "...") &&
		!strings.ContainsAny(s[len(s)-1:], " :") &&
		!strings.Contains(s, ": ") && !strings.Contains(s, " #") &&
		(!flow || !strings.ContainsAny(s, ",[]{}?:"))
}

// fitsLiteral reports whether s has several lines that read back exactly from a `|` or `|-` block.
func fitsLiteral(s string) bool {
	if !strings.Contains(s, "\n") || isSpace(rune(s[0])) {
		return false
	}
	body := strings.TrimSuffix(s, "\n")
	return strings.TrimRightFunc(body, isSpace) == body &&
		!strings.ContainsFunc(body, func(r rune) bool { return !isPrintable(r) && r != '\n' && r != '\t' })
}

// isText reports whether n is a string that needs no tag.
func isText(n *yaml.Node) bool {
	tag := n.ShortTag()
	return n.Kind == yaml.ScalarNode && (tag == yaml.NodeTagString || tag == yaml.MergeTag) && !yamlnode.IsBareOldBool(n)
}

// scalar spells n on one line, in the given quotes if it is a string that they can hold.
func (st style) scalar(n *yaml.Node, quotes yaml.Style, flow bool) string {
	switch {
	case yamlnode.IsNull(n):
		return "null"
	case !isText(n):
		return st.typedScalar(n)
	case st.json || quotes&yaml.DoubleQuotedStyle != 0:
		return doubleQuote(n.Value)
	case quotes&yaml.SingleQuotedStyle != 0 && allPrintable(n.Value):
		return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	case fitsPlain(n.Value, flow) && !looksTyped(n.Value):
		return n.Value
	}
	return doubleQuote(n.Value)
}

func (st style) typedScalar(n *yaml.Node) string {
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}
	switch tag := n.ShortTag(); {
	case tag == "!!timestamp" && st.json:
		return doubleQuote(n.Value)
	case tag == bare.ShortTag():
		return n.Value
	case strings.HasPrefix(tag, "!"):
		return tag + " " + doubleQuote(n.Value)
	default:
		return "!<" + tag + "> " + doubleQuote(n.Value)
	}
}

func (st style) key(n *yaml.Node, flow bool) string {
	if st.json || isText(n) || yamlnode.IsNull(n) {
		return st.scalar(String(n.Value), 0, flow)
	}
	return st.typedScalar(n)
}

// doubleQuote uses only the escapes that YAML and JSON share.
func doubleQuote(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		switch escape := strings.IndexRune("\"\\\n\r\t", r); {
		case escape >= 0:
			out.Write([]byte{'\\', `"\nrt`[escape]})
		case isPrintable(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	out.WriteByte('"')
	return out.String()
}
