package merge

import (
	"maps"
	"slices"
	"strconv"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// options steer a merge.
type options struct {
	// LocalWins writes the local value of a conflict instead of upstream's.
	LocalWins bool
	// DeletionsConflict makes it a conflict when upstream changed a resource or file that was deleted locally. Otherwise it stays deleted.
	DeletionsConflict bool
}

// resource is one YAML document in its three versions, each nil where it is absent.
type resource = row[*document.Document]

// set is three versions of a package with their resources and files matched up.
// The versions of a resource or a text may be changed before the merge.
type set struct {
	Resources []*resource
	Texts     []*Text

	options               options
	chosen                func(name string) bool
	base, upstream, local version
	order                 table[*document.Document]
	// matchedBases are the bases that match found, whatever replaced them since.
	matchedBases map[*resource]*document.Document
}

// version is one of the three packages.
type version struct {
	files krm.Files
	yaml  map[string]*document.File
	// customKinds are those of its CRDs, once schemaOf has looked.
	customKinds map[kinds.GroupVersionKind]schema
}

// match reads three versions of a package and finds what belongs together.
func match(base, upstream, local krm.Files, options options) *set {
	return matchOnly(func(string) bool { return true }, base, upstream, local, options)
}

// matchOnly is match for the chosen files. A merge leaves the others as they are in local.
func matchOnly(chosen func(name string) bool, base, upstream, local krm.Files, options options) *set {
	s := &set{chosen: chosen, options: options, base: version{files: base}, upstream: version{files: upstream}, local: version{files: local}}
	versions := []*version{&s.base, &s.upstream, &s.local}
	names := map[string]bool{}
	for _, v := range versions {
		v.yaml = map[string]*document.File{}
		for name := range v.files {
			if chosen(name) {
				names[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !parseAll(name, versions) {
			s.Texts = append(s.Texts, newText(name, base, upstream, local))
		}
	}
	places := map[*document.Document]place{}
	m := matcher{places: places}
	s.order = tabulate(s.base.documents(places, true), s.upstream.documents(places, false), s.local.documents(places, false),
		m.inheritedRules(), m.addedRules())
	s.Resources = s.order.rows
	s.matchedBases = make(map[*resource]*document.Document, len(s.order.base))
	for _, r := range s.order.base {
		s.matchedBases[r] = r.Base
	}
	return s
}

// matchChanged is match, less the files that nobody has changed. Those matter only to a name that both sides may have claimed.
func matchChanged(base, upstream, local krm.Files, options options) *set {
	s := matchOnly(func(name string) bool {
		return !sameFile(base, upstream, name) || !sameFile(base, local, name)
	}, base, upstream, local, options)
	claimsName := func(of side) bool {
		return slices.ContainsFunc(s.Resources, func(r *resource) bool {
			return *of(r) != nil && (r.Base == nil || r.Base.CurrentID() != (*of(r)).CurrentID())
		})
	}
	if claimsName(upstreamOf) && claimsName(localOf) {
		return match(base, upstream, local, options)
	}
	return s
}

// parseAll reads a file as YAML if every version of it can be, and one holds a document.
func parseAll(name string, versions []*version) bool {
	parsed, documents := map[*version]*document.File{}, 0
	for _, v := range versions {
		if text, found := v.files[name]; found {
			file, ok := document.Parse(name, text)
			if !ok {
				return false
			}
			parsed[v], documents = file, documents+len(file.Documents)
		}
	}
	if documents == 0 || mayHaveShifted(parsed[versions[0]], parsed[versions[1]], parsed[versions[2]]) {
		return false
	}
	for v, file := range parsed {
		v.yaml[name] = file
	}
	return true
}

// namelessKind is what is known of a document that has no name, apart from its position.
func namelessKind(doc *document.Document) string {
	return doc.Kind() + " " + yamlnode.Text(doc.Root(), "metadata", "generateName") + " "
}

// mayHaveShifted reports whether both sides changed documents that only their position tells
// apart, and one of them added or removed some. An edit could then land in the wrong document.
func mayHaveShifted(base, upstream, local *document.File) bool {
	if base == nil || upstream == nil || local == nil {
		return false
	}
	nameless := func(file *document.File) map[string][]*yaml.Node {
		roots := map[string][]*yaml.Node{}
		for _, doc := range file.Documents {
			if !doc.IsResource() {
				roots[namelessKind(doc)] = append(roots[namelessKind(doc)], doc.Root())
			}
		}
		return roots
	}
	theirs, ours := nameless(upstream), nameless(local)
	for kind, was := range nameless(base) {
		changed := func(is []*yaml.Node) bool { return !slices.EqualFunc(was, is, yamlnode.StrictEqual) }
		counts := []int{len(was), len(theirs[kind]), len(ours[kind])}
		if changed(theirs[kind]) && changed(ours[kind]) && slices.Max(counts) > max(slices.Min(counts), 1) {
			return true
		}
	}
	return false
}

// place is where a document is in its package.
type place struct {
	// scope is the directory of the package or subpackage that holds it.
	scope string
	// position identifies a document that has no name of its own, and is "" for any other.
	position string
	// twin is true if its scope has another resource of the same name, as kustomize patches do.
	twin bool
	// inBase is true for a document of the base.
	inBase bool
}

// documents returns the version's documents in order, and adds their places.
func (v version) documents(places map[*document.Document]place, isBase bool) []*document.Document {
	var documents []*document.Document
	counts := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(v.yaml)) {
		for _, doc := range v.yaml[name].Documents {
			p := place{scope: kpt.Scope(v.files, name), inBase: isBase}
			if !doc.IsResource() || doc.IsKptfile() {
				key := name + " " + namelessKind(doc)
				p.position = key + strconv.Itoa(counts[key])
				counts[key]++
			}
			counts[p.scope+" "+doc.CurrentID()]++
			places[doc], documents = p, append(documents, doc)
		}
	}
	for _, doc := range documents {
		p := places[doc]
		p.twin = counts[p.scope+" "+doc.CurrentID()] > 1
		places[doc] = p
	}
	return documents
}
