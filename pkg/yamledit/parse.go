package yamledit

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// Parse returns the root node of each document; that of an empty document is null.
// It refuses duplicate keys and input past the limits. Errors start with "line N: ".
func Parse(text string) ([]*yaml.Node, error) {
	nodes, err := ParseDocuments(text)
	for i, document := range nodes {
		nodes[i] = document.Content[0]
	}
	return nodes, err
}

// ParseDocuments is Parse, but returns the document nodes, which hold the comments around each root.
func ParseDocuments(text string) ([]*yaml.Node, error) {
	return parseDocuments(charset.Body(text))
}

func decodeDocuments(text string) ([]*yaml.Node, error) {
	if !utf8.ValidString(text) {
		at := strings.IndexRune(text, utf8.RuneError)
		return nil, errorAt(lineAt(text, at), "the text is not UTF-8")
	}
	if err := checkEntries(text); err != nil {
		return nil, err
	}
	var documents []*yaml.Node
	var check checker
	masked := maskJSONEscapes(text)
	decoder := yaml.NewDecoder(strings.NewReader(masked))
	for {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(text, err)
		}
		if masked != text {
			unmaskJSONStrings(document, text)
		}
		if err := check.document(document.Content[0]); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// Error is a mistake at a line of the text.
type Error struct {
	// Line counts from 1.
	Line int
	// Err is the cause.
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

var (
	libraryError  = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// The library gives these the first line of the collection, however far off the mistake is.
	indentationError = regexp.MustCompile(`^did not find expected (key|'-' indicator)`)
	// The library counts lines from 0 in these errors, and from 1 in the others.
	grammarError = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
)

// syntaxError gives each of the YAML library's errors a true line.
func syntaxError(text string, err error) error {
	parts := libraryError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 when the library gives none
	cause := parts[2]
	switch anchor := unknownAnchor.FindStringSubmatch(cause); {
	case strings.HasPrefix(cause, "exceeded max depth"):
		return tooDeep(max(line, 1))
	case anchor != nil:
		// The name is left out, since it may be a password that starts with a star.
		line, cause = lineAt(text, strings.Index(text, "*"+anchor[1])), "unknown anchor; quote a value that starts with *"
	case strings.HasPrefix(cause, "control characters"):
		line = lineAt(text, strings.IndexFunc(text, func(r rune) bool { return !isPrintable(r) && !isSpace(r) }))
	case strings.HasSuffix(cause, "cannot start any token"):
		cause += "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	case indentationError.MatchString(cause) && len(text) <= maxSearchedBytes:
		line = firstFailingLine(text, err)
	case grammarError.MatchString(cause):
		line++
	}
	// It comes with text from a web page, and cannot be seen.
	if at := strings.Index(text, ":\u00A0"); at >= 0 && lineAt(text, at) <= line {
		cause += fmt.Sprintf("; line %d has a no-break space after a colon", lineAt(text, at))
	}
	return errorAt(max(line, 1), "%s", cause)
}

// maxSearchedBytes keeps the search for a mistake, which parses many times, quick.
const maxSearchedBytes = 256 << 10

// firstFailingLine returns how many lines of text it takes to cause failure.
func firstFailingLine(text string, failure error) int {
	lines := lineOffsets(text)
	return sort.Search(len(lines), func(count int) bool {
		decoder := yaml.NewDecoder(strings.NewReader(text[:lines[count]]))
		for {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error() == failure.Error()
			}
		}
	})
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(offset, 0)], "\n")
}
