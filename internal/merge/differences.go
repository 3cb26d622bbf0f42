package merge

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Aspect is what a Difference is about.
type Aspect int

// The aspects.
const (
	// OfValue is a field, a list item, a whole resource or a file that is not YAML.
	OfValue Aspect = iota
	// OfComments has the comments that only one version has.
	OfComments
	// OfFile has the two files that a resource is in.
	OfFile
)

// Difference is one way in which two versions of a package differ.
type Difference struct {
	Aspect Aspect
	// File and Document are the place in the first version, or else in the second. A file that is not YAML has no Document.
	File     string
	Document *document.Document
	Path     Path
	// Before and After are nil where there is nothing.
	Before, After *yaml.Node
	// Secret is true for values that must not be shown.
	Secret bool
}

// InKptfile reports whether the difference is in one of these sections of a Kptfile.
func (d Difference) InKptfile(sections ...string) bool {
	return d.Document.IsKptfile() && len(d.Path) > 0 && slices.Contains(sections, d.Path[0])
}

// Differences lists how after differs from before. Formatting, key order and kpt's upstream identities do not count.
func Differences(before, after krm.Files) []Difference {
	return matchDiffering(func(string) bool { return true }, before, after).differences()
}

func matchDiffering(chosen func(name string) bool, before, after krm.Files) *set {
	s := matchOnly(func(name string) bool { return chosen(name) && !sameFile(before, after, name) }, before, nil, after, options{})
	s.pairRenamed(s.order.local, localOf)
	return s
}

func (s *set) differences() []Difference {
	var found []Difference
	for _, t := range s.Texts {
		found = append(found, t.edits()...)
	}
	for _, r := range s.Resources {
		found = append(found, resourceDifferences(r)...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.local.yaml)) {
		if was := s.base.yaml[name]; was != nil {
			found = append(found, commentDifferences(Difference{File: name, Secret: namesSecret(new(s.base.files[name])) || namesSecret(new(s.local.files[name]))}, document.CommentLines(was.Tail), document.CommentLines(s.local.yaml[name].Tail))...)
		}
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return cmp.Compare(a.File, b.File) })
	return found
}

// DifferencesIn is Differences for a caller that looks only at the named files of before.
func DifferencesIn(names []string, before, after krm.Files) []Difference {
	found := matchDiffering(sets.New(names...).Has, before, after).differences()
	if slices.ContainsFunc(found, func(d Difference) bool { return d.Aspect == OfValue && len(d.Path) == 0 }) {
		return Differences(before, after) // A resource may have moved to or from another file.
	}
	return found
}

func resourceDifferences(r *resource) []Difference {
	doc := cmp.Or(r.Base, r.Local)
	if doc == nil || r.Base.IsIdentical(r.Local) {
		return nil
	}
	if r.Base != nil && r.Local != nil {
		r.Local.TakeIdentity(r.Base)
	}
	// An annotation can hold a Secret's values too, as kubectl's last-applied-configuration does.
	d := differ{valueMerger: valueMerger{local: doc}, inSecret: isOrHoldsSecret(doc)}
	d.compare(nil, r.Base.Root(), r.Local.Root())
	if r.Base == nil || r.Local == nil {
		return d.found
	}
	place := Difference{File: doc.Path, Document: doc}
	if r.Base.Path != r.Local.Path {
		moved := place
		moved.Aspect, moved.Before, moved.After = OfFile, asText(r.Base.Path), asText(r.Local.Path)
		d.found = append(d.found, moved)
	}
	place.Secret = d.inSecret || containsSecret(r.Local.Root())
	was, is := r.Base.Comments(), r.Local.Comments()
	if doc.IsKptfile() {
		was = within(was, is) // Porch drops a Kptfile's comments.
	}
	return append(d.found, commentDifferences(place, was, is)...)
}

func commentDifferences(place Difference, before, after []string) []Difference {
	only := func(these, others []string) *yaml.Node {
		if left := surplus(these, others); len(left) > 0 {
			return asText(strings.Join(left, "\n"))
		}
		return nil
	}
	place.Aspect, place.Before, place.After = OfComments, only(before, after), only(after, before)
	if place.Before == nil && place.After == nil {
		return nil
	}
	return []Difference{place}
}

type differ struct {
	valueMerger
	// inSecret is true for a document that is or holds a Secret.
	inSecret bool
	found    []Difference
}

func (d *differ) compare(path Path, before, after *yaml.Node) {
	bothAre := func(is func(*yaml.Node) bool) bool { return is(before) && is(after) }
	openMap := d.isOpenMap(path) && (yamlnode.IsMap(before) || yamlnode.IsEmpty(before)) && (yamlnode.IsMap(after) || yamlnode.IsEmpty(after))
	switch v := (nodes{Base: before, Local: after}); {
	case d.same(path, before, after):
	case bothAre(yamlnode.IsMap), openMap:
		for _, r := range fieldTable(v).rows {
			d.compare(path.with(cmp.Or(r.Base.key, r.Local.key).Value), r.Base.value, r.Local.value)
		}
	case bothAre(yamlnode.IsList):
		t, label := d.alignedItems(path, v)
		if !isUnordered(path) && !slices.Equal(within(t.base, t.local), within(t.local, t.base)) {
			d.add(path, before, after)
			return
		}
		for _, r := range t.rows {
			d.compare(path.with(label(cmp.Or(r.Base, r.Local))), r.Base, r.Local)
		}
	default:
		d.add(path, before, after)
	}
}

func (d *differ) add(path Path, before, after *yaml.Node) {
	secret := d.inSecret || containsSecret(after) || yamlnode.Text(after, "kind") == "Secret" || yamlnode.ContainsSecretText(before, after)
	d.found = append(d.found, Difference{File: d.local.Path, Document: d.local, Path: path, Before: before, After: after, Secret: secret})
}

// alignedItems matches the items of any list, and returns how to label them. Unlike itemTable it
// follows an item whose key was changed, which suits a known change but not a merge of two authors'.
func (m *valueMerger) alignedItems(path Path, v nodes) (table[*yaml.Node], func(*yaml.Node) string) {
	keyed, label := m.itemTable(path, v)
	if m.isPipeline(path) {
		return keyed, label
	}
	same := []rule[*yaml.Node]{{key: numbered(krm.DigestNode, v)}}
	if label != nil {
		same = append(same, rule[*yaml.Node]{key: label})
	} else {
		same = append(same, rule[*yaml.Node]{key: listKey{"name"}.label})
		places := map[*yaml.Node]int{}
		for _, list := range []*yaml.Node{v.Base, v.Upstream, v.Local} {
			for at, item := range yamlnode.Items(list) {
				places[item] = max(places[item], at)
			}
		}
		label = func(item *yaml.Node) string { return "[" + strconv.Itoa(places[item]) + "]" }
	}
	changed := []rule[*yaml.Node]{
		{key: func(item *yaml.Node) string {
			return strings.Join(slices.Sorted(slices.Values(yamlnode.Keys(item))), " ")
		}, inOrder: true},
		{key: func(*yaml.Node) string { return "any" }, inOrder: true},
	}
	return tabulate(yamlnode.Items(v.Base), yamlnode.Items(v.Upstream), yamlnode.Items(v.Local), append(same, changed...), same), label
}

// Renames returns the places of before's resources, as messages name them, each followed by its place in after.
func Renames(before, after krm.Files) (oldAndNew []string) {
	for _, r := range match(before, nil, after, options{}).Resources {
		if r.Base != nil && r.Local != nil && r.Base.String() != r.Local.String() {
			for _, end := range []string{":", " "} {
				oldAndNew = append(oldAndNew, r.Base.Path+": "+r.Base.String()+end, r.Base.Path+": "+r.Local.String()+end)
			}
		}
	}
	return oldAndNew
}
