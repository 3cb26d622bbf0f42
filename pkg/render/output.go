package render

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// collect turns what kpt wrote into the result, keeping as much of the original text as it can.
func (in *input) collect(rendered krm.Files) (krm.Files, error) {
	if _, ok := rendered[krm.KptfileName]; !ok {
		return nil, errors.New("the pipeline removed the Kptfile: a mutator must print every resource that is to stay")
	}
	result := make(krm.Files, len(rendered))
	for _, name := range rendered.Paths() {
		text, err := in.collectFile(name, rendered[name])
		if err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", name, err)
		}
		result[name] = text
	}
	return result, nil
}

func (in *input) collectFile(name, rendered string) (string, error) {
	original, existed := in.original[name]
	switch {
	case !existed:
		return rendered, nil
	case sameMeaning(in.adapted[name], rendered):
		return original, nil
	case path.Base(name) == krm.KptfileName:
		return carryChanges(original, in.adapted[name], rendered)
	default:
		return inEncodingOf(original, withCommentDocuments(in.adapted[name], rendered)), nil
	}
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---([ \t].*)?\n`)
	onlyComments      = regexp.MustCompile(`\A(\s*#.*)+\s*\z`)
)

// withCommentDocuments puts back the documents that hold only comments, which kpt drops:
// a licence above the first separator, or a resource that is commented out.
func withCommentDocuments(original, rendered string) string {
	documents, at := documentSeparator.Split(rendered, -1), 0
	for _, document := range documentSeparator.Split(original, -1) {
		if onlyComments.MatchString(document) {
			documents = slices.Insert(documents, min(at, len(documents)), strings.TrimSuffix(document, "\n")+"\n")
		}
		if strings.TrimSpace(document) != "" {
			at++
		}
	}
	return strings.Join(documents, "---\n")
}

// sameMeaning compares two texts as YAML, of which JSON is a part.
func sameMeaning(a, b string) bool {
	const name = "resources.yaml"
	return krm.Equal(krm.Files{name: a}, krm.Files{name: b})
}

// inEncodingOf gives text the line endings and byte order mark of model.
func inEncodingOf(model, text string) string {
	if firstLine, _, _ := strings.Cut(model, "\n"); strings.HasSuffix(firstLine, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(model, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text
}
