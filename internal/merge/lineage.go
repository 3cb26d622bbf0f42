package merge

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Lineage is one resource, file or value through successive versions of a package, whatever it is called in each.
type Lineage struct {
	// File, Document and Path are its place in the last version that has it. A file that is not YAML has no Document.
	File     string
	Document *document.Document
	Path     Path
	// Documents are those of a resource in each version, and nil where it is absent.
	Documents []*document.Document
	// Secret is true if its values must not be shown.
	Secret bool

	values []*yaml.Node
	// formerSteps are the keys that a list item had before.
	formerSteps []string
	// until, unless it is 0, is the version after which the changes are those of its parts.
	until int
}

// Lineages follows each resource and file through versions of a package.
func Lineages(versions []krm.Files) []*Lineage {
	var all []*Lineage
	// A resource that was removed goes on if a later version has one of its name.
	byName := map[string]*Lineage{}
	named := func(name string, version int) *Lineage {
		if l := byName[name]; l != nil && l.values[version] == nil && l.values[version-1] == nil {
			return l
		}
		all = append(all, &Lineage{values: make([]*yaml.Node, len(versions)), Documents: make([]*document.Document, len(versions))})
		return all[len(all)-1]
	}
	var before krm.Files
	var byPlace map[string]*Lineage
	for i, files := range versions {
		s := match(before, nil, files, options{})
		s.pairRenamed(s.order.local, localOf)
		next := map[string]*Lineage{}
		for _, r := range s.Resources {
			if doc := r.Local; doc != nil {
				l := byPlace[s.base.placeOf(r.Base)]
				if l == nil {
					l = named(doc.CurrentID(), i)
				}
				l.File, l.Document, l.Documents[i], l.values[i] = doc.Path, doc, doc, withoutBookkeeping(doc)
				l.Secret = l.Secret || isOrHoldsSecret(doc)
				next[s.local.placeOf(doc)], byName[doc.CurrentID()] = l, l
			}
		}
		for _, t := range s.Texts {
			if t.Local != nil {
				l := byName[t.Path]
				if l == nil {
					l = named(t.Path, i)
				}
				l.File, l.values[i], l.Secret = t.Path, &yaml.Node{Kind: yaml.ScalarNode, Value: *t.Local}, l.Secret || namesSecret(t.Local)
				byName[t.Path] = l
			}
		}
		before, byPlace = files, next
	}
	slices.SortStableFunc(all, func(a, b *Lineage) int { return cmp.Compare(a.File, b.File) })
	return all
}

// placeOf identifies a document in any reading of its version.
func (v version) placeOf(doc *document.Document) string {
	if doc == nil {
		return ""
	}
	return doc.Path + " " + strconv.Itoa(slices.Index(v.yaml[doc.Path].Documents, doc))
}

// withoutBookkeeping returns a document's value less its lock and what tools note for themselves.
func withoutBookkeeping(doc *document.Document) *yaml.Node {
	root := yamlnode.Copy(doc.Root())
	for _, key := range yamlnode.Keys(yamlnode.Lookup(root, "metadata", "annotations")) {
		if at := (Path{"metadata", "annotations", key}); isToolAnnotation(at) {
			yamlnode.Put(root, nil, at...)
		}
	}
	if doc.IsKptfile() {
		yamlnode.Put(root, nil, "upstream")
		yamlnode.Put(root, nil, "upstreamLock")
	}
	return root
}

// Value returns what a version has, or nil. Of a file that is no readable text it is a description.
func (l *Lineage) Value(version int) *yaml.Node {
	if value := l.values[version]; value != nil && l.Document == nil {
		return describeText(&value.Value)
	}
	return l.values[version]
}

func (l *Lineage) same(a, b *yaml.Node) bool {
	if l.Document == nil {
		return a == b || a != nil && b != nil && sameText(&a.Value, &b.Value)
	}
	return (&valueMerger{local: l.Document}).same(l.Path, a, b)
}

// Changes returns the versions that gave it another value, or none.
func (l *Lineage) Changes() (versions []int) {
	var before *yaml.Node
	for i, value := range l.values {
		if !l.same(before, value) && (l.until == 0 || i <= l.until) {
			versions = append(versions, i)
		}
		before = value
	}
	return versions
}

// Differing returns the smallest parts whose last value is not the first. What was added counts as one, beside what then changed in it.
func (l *Lineage) Differing() []*Lineage { return l.differingFrom(0) }

func (l *Lineage) differingFrom(version int) (found []*Lineage) {
	end := len(l.values) - 1
	first, last := l.values[version], l.values[end]
	isOpen := func(n *yaml.Node) bool {
		return yamlnode.IsMap(n) || yamlnode.IsEmpty(n) && l.Document != nil && (&valueMerger{local: l.Document}).isOpenMap(l.Path)
	}
	switch {
	case l.same(first, last):
		return nil
	case isOpen(first) && isOpen(last), yamlnode.IsList(first) && yamlnode.IsList(last):
	case first == nil && last.Kind != yaml.ScalarNode:
		added := *l
		for added.until = end; l.values[added.until-1] != nil; {
			added.until--
		}
		return append([]*Lineage{&added}, l.differingFrom(added.until)...)
	default:
		return []*Lineage{l}
	}
	parts := l.Parts()
	if order := func(of int) []*Lineage { return inOrderOf(l.values[of], of, parts) }; !isUnordered(l.Path) &&
		!slices.Equal(within(order(version), order(end)), within(order(end), order(version))) {
		found = append(found, l)
	}
	for _, part := range parts {
		found = append(found, part.differingFrom(version)...)
	}
	return found
}

// inOrderOf returns the parts that are the items of a version's list.
func inOrderOf(list *yaml.Node, version int, parts []*Lineage) (ordered []*Lineage) {
	for _, item := range yamlnode.Items(list) {
		ordered = append(ordered, parts[slices.IndexFunc(parts, func(part *Lineage) bool { return part.values[version] == item })])
	}
	return ordered
}

// Parts returns the fields and list items that any version has.
func (l *Lineage) Parts() (parts []*Lineage) {
	byStep, byItem := map[string]*Lineage{}, map[*yaml.Node]*Lineage{}
	put := func(part *Lineage, step string, version int, value *yaml.Node) *Lineage {
		if part == nil {
			part = &Lineage{File: l.File, Document: l.Document, values: make([]*yaml.Node, len(l.values)), Secret: l.Secret}
			parts = append(parts, part)
		} else if was := part.Path.Last(); was != step && !isPosition(was) {
			part.formerSteps = append(part.formerSteps, was)
		}
		part.Path, part.values[version], byStep[step] = l.Path.with(step), value, part
		part.Secret = part.Secret || yamlnode.ContainsSecretText(value)
		return part
	}
	var list *yaml.Node
	for i, value := range l.values {
		for _, f := range fieldsOf(value) {
			put(byStep[f.key.Value], f.key.Value, i, f.value)
		}
		if !yamlnode.IsList(value) {
			continue
		}
		t, label := (&valueMerger{local: l.Document}).alignedItems(l.Path, nodes{Base: list, Local: value})
		kept := slices.Collect(maps.Values(byItem))
		next := map[*yaml.Node]*Lineage{}
		for _, r := range t.local {
			part, step := byItem[r.Base], label(r.Local)
			// An item that was removed goes on if a later version has one with its key.
			if gone := byStep[step]; part == nil && gone != nil && !isPosition(step) && gone.values[i] == nil && !slices.Contains(kept, gone) {
				part = gone
			}
			next[r.Local] = put(part, step, i, r.Local)
		}
		list, byItem = value, next
	}
	return parts
}

func isPosition(step string) bool {
	_, err := strconv.Atoi(strings.Trim(step, "[]"))
	return err == nil
}

// Find returns the parts at a field as Path writes it. A key needs no quotes, and a list item may be named by its
// position or by a former key. If there is none, it also returns the deepest part that the field leads to.
func (l *Lineage) Find(field string) (found []*Lineage, deepest *Lineage) {
	if field == "" {
		return []*Lineage{l}, l
	}
	deepest, parts, end := l, l.Parts(), len(l.values)-1
	items := inOrderOf(l.values[end], end, parts)
	for _, spellings := range []func(*Lineage) []string{
		func(part *Lineage) []string {
			return []string{part.Path.Last(), "[" + strconv.Quote(part.Path.Last()) + "]"}
		},
		func(part *Lineage) []string {
			if at := slices.Index(items, part); at >= 0 {
				return append(part.formerSteps, "["+strconv.Itoa(at)+"]")
			}
			return part.formerSteps
		},
	} {
		for _, part := range parts {
			for _, step := range spellings(part) {
				rest, leads := strings.CutPrefix(strings.TrimPrefix(field, "."), step)
				if !leads || rest != "" && rest[0] != '.' && rest[0] != '[' {
					continue
				}
				inside, reached := part.Find(rest)
				if found = append(found, inside...); len(reached.Path) > len(deepest.Path) {
					deepest = reached
				}
				break
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found, deepest
}
