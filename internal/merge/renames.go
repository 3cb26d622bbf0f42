package merge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// maxComparisons bounds the search for renames, which compares all that went with all that came.
const maxComparisons = 100_000

// hashSuffix is what kustomize's generators add to a name. Its alphabet has no vowels.
var hashSuffix = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// traits are the values of a thing, each with its place, and the lines of its texts.
type traits map[string]bool

// traitsOf leaves out the named fields.
func traitsOf(n *yaml.Node, without ...string) traits {
	found := traits{}
	found.add("", n, without)
	return found
}

func (t traits) add(place string, n *yaml.Node, without []string) {
	for _, f := range fieldsOf(n) {
		if !slices.Contains(without, f.key.Value) {
			t.add(place+"."+f.key.Value, f.value, nil)
		}
	}
	for _, item := range yamlnode.Items(n) {
		t.add(place, item, nil)
	}
	for line := range strings.Lines(n.Value) {
		t[place+"="+strings.TrimSpace(line)] = true
	}
}

// resemble reports whether two things clearly correspond: they share two thirds of their traits,
// and those are more than one value, which many things may have, unless it names something.
func (t traits) resemble(other traits) bool {
	shared, naming := 0, false
	for trait := range t {
		if other[trait] {
			shared, naming = shared+1, naming || strings.HasPrefix(trait, ".name=") || strings.HasPrefix(trait, ".image=")
		}
	}
	return (shared > 1 || naming) && 3*shared >= 2*max(len(t), len(other))
}

// resembling pairs the things that resemble each other and nothing else.
func resembling[T comparable](describe func(T) traits) rule[T] {
	return rule[T]{pairs: func(as, bs []T, known map[T]T) map[T]T {
		taken := map[T]bool{}
		for _, b := range known {
			taken[b] = true
		}
		as = slices.DeleteFunc(slices.Clone(as), func(a T) bool { _, done := known[a]; return done })
		bs = slices.DeleteFunc(slices.Clone(bs), func(b T) bool { return taken[b] })
		if count := len(as) * len(bs); count == 0 || count > maxComparisons {
			return nil
		}
		described, matches, pairs := map[T]traits{}, map[T]int{}, map[T]T{}
		for _, thing := range slices.Concat(as, bs) {
			described[thing] = describe(thing)
		}
		for _, a := range as {
			for _, b := range bs {
				if described[a].resemble(described[b]) {
					pairs[a], matches[a], matches[b] = b, matches[a]+1, matches[b]+1
				}
			}
		}
		for a, b := range pairs {
			if matches[a] > 1 || matches[b] > 1 {
				delete(pairs, a)
			}
		}
		return pairs
	}}
}

// followRenames gives each resource and file that the site has edited and upstream has renamed its new version, and says so.
func (s *set) followRenames() (followed []string) {
	gone := slices.DeleteFunc(slices.Clone(s.Resources), func(r *resource) bool { return !r.Base.IsResource() || r.Base.IsKptfile() || r.Upstream != nil })
	come := slices.DeleteFunc(slices.Clone(s.Resources), func(r *resource) bool { return !r.Upstream.IsResource() || r.Base != nil || r.Local != nil })
	kind := func(doc *document.Document, files version) string {
		return kpt.Scope(files.files, doc.Path) + " " + doc.Kind()
	}
	of := func(r *resource) (*document.Document, string) {
		if r.Base != nil {
			return r.Base, kind(r.Base, s.base)
		}
		return r.Upstream, kind(r.Upstream, s.upstream)
	}
	byName := rule[*resource]{key: func(r *resource) string {
		doc, kind := of(r)
		return kind + " " + doc.Namespace() + "/" + hashSuffix.ReplaceAllString(doc.Name(), "")
	}}
	byContent := resembling(func(r *resource) traits {
		doc, kind := of(r)
		found := traits{}
		found.add(kind, doc.Root(), []string{"apiVersion", "kind", "metadata"})
		return found
	})
	if slices.ContainsFunc(gone, func(r *resource) bool { return r.Local != nil && worked(r) }) {
		for r, successor := range pair(gone, come, []rule[*resource]{byName, byContent}) {
			if r.Local != nil && worked(r) && isTemplated(r.Base) == isTemplated(successor.Upstream) {
				r.Upstream, successor.Upstream = successor.Upstream, nil
				s.order.upstream[slices.Index(s.order.upstream, successor)] = r
				followed = append(followed, r.Local.Path+": "+r.Local.String()+" is now "+r.Upstream.String()+" in "+r.Upstream.Path)
			}
		}
	}
	followed = append(followed, s.followMovedFiles()...)
	slices.Sort(followed)
	return followed
}

func (s *set) followMovedFiles() (followed []string) {
	for t, successor := range movedFiles(s.Texts) {
		if t.Local != nil && !sameText(t.Base, t.Local) && successor.Local == nil {
			followed = append(followed, t.Path+" is now "+successor.Path)
			successor.Base, successor.Local, t.Base, t.Local = t.Base, t.Local, nil, nil
		}
	}
	return followed
}

func movedFiles(texts []*Text) map[*Text]*Text {
	gone := slices.DeleteFunc(slices.Clone(texts), func(t *Text) bool { return t.Base == nil || t.Upstream != nil })
	come := slices.DeleteFunc(slices.Clone(texts), func(t *Text) bool { return t.Upstream == nil || t.Base != nil })
	content := func(t *Text) string { return *cmp.Or(t.Base, t.Upstream) }
	return pair(gone, come, []rule[*Text]{{key: content}, resembling(func(t *Text) traits { return traitsOf(asText(content(t))) })})
}

// FormerNames returns, for each file of after that is clearly one of before under another name, that name.
func FormerNames(before, after krm.Files) map[string]string {
	var texts []*Text
	for name, text := range before {
		if !hasFile(after, name) {
			texts = append(texts, &Text{Path: name, Base: &text})
		}
	}
	for name, text := range after {
		if !hasFile(before, name) {
			texts = append(texts, &Text{Path: name, Upstream: &text})
		}
	}
	names := map[string]string{}
	for was, is := range movedFiles(texts) {
		names[is.Path] = was.Path
	}
	return names
}

// replacedByBoth returns what each side has added to a list from which both removed one item. Each may be that item, renamed.
func replacedByBoth(t table[*yaml.Node]) []excerpt {
	var theirs, ours *yaml.Node
	removed := false
	for _, r := range t.rows {
		switch {
		case r.Base != nil:
			removed = removed || r.Upstream == nil && r.Local == nil
		case r.Local == nil:
			theirs = r.Upstream
		case r.Upstream == nil:
			ours = r.Local
		}
	}
	if !removed || theirs == nil || ours == nil {
		return nil
	}
	return []excerpt{{Upstream: theirs, Local: ours}}
}
