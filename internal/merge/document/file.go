// Package document splits a package's YAML files and JSON resources into documents that can be
// changed as nodes and written back in the formatting that they came in.
package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const separator = "---\n"

var (
	markerLine  = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	fillerLine  = regexp.MustCompile(`^((---|\.\.\.)(\s+#.*)?|\s*#.*)?\s*$`)
	endMarker   = regexp.MustCompile(`(?m)^\.\.\..*\n`)
	startMarker = regexp.MustCompile(`(?m)^---(\s|$)`)
)

// File is a YAML file, or a JSON file that holds a resource.
type File struct {
	// Documents are the documents that hold a value.
	Documents []*Document
	// Tail is the separators and comments after the last of them.
	Tail string
	// Layout restores the file's line ends and BOM.
	Layout lines.Layout
}

// Parse reads a file of a package. It returns false for one that can only be merged as text:
// any but YAML or a JSON resource, a template, an encrypted one, or one whose maps have no plain, unique keys.
func Parse(name, text string) (*File, bool) {
	if kpt.IsEncrypted(text) {
		return nil, false
	}
	if kpt.IsJSON(name) {
		return parseJSON(name, text)
	}
	if !kpt.IsYAML(name) {
		return nil, false
	}
	file := &File{}
	normalized, layout := lines.Normalize(text)
	file.Layout = layout
	count, ok := leastDocuments(text)
	if !ok {
		return nil, false
	}
	chunks := split(normalized)
	for i, chunk := range chunks {
		if isFiller(chunk) {
			file.Tail += chunk
			continue
		}
		node, ok := decode(chunk, i == len(chunks)-1 && layout != layout.Terminated())
		if !ok {
			return nil, false
		}
		file.Documents = append(file.Documents, &Document{Path: name, Lead: file.Tail, Node: node, body: chunk})
		file.Tail = ""
	}
	return file, len(file.Documents) >= count
}

// IsOne reports whether Parse would find one document in a file that is known to be YAML.
func IsOne(name, text string) bool {
	if !mayHideSomething(text) && !strings.Contains(text, "---") && !kpt.IsEncrypted(text) {
		return !isFiller(text)
	}
	file, ok := Parse(name, text)
	return ok && len(file.Documents) == 1
}

func mayHideSomething(text string) bool {
	return slices.ContainsFunc([]string{"&", "\r", "\u0085", "\u2028", "\u2029", "\n..."}, func(mark string) bool { return strings.Contains(text, mark) })
}

// leastDocuments parses a whole text if its parts could hide something: runaway aliases, more values than the limit,
// or a document that would go missing, since YAML has line breaks that split does not see. Versions of a file share most parts.
func leastDocuments(text string) (count int, ok bool) {
	if len(text) <= yamledit.MaxEntries && !mayHideSomething(text) {
		return 0, true
	}
	whole, err := yamledit.Open(text)
	if err != nil {
		return 0, false
	}
	return len(slices.DeleteFunc(whole.Roots(), yamlnode.IsEmpty)), true
}

// split cuts text at its document markers. A marker with no value on its line is a chunk of its own.
func split(text string) []string {
	var chunks []string
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if (line[0] == '-' || line[0] == '.') && markerLine.MatchString(line) {
			chunks, start = append(chunks, text[start:at]), at
			if fillerLine.MatchString(line) {
				chunks, start = append(chunks, line), at+len(line)
			}
		}
		at += len(line)
	}
	return append(chunks, text[start:])
}

// isFiller reports whether text holds only separators, comments and blank lines.
func isFiller(text string) bool {
	for line := range strings.Lines(text) {
		if unicode.IsLetter(rune(line[0])) || !fillerLine.MatchString(line) {
			return false
		}
	}
	return true
}

// decode reads one document, without its final newline if it is saved unterminated.
func decode(text string, unterminated bool) (*yaml.Node, bool) {
	if unterminated {
		text = strings.TrimSuffix(text, "\n")
	}
	documents, err := yamledit.ParseDocuments(strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil || len(documents) == 0 {
		return nil, false
	}
	if !strings.Contains(text, "&") && !strings.Contains(text, "<<") {
		return documents[0], true // There is nothing to expand, and no alias can be a key.
	}
	plain := true
	yamlnode.Walk(documents[0], func(n *yaml.Node) { plain = plain && hasPlainKeys(n) })
	return yamlnode.Copy(documents[0]), plain
}

// hasPlainKeys reports whether n's own keys, if it has any, are scalars and unique.
func hasPlainKeys(n *yaml.Node) bool {
	seen := map[string]bool{}
	for i, key := range yamlnode.Keys(n) {
		if n.Content[2*i].Kind != yaml.ScalarNode || seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}

// String writes the file. Whatever has not changed keeps its bytes.
func (f *File) String() (string, error) {
	if len(f.Documents) > 0 && kpt.IsJSON(f.Documents[0].Path) {
		return f.jsonText()
	}
	var out strings.Builder
	layout := f.Layout
	for i, doc := range f.Documents {
		// The final newline is part of a block scalar that ends the file.
		unterminated := i == len(f.Documents)-1 && f.Tail == "" && layout != layout.Terminated()
		if unterminated && endsInBlock(doc.Node) {
			layout, unterminated = layout.Terminated(), false
		}
		body, err := doc.text(unterminated)
		if err != nil {
			return "", err
		}
		closing, opening := cutAfterEnd(doc.Lead)
		if i == 0 && !startMarker.MatchString(closing) {
			closing = endMarker.ReplaceAllString(closing, "")
		} else if (i > 0 || closing != "") && !startMarker.MatchString(opening+body) {
			closing += separator
		}
		out.WriteString(closing + opening + body)
	}
	if len(f.Documents) == 0 {
		return layout.Restore(endMarker.ReplaceAllString(f.Tail, "")), nil
	}
	return layout.Restore(out.String() + f.Tail), nil
}

// cutAfterEnd splits a Lead after its last "...", which ends whatever document comes before.
func cutAfterEnd(lead string) (closing, opening string) {
	at := 0
	for _, match := range endMarker.FindAllStringIndex(lead, -1) {
		at = match[1]
	}
	return lead[:at], lead[at:]
}

func endsInBlock(n *yaml.Node) bool {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.HasSuffix(n.Value, "\n")
}

// Naming returns the documents of a file, which it parses only if it holds the text.
func Naming(files krm.Files, name, text string) []*Document {
	if strings.Contains(files[name], text) {
		if file, ok := Parse(name, files[name]); ok {
			return file.Documents
		}
	}
	return nil
}

// Edit returns files with each document passed to edit. Only files that hold the text are read, and what edit leaves alone keeps its bytes.
func Edit(files krm.Files, text string, edit func(*Document)) (edited krm.Files, err error) {
	edited = files.Clone()
	for name := range files {
		if !strings.Contains(files[name], text) {
			continue
		}
		if file, ok := Parse(name, files[name]); ok {
			for _, doc := range file.Documents {
				edit(doc)
			}
			if edited[name], err = file.String(); err != nil {
				return nil, err
			}
		}
	}
	return edited, nil
}
