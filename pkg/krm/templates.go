package krm

import (
	"path"
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

var (
	apiVersionKey = regexp.MustCompile(`(?m)(^|[{,])[ \t]*["']?apiVersion["']?[ \t]*:`)
	kindKey       = regexp.MustCompile(`(?m)(^|[{,])[ \t]*["']?kind["']?[ \t]*:`)
	topLevelKey   = regexp.MustCompile(`(?m)^["']?(apiVersion|kind)["']?[ \t]*:|\A\s*\{`)
	// bareAction is a template action where a key, an item or a value starts.
	bareAction = regexp.MustCompile(`^(- +)*([^\s"'#][^"'#]*: +)?\{[{%]`)
	// helmAction is an action that only Helm has, wherever it stands.
	helmAction     = regexp.MustCompile(`\{\{[^}]*(\.(Values|Release|Chart|Capabilities)\b|\binclude ")`)
	opensTextBlock = regexp.MustCompile(`(:|^-) +[|>][-+\d]*( +#.*)?$`)
)

// meantAsKRM reports whether a file that does not parse is a broken resource, rather than
// a template or some other tool's data.
func meantAsKRM(files Files, name string) bool {
	text := charset.Decode(files[name])
	return apiVersionKey.MatchString(text) && kindKey.MatchString(text) && topLevelKey.MatchString(text) &&
		!inChart(files, name) && !hasActions(text)
}

// inChart reports whether name is below the templates folder of a Helm chart.
func inChart(files Files, name string) bool {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if _, found := files[path.Join(path.Dir(dir), "Chart.yaml")]; found && path.Base(dir) == "templates" {
			return true
		}
	}
	return false
}

// hasActions looks for template actions in the structure of a text. Those in comments and
// strings do not count: alert rules and dashboards are full of them, and are KRM.
func hasActions(text string) bool {
	blockIndent := -1 // of the line that opened the current block scalar
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if content == "" || content[0] == '#' || blockIndent >= 0 && indent > blockIndent {
			continue
		}
		if strings.Contains(content, "{") && (bareAction.MatchString(content) || helmAction.MatchString(content)) {
			return true
		}
		if blockIndent = -1; strings.ContainsAny(content, "|>") && opensTextBlock.MatchString(content) {
			blockIndent = indent
		}
	}
	return false
}
