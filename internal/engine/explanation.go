package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// CauseKind says what sort of thing set a value.
type CauseKind string

// The kinds of cause, in the order in which a layer has them.
const (
	ByUpstream CauseKind = "upstream"
	ByClone    CauseKind = "clone"
	ByInjector CauseKind = "injector"
	ByContext  CauseKind = "context"
	ByTemplate CauseKind = "template"
	ByLabels   CauseKind = "labels"
	ByPipeline CauseKind = "pipeline"
	ByPatch    CauseKind = "patch"
	ByImage    CauseKind = "image"
	// ByKustomization makes a kustomization, and last of all lists the files in it.
	ByKustomization CauseKind = "kustomization"
	ByEdit          CauseKind = "edit"
	ByFunction      CauseKind = "function"
	// ByUnknown is a cause that could not be found. Its Name says what it may have been.
	ByUnknown CauseKind = "unknown"
)

// Cause is something that changed a package.
type Cause struct {
	Kind    CauseKind `json:"kind"`
	Name    string    `json:"name,omitempty"`
	Package string    `json:"package"`
	Variant string    `json:"variant,omitempty"`
	// Commit is that of the first upstream.
	Commit string `json:"commit,omitempty"`
}

// Setting is what one cause made of a value.
type Setting struct {
	Cause
	Change EditKind `json:"change"`
	// Value is YAML, or a text of several lines. A whole resource has none, and a Secret's is "(hidden)".
	Value string `json:"value,omitempty"`
	// Lines are those of a longer text that went and came, each after "- " or "+ ".
	Lines []string `json:"lines,omitempty"`
}

// ExplainedValue is a resource, a file or a field, with all that set it. It is named as the package has it.
type ExplainedValue struct {
	File     string    `json:"file"`
	Resource string    `json:"resource,omitempty"`
	Field    string    `json:"field,omitempty"`
	Steps    []Setting `json:"steps"`
}

// Place names where the value is.
func (v ExplainedValue) Place() string {
	return Edit{File: v.File, Resource: v.Resource, Field: v.Field}.Place()
}

// Explanation says why a package has its values.
type Explanation struct {
	// Layers run from the first upstream that can be read to the package itself.
	Layers []Layer          `json:"layers"`
	Values []ExplainedValue `json:"values"`
	// Complete is false if a value has a step that is unknown, or the first upstream cannot be read. Notes say why.
	Complete bool     `json:"complete"`
	Notes    []string `json:"notes,omitempty"`
}

// Question narrows an Explanation. Without a Field it has the values that differ from the first upstream.
type Question struct {
	// Resource is KIND/NAME, KIND/NAMESPACE/NAME or a file. A name that the resource had in an earlier layer will do.
	Resource string
	Field    string
}

// Explain derives a package again from its lock and record, and those of its upstreams, and reports what set each value.
func Explain(link *Link, trace Tracer, question Question) (*Explanation, error) {
	if _, err := krm.Resources(link.Files); err != nil {
		return nil, fmt.Errorf("%s: %w", link.Path, err)
	}
	c := &chain{trace: trace}
	if err := c.follow(link, Layer{Package: link.Path}, nil); err != nil {
		return nil, err
	}
	stored, err := record.Content(link.Files)
	if err != nil {
		return nil, err
	}
	own := c.layers[len(c.layers)-1]
	c.stages = append(c.stages, stage{Cause{Kind: ByKustomization, Name: "entries for the package's files", Package: own.Package, Variant: own.Variant}, stored})
	var versions []krm.Files
	for _, s := range c.stages {
		versions = append(versions, s.files)
	}
	texts := secrets.Of(versions...)
	asked, err := question.choose(merge.Lineages(versions), texts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", link.Path, err)
	}
	e := &Explanation{Layers: c.layers, Values: []ExplainedValue{}, Complete: c.stages[0].Kind == ByUpstream}
	for _, l := range asked {
		// Each file has an entry, which says nothing of the site.
		if question.Resource == "" && kustomization.IsKustomization(l.File) && slices.Equal(l.Changes(), []int{len(c.stages) - 1}) {
			continue
		}
		value := c.explainValue(l, texts)
		e.Values = append(e.Values, value)
		e.Complete = e.Complete && !slices.ContainsFunc(value.Steps, func(s Setting) bool { return s.Kind == ByUnknown })
	}
	for _, note := range c.notes {
		e.Notes = append(e.Notes, texts.Hide(note))
	}
	return e, nil
}

func (q Question) choose(all []*merge.Lineage, texts secrets.Texts) (chosen []*merge.Lineage, _ error) {
	subjects := slices.DeleteFunc(slices.Clone(all), func(l *merge.Lineage) bool {
		return q.Resource != "" && q.Resource != l.File && !q.names(l.Document)
	})
	if len(subjects) == 0 {
		subjects = slices.DeleteFunc(slices.Clone(all), func(l *merge.Lineage) bool { return !slices.ContainsFunc(l.Documents, q.names) })
	}
	if len(subjects) == 0 {
		if at := slices.IndexFunc(all, func(l *merge.Lineage) bool { return slices.ContainsFunc(l.Documents, q.namesAnItem) }); at >= 0 {
			return nil, fmt.Errorf("%s is an item of a List, which is explained as a whole; name its file, %s", escape.Line(q.Resource), escape.Line(all[at].File))
		}
		return nil, fmt.Errorf("there is no resource or file %q; there are:%s", q.Resource, listed(all, nameInQuestion))
	}
	var deepest *merge.Lineage
	for _, subject := range subjects {
		found, reached := subject.Find(q.Field)
		if deepest == nil || len(reached.Path) > len(deepest.Path) {
			deepest = reached
		}
		for _, l := range found {
			differing := l.Differing()
			if len(differing) == 0 && q.Field != "" {
				differing = append(differing, l)
			}
			chosen = append(chosen, differing...)
		}
	}
	if len(chosen) == 0 && q.Field != "" {
		there := deepest.Parts()
		if len(there) == 0 {
			there = append(there, deepest)
		}
		return nil, fmt.Errorf("%s has no field %q, nor had it in any layer; the nearest are:%s", q.Resource, q.Field,
			listed(there, func(l *merge.Lineage) string { return cmp.Or(texts.Hide(l.Path.String()), l.File) }))
	}
	return chosen, nil
}

func (q Question) names(doc *document.Document) bool {
	return doc.IsResource() && q.namesResource(doc.Root())
}

func (q Question) namesAnItem(doc *document.Document) bool {
	return doc != nil && kpt.IsList(doc.Root()) && slices.ContainsFunc(yamlnode.Items(yamlnode.Lookup(doc.Root(), "items")), q.namesResource)
}

func (q Question) namesResource(root *yaml.Node) bool {
	kind, asked, _ := strings.Cut(q.Resource, "/")
	name := yamlnode.Text(root, "metadata", "name")
	return strings.EqualFold(kind, yamlnode.Text(root, "kind")) && (asked == name || asked == yamlnode.Text(root, "metadata", "namespace")+"/"+name)
}

func nameInQuestion(l *merge.Lineage) string {
	if !l.Document.IsResource() {
		return l.File
	}
	return l.Document.Kind() + "/" + l.Document.Name()
}

func listed(lineages []*merge.Lineage, name func(*merge.Lineage) string) string {
	var lines []string
	for _, l := range lineages {
		lines = append(lines, "\n  "+escape.Line(name(l)))
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "")
}

func (c *chain) explainValue(l *merge.Lineage, texts secrets.Texts) ExplainedValue {
	place := merge.Difference{File: l.File, Document: l.Document, Path: l.Path, Secret: l.Secret}
	for i := range c.stages {
		place.Secret = place.Secret || texts.HasAny(l.Value(i))
	}
	describeAs := func(before, after *yaml.Node) Edit {
		change := place
		if change.Before, change.After = before, after; merge.IsLines(after) {
			change.Document = nil // It then shows as a file's text does.
		}
		return describe(change, texts)
	}
	named := describe(place, texts)
	value := ExplainedValue{File: l.File, Resource: named.Resource, Field: texts.Hide(named.Field)}
	var before *yaml.Node
	for _, i := range l.Changes() {
		after := l.Value(i)
		change := describeAs(before, after)
		step := Setting{Cause: c.stages[i].Cause, Change: change.Kind}
		if l.Document == nil || len(l.Path) > 0 {
			step.Value = describeAs(nil, after).Local
		}
		if merge.IsLines(before) && merge.IsLines(after) && !place.Secret {
			step.Lines = change.Lines()
		}
		value.Steps, before = append(value.Steps, step), after
	}
	return value
}

// Lines returns the two values as the lines of a diff.
func (e Edit) Lines() (lines []string) {
	for _, side := range [][2]string{{"- ", e.Clean}, {"+ ", e.Local}} {
		for line := range strings.Lines(side[1]) {
			lines = append(lines, side[0]+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}
