package record

import (
	"net/url"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// builtAnnotation is what formats 1 and 2 put in the Kptfile of a package in a folder: words of the form key=value.
const builtAnnotation = "config.porch.kpt.dev/built"

// Format2 is what those formats knew in place of what the variant applied.
type Format2 struct {
	// Replaced names the context keys, and as "<namespace>:<key>" the labels, whose upstream values the variant has ever replaced.
	Replaced []string `json:"replaced,omitempty"`
	// Undone is the digest of a change by the variant that the package's own pipeline reverts.
	Undone string `json:"undone,omitempty"`
	// Source is the archive that has Record.Sources.
	Source string `json:"source,omitempty"`
	// Variant is the name that marks the functions, if the package has changed hands since.
	Variant string `json:"variant,omitempty"`
}

func ofFormat2(annotations map[string]string) *Record {
	text, found := annotations[builtAnnotation]
	if !found {
		return nil
	}
	words := map[string]string{}
	for word := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(word, "=")
		words[key] = value
	}
	list := func(key string) (items []string) {
		for item := range strings.FieldsFuncSeq(words[key], func(r rune) bool { return r == ',' }) {
			items = append(items, unescaped(item))
		}
		return items
	}
	_, name, _ := strings.Cut(words["variant"], "/")
	return &Record{
		Owner: Owner{
			Variant: words["variant"], Set: words["set"], Path: unescaped(words["path"]), DeclaredIn: list("in"),
			Orphan: words["deletionPolicy"] == string(v1alpha1.DeletionOrphan), AwaitsCommit: words["lock"] == "commit",
		},
		Digest: words["digest"], Edited: words["edits"] != string(v1alpha1.EditsNone), Unrendered: words["rendered"] == "false",
		Found: words["found"], Previous: words["previous"], Saved: list("saved"),
		Format2: Format2{Replaced: list("replaced"), Undone: words["undone"], Source: words["source"], Variant: name},
	}
}

func unescaped(word string) string {
	if text, err := url.PathUnescape(word); err == nil {
		return text
	}
	return word
}
