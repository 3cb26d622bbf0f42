package engine

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// EditKind says what was done at a place.
type EditKind string

// The kinds of edit.
const (
	Added     EditKind = "added"
	Removed   EditKind = "removed"
	Changed   EditKind = "changed"
	Moved     EditKind = "moved"
	Commented EditKind = "commented"
)

// Edit is one way in which a package differs from its clean package.
type Edit struct {
	Kind EditKind `json:"kind"`
	File string   `json:"file"`
	// Resource is the kind and the name, as the clean package has it before its render. A file that is not YAML has none.
	Resource string `json:"resource,omitempty"`
	Field    string `json:"field,omitempty"`
	// Clean and Local are the two values as YAML, and of a longer text the lines that differ. A Secret's are "(hidden)".
	Clean string `json:"clean,omitempty"`
	Local string `json:"local,omitempty"`
}

// Place names where the edit is.
func (e Edit) Place() string {
	return strings.Join(slices.DeleteFunc([]string{e.File, e.Resource, e.Field}, func(part string) bool { return part == "" }), ": ")
}

// Edits lists how r.Current differs from its clean package.
func Edits(r Request) ([]Edit, error) {
	d := newDerivation(r)
	pkg, err := d.open(r.Current)
	if err != nil || pkg.unedited() {
		return nil, err
	}
	if _, err := krm.Resources(pkg.content); err != nil {
		return nil, err
	}
	if err := d.findFormerNames(pkg); err != nil {
		return nil, err
	}
	return d.edits(pkg)
}

func (d *derivation) edits(pkg *stored) ([]Edit, error) {
	base, err := d.base(pkg)
	if err != nil {
		return nil, err
	}
	applied, _, err := d.lastApplied(pkg, base.files)
	if err != nil {
		return nil, err
	}
	clean, err := d.asWritten(pkg, base, applied)
	if err != nil {
		return nil, err
	}
	if err := checkStillResources(clean.source, pkg.content); err != nil {
		return nil, err
	}
	e, err := d.splitEdits(pkg, clean, base, nil)
	if err != nil {
		return nil, err
	}
	// What the variant puts back is no edit.
	edited, err := d.withoutFormerNames(e.source)
	if err == nil {
		edited, _, err = enforce(edited, clean.applied)
	}
	if err != nil {
		return nil, err
	}
	var edits []Edit
	texts := secrets.Of(pkg.content, clean.source, edited, e.rendered)
	for _, change := range slices.Concat(merge.Differences(clean.source, edited), merge.Differences(e.rendered, e.edited)) {
		if change.File != krm.KptfileName || !change.InKptfile("upstream", "upstreamLock") {
			edits = append(edits, describe(change, texts))
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.File, b.File) })
	return edits, nil
}

func describe(change merge.Difference, texts secrets.Texts) Edit {
	edit := Edit{Kind: Changed, File: change.File, Field: change.Path.String()}
	if change.Document != nil {
		edit.Resource = change.Document.String()
	}
	switch {
	case change.Aspect == merge.OfFile:
		edit.Kind = Moved
	case change.Aspect == merge.OfComments:
		edit.Kind = Commented
	case change.Before == nil:
		edit.Kind = Added
	case change.After == nil:
		edit.Kind = Removed
	}
	secret := change.Secret || texts.HasAny(change.Before, change.After)
	show := func(value, other *yaml.Node) string {
		switch {
		case value == nil:
			return ""
		case secret:
			return secrets.Hidden
		case other != nil && value.Kind == yaml.ScalarNode && other.Kind == yaml.ScalarNode && (merge.IsLines(value) || merge.IsLines(other)) && change.Aspect == merge.OfValue:
			return strings.Join(linesOnlyIn(value, other), "\n")
		case change.Aspect != merge.OfValue, change.Document == nil:
			return strings.TrimSpace(value.Value)
		case value.Kind == yaml.ScalarNode:
			return yamlnode.OneLine(value)
		}
		text, err := yaml.String(yamlnode.Bare(value))
		if err != nil {
			return yamlnode.OneLine(value)
		}
		return strings.TrimSpace(text)
	}
	before, after := texts.HideIn(change.Before), texts.HideIn(change.After)
	edit.Clean, edit.Local = show(before, after), show(after, before)
	return edit
}

// FormerNames returns the old name of each file that a change has renamed, by its new one.
func FormerNames(before, after krm.Files) map[string]string { return merge.FormerNames(before, after) }
