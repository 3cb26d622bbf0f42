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
	found, err := newDerivation(r).findEdits()
	if found == nil || err != nil {
		return nil, err
	}
	return found.list(), nil
}

// siteEdits is a package, split into its clean package and its edits.
type siteEdits struct {
	*derivation
	pkg   *stored
	base  *upstream
	clean version
	// edited is the source of clean with every edit that it can hold, and output has the others.
	edited krm.Files
	output split
	texts  secrets.Texts
}

// findEdits returns nil for a package that is known to have none.
func (d *derivation) findEdits() (*siteEdits, error) {
	pkg, err := d.open(d.Current)
	if err != nil || pkg.unedited() {
		return nil, err
	}
	if _, err := krm.Resources(pkg.content); err != nil {
		return nil, err
	}
	if err := d.findFormerNames(pkg); err != nil {
		return nil, err
	}
	return d.editsOf(pkg)
}

func (d *derivation) edits(pkg *stored) ([]Edit, error) {
	found, err := d.editsOf(pkg)
	if err != nil {
		return nil, err
	}
	return found.list(), nil
}

func (d *derivation) editsOf(pkg *stored) (*siteEdits, error) {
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
	return &siteEdits{d, pkg, base, clean, edited, e, secrets.Of(pkg.content, clean.source, edited, e.rendered)}, nil
}

func (s *siteEdits) list() (edits []Edit) {
	for _, change := range slices.Concat(editsBetween(s.clean.source, s.edited), s.ofOutput()) {
		edits = append(edits, describe(change, s.texts))
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.File, b.File) })
	return edits
}

// ofOutput returns the edits of what the pipeline writes.
func (s *siteEdits) ofOutput() []merge.Difference {
	return editsBetween(s.output.rendered, s.output.edited)
}

// editsBetween leaves out the lock, which is nobody's edit.
func editsBetween(before, after krm.Files) []merge.Difference {
	return slices.DeleteFunc(merge.Differences(before, after), func(change merge.Difference) bool {
		return change.File == krm.KptfileName && change.InKptfile("upstream", "upstreamLock")
	})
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
	secret := isSecret(change, texts)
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
	if edit.Clean+edit.Local == "" && before != change.Before && yamlnode.Equal(before, after) {
		edit.Clean, edit.Local = secrets.Hidden, secrets.Hidden // The texts differ only in what is hidden.
	}
	return edit
}

// FormerNames returns the old name of each file that a change has renamed, by its new one.
func FormerNames(before, after krm.Files) map[string]string { return merge.FormerNames(before, after) }
