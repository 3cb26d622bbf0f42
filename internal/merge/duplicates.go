package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// mergedDocuments holds the result of each resource that has one.
type mergedDocuments = map[*resource]*document.Document

// dropDuplicates finds the resources that only the merge gives one identity, as when one side renames
// a resource to a name that the other adds. That is a conflict, and the loser's resource is left out.
func (s *set) dropDuplicates(merged mergedDocuments, out *outcome) {
	kptfiles := s.leftOut(s.local.files)
	for _, doc := range merged {
		if doc.IsKptfile() {
			kptfiles[doc.Path] = ""
		}
	}
	var identities []string
	groups := map[string][]*resource{}
	for _, r := range s.Resources {
		doc := merged[r]
		if !doc.IsResource() || doc.IsKptfile() {
			continue
		}
		id := kpt.Scope(kptfiles, doc.Path) + " " + doc.CurrentID()
		if groups[id] = append(groups[id], r); len(groups[id]) == 2 {
			identities = append(identities, id)
		}
	}
	for _, id := range identities {
		theirs, ours := splitBySide(groups[id], merged[groups[id][0]])
		if len(ours) == 0 {
			continue
		}
		winners, losers := theirs, ours
		if s.options.LocalWins {
			winners, losers = ours, theirs
		}
		for _, r := range ours {
			versions := &resource{Upstream: merged[theirs[0]], Local: merged[r]}
			places := excerpt{
				Upstream: yamledit.String("a resource of this name in " + versions.Upstream.Path),
				Local:    yamledit.String("another in " + versions.Local.Path),
			}
			twins := Conflict{Upstream: versions.Upstream.Root(), Local: versions.Local.Root(), excerpts: []excerpt{places}}
			out.addConflicts(versions, merged[winners[0]], twins)
		}
		for _, r := range losers {
			delete(merged, r)
		}
	}
}

// splitBySide divides resources of one identity into the one that upstream calls so and the rest. Those
// that share their name on a side already, as a kustomize patch and its target do, stay together.
func splitBySide(group []*resource, named *document.Document) (theirs, ours []*resource) {
	first := slices.IndexFunc(group, func(r *resource) bool { return r.Upstream != nil && r.Upstream.CurrentID() == named.CurrentID() })
	if first < 0 {
		first = max(0, slices.IndexFunc(group, func(r *resource) bool { return r.Upstream.Name() == named.Name() }))
	}
	twins := func(a, b *document.Document) bool { return a != nil && b != nil && a.CurrentID() == b.CurrentID() }
	theirs, ours = []*resource{group[first]}, slices.Delete(slices.Clone(group), first, first+1)
	for i := 0; i < len(theirs); i++ {
		ours = slices.DeleteFunc(ours, func(r *resource) bool {
			joins := twins(r.Upstream, theirs[i].Upstream) || twins(r.Local, theirs[i].Local)
			if joins {
				theirs = append(theirs, r)
			}
			return joins
		})
	}
	return theirs, ours
}

// separateJSONResources moves a local resource to a file of its own where upstream has put another
// resource into its JSON file, which can hold only one.
func (s *set) separateJSONResources(merged mergedDocuments, out *outcome) error {
	taken := map[string]bool{}
	for _, r := range s.Resources {
		if doc := merged[r]; doc != nil && r.Upstream != nil && doc.Path == r.Upstream.Path && kpt.IsJSON(doc.Path) {
			taken[doc.Path] = true
		}
	}
	for _, r := range s.Resources {
		doc := merged[r]
		if doc == nil || !taken[doc.Path] || r.Upstream != nil && doc.Path == r.Upstream.Path {
			continue
		}
		moved := *doc
		for s.local.has(moved.Path) || s.upstream.has(moved.Path) || (version{files: out.Files}).has(moved.Path) {
			moved.Path = strings.TrimSuffix(moved.Path, path.Ext(doc.Path)) + ".local" + path.Ext(doc.Path)
		}
		file := document.File{Documents: []*document.Document{&moved}, Layout: cmp.Or(s.local.yaml[doc.Path], &document.File{}).Layout}
		text, err := file.String()
		if err != nil {
			return err
		}
		merged[r], out.Files[moved.Path] = &moved, text
		out.Kept = append(out.Kept, doc.Path+": "+doc.String()+" is kept in "+moved.Path+": upstream has another resource in this file")
		for i, c := range out.Conflicts {
			if c.Document == doc {
				out.Conflicts[i].File, out.Conflicts[i].Document = moved.Path, &moved
			}
		}
	}
	return nil
}

// has reports whether a name is that of a file or a directory.
func (v version) has(name string) bool {
	_, isFile := v.files[name]
	return isFile || v.hasDirectory(name+"/")
}
