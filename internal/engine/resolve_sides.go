package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// withLocalSides returns a merge's result with the local side of only the chosen conflicts. theirs and mine are that result
// with all won by upstream and by the site. Each takes from mine the widest part that none of the others is in.
func withLocalSides(theirs, mine krm.Files, chosen, others []merge.Conflict) (krm.Files, error) {
	if len(others) == 0 {
		return mine, nil
	}
	files := theirs.Clone()
	for _, c := range chosen {
		take := takeResource
		if !c.Document.IsResource() {
			take = takeFile
		}
		// Alone it must change something, or its local side is somewhere else.
		alone := theirs.Clone()
		if err := cmp.Or(take(alone, mine, c, others), take(files, mine, c, others)); err != nil {
			return nil, err
		}
		if same(alone, theirs) {
			return nil, errInseparable
		}
	}
	return files, nil
}

// takeFile takes a file, a part of a text, or a subpackage's folder.
func takeFile(files, mine krm.Files, c merge.Conflict, others []merge.Conflict) error {
	within := func(name string) bool { return strings.HasPrefix(name+"/", strings.TrimSuffix(c.File, "/")+"/") }
	switch {
	case !slices.ContainsFunc(others, func(o merge.Conflict) bool { return within(o.File) }):
		maps.DeleteFunc(files, func(name, _ string) bool { return within(name) })
		for name, text := range mine {
			if within(name) {
				files[name] = text
			}
		}
	case c.Document == nil && c.Upstream != nil && c.Local != nil && c.Upstream.Value != "" && strings.Count(files[c.File], c.Upstream.Value) == 1:
		files[c.File] = strings.Replace(files[c.File], c.Upstream.Value, c.Local.Value, 1)
	default:
		return errInseparable
	}
	return nil
}

func takeResource(files, mine krm.Files, c merge.Conflict, others []merge.Conflict) (err error) {
	id := c.Document.OriginID()
	file, ok := document.Parse(c.File, files[c.File])
	myFile, myOK := document.Parse(c.File, mine[c.File])
	if !ok || !myOK {
		return takeFile(files, mine, c, others)
	}
	isIt := func(doc *document.Document) bool { return doc.OriginID() == id }
	at, myAt := slices.IndexFunc(file.Documents, isIt), slices.IndexFunc(myFile.Documents, isIt)
	beside := slices.DeleteFunc(slices.Clone(others), func(o merge.Conflict) bool { return o.File != c.File || !o.Document.IsResource() || !isIt(o.Document) })
	switch {
	case at >= 0 && myAt >= 0 && len(beside) == 0:
		file.Documents[at] = myFile.Documents[myAt]
	case at >= 0 && myAt >= 0:
		if !takeValue(file.Documents[at].Root(), myFile.Documents[myAt].Root(), c, beside) {
			return errInseparable
		}
	case len(beside) > 0:
		return errInseparable
	case myAt >= 0:
		file.Documents = slices.Insert(file.Documents, min(myAt, len(file.Documents)), myFile.Documents[myAt])
	case at >= 0:
		file.Documents = slices.Delete(file.Documents, at, at+1)
	}
	if len(file.Documents) == 0 {
		delete(files, c.File)
		return nil
	}
	files[c.File], err = file.String()
	return err
}

// takeValue changes root, and reports whether it could.
func takeValue(root, mine *yaml.Node, c merge.Conflict, beside []merge.Conflict) bool {
	for depth := 1; depth <= len(c.Path); depth++ {
		path := c.Path[:depth]
		if slices.ContainsFunc(beside, func(o merge.Conflict) bool { return len(o.Path) >= depth && slices.Equal(o.Path[:depth], path) }) {
			continue
		}
		parent, _ := path[:depth-1].Lookup(root)
		old, found := path.Lookup(root)
		value, known := path.Lookup(mine)
		switch {
		case !found || !known || old == nil && value == nil:
			return false
		case yamlnode.IsMap(parent):
			yamlnode.Put(parent, value, path.Last())
		case old == nil:
			myList, _ := path[:depth-1].Lookup(mine)
			parent.Content = slices.Insert(parent.Content, min(max(0, slices.Index(myList.Content, value)), len(parent.Content)), value)
		case value == nil:
			parent.Content = slices.DeleteFunc(parent.Content, func(item *yaml.Node) bool { return item == old })
		default:
			parent.Content[slices.Index(parent.Content, old)] = value
		}
		return true
	}
	return false
}
