package merge

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// outcome is a merged package.
type outcome struct {
	Files     krm.Files
	Conflicts []Conflict
	// Kept describes each local deletion that was kept against an upstream edit, and each local comment that could not be kept.
	Kept []string
	// Renamed describes each edited item that upstream has renamed.
	Renamed []string
}

func (o *outcome) keepDeleted(file, what string) {
	o.Kept = append(o.Kept, file+": "+what+" stays deleted: it was changed upstream but deleted locally")
}

func (s *set) merge() (outcome, error) {
	out := outcome{Files: s.leftOut(s.local.files)}
	isDecided := s.decideSubpackages(&out)
	for _, t := range s.Texts {
		var text *string
		if !isDecided(t.Path) {
			text = s.mergeText(t, &out)
		} else if s.options.LocalWins || t.Base == nil {
			text = t.Local
		}
		if text != nil {
			out.Files[t.Path] = *text
		}
	}
	merged := mergedDocuments{}
	for _, r := range s.Resources {
		var doc *document.Document
		// What both sides still have was moved out of a deleted subpackage, not deleted with it.
		if some := cmp.Or(r.Local, r.Upstream); some != nil && (r.Local != nil && r.Upstream != nil || !isDecided(some.Path)) {
			doc = s.mergeResource(r, &out)
		} else if s.options.LocalWins || r.Base == nil {
			doc = r.Local
		}
		if doc != nil {
			merged[r] = doc
		}
	}
	s.dropDuplicates(merged, &out)
	if err := s.separateJSONResources(merged, &out); err != nil {
		return outcome{}, err
	}
	if err := s.writeDocuments(merged, out.Files); err != nil {
		return outcome{}, err
	}
	s.reportLostComments(merged, &out)
	s.separateFilesFromDirectories(&out)
	slices.SortStableFunc(out.Conflicts, func(a, b Conflict) int { return cmp.Compare(a.File, b.File) })
	slices.Sort(out.Kept)
	return out, nil
}

// leftOut returns the files of a version that were not chosen.
func (s *set) leftOut(files krm.Files) krm.Files {
	rest := files.Clone()
	maps.DeleteFunc(rest, func(name, _ string) bool { return s.chosen(name) })
	return rest
}

// mergeResource returns the merged document, or nil if there is none.
func (s *set) mergeResource(r *resource, out *outcome) *document.Document {
	present := cmp.Or(r.Local, r.Upstream)
	switch {
	case r.Upstream != nil && r.Local != nil:
		return s.mergeDocument(r, out)
	case r.Base == nil:
		return present
	case r.Upstream == nil && !worked(r), r.Local == nil && !upstreamChanged(r):
		return nil
	case s.options.DeletionsConflict, r.Upstream == nil:
		out.addConflicts(r, present, Conflict{Upstream: r.Upstream.Root(), Local: r.Local.Root()})
		if s.options.LocalWins {
			return r.Local
		}
		return r.Upstream
	}
	out.keepDeleted(present.Path, present.String())
	return nil
}

func (s *set) mergeDocument(r *resource, out *outcome) *document.Document {
	if r.Local.Node.HeadComment == "" && r.Base != nil && r.Base.Node.HeadComment != "" {
		r.Base.JoinHeader()
		r.Upstream.JoinHeader()
	}
	base := cmp.Or(r.Base, &document.Document{Path: r.Upstream.Path})
	m := valueMerger{options: s.options, local: r.Local}
	node := *withComments(r.Local.Node, nodes{base.Node, r.Upstream.Node, r.Local.Node})
	if r.Base != nil && (r.Upstream.MayHaveAliases() || r.Local.MayHaveAliases()) {
		m.followAnchors(nodes{r.Base.Root(), r.Upstream.Root(), r.Local.Root()})
		m.followAnchors(nodes{r.Base.Root(), r.Local.Root(), r.Upstream.Root()})
	}
	root := m.merge(nil, nodes{r.Base.Root(), r.Upstream.Root(), r.Local.Root()})
	node.Content = []*yaml.Node{cmp.Or(root, r.Local.Root())}

	merged := *r.Local
	merged.Node = &node
	merged.Path = choose(base.Path, r.Upstream.Path, r.Local.Path)
	merged.Lead = mergeFiller(base.Lead, r.Upstream.Lead, r.Local.Lead)
	out.addConflicts(r, &merged, m.conflicts...)
	for _, renamed := range m.renamed {
		out.Renamed = append(out.Renamed, merged.Path+": "+merged.String()+": "+renamed)
	}
	s.reportFlaws(r, &merged, out)
	return &merged
}

// mergeFiller merges the separators and comments between documents.
func mergeFiller(base, upstream, local string) string {
	return lines.Merge(base, upstream, local, func(c lines.Clash) string { return c.Local })
}

// writeDocuments puts the merged documents into their files.
func (s *set) writeDocuments(merged mergedDocuments, files krm.Files) error {
	// A side has a say in a file's order only for the documents that it has in that file.
	byFile := func(order []*resource, side func(*resource) *document.Document) map[string][]*resource {
		groups := map[string][]*resource{}
		for _, r := range order {
			if doc := merged[r]; doc != nil && doc.Path == side(r).Path {
				groups[doc.Path] = append(groups[doc.Path], r)
			}
		}
		return groups
	}
	upstream := byFile(s.order.upstream, func(r *resource) *document.Document { return r.Upstream })
	local := byFile(s.order.local, func(r *resource) *document.Document { return r.Local })
	names := maps.Clone(s.local.yaml)
	maps.Copy(names, s.upstream.yaml)
	for name := range names {
		file, needed := s.emptyFile(name)
		for _, r := range interleave(local[name], local[name], upstream[name]) {
			file.Documents, needed = append(file.Documents, merged[r]), true
		}
		if !needed {
			continue
		}
		text, err := file.String()
		if err != nil {
			return err
		}
		files[name] = text
	}
	return nil
}

// emptyFile returns a YAML file with no documents yet, and whether it is needed without any.
func (s *set) emptyFile(name string) (file *document.File, needed bool) {
	upstream, local := s.upstream.yaml[name], s.local.yaml[name]
	if local == nil {
		return &document.File{Tail: upstream.Tail, Layout: upstream.Layout}, false
	}
	base := cmp.Or(s.base.yaml[name], &document.File{})
	file = &document.File{Tail: local.Tail, Layout: local.Layout}
	if upstream != nil {
		file.Tail = mergeFiller(base.Tail, upstream.Tail, local.Tail)
	}
	return file, len(local.Documents) == 0 || addsComments(document.CommentLines(base.Tail), document.CommentLines(local.Tail))
}
