package engine

import (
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
		if err := take(files, mine, c, others); err != nil {
			return nil, err
		}
	}
	if same(files, theirs) {
		return nil, errInseparable
	}
	return files, nil
}

func takeFile(files, mine krm.Files, c merge.Conflict, others []merge.Conflict) error {
	text, found := mine[c.File]
	switch shared := slices.ContainsFunc(others, func(o merge.Conflict) bool { return o.File == c.File }); {
	case !shared && found:
		files[c.File] = text
	case !shared:
		delete(files, c.File)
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
			return takeItem(parent, c)
		case yamlnode.IsMap(parent):
			yamlnode.Put(parent, value, path.Last())
		case old == nil:
			myList, _ := path[:depth-1].Lookup(mine)
			parent.Content = slices.Insert(parent.Content, min(max(0, slices.Index(myList.Content, value)), len(parent.Content)), value)
		default:
			replaceItem(parent, old, value)
		}
		return true
	}
	list, _ := c.Path.Lookup(root)
	return takeItem(list, c)
}

// takeItem is for an item that no path leads to, and that is found by its value.
func takeItem(list *yaml.Node, c merge.Conflict) bool {
	found := slices.DeleteFunc(slices.Clone(yamlnode.Items(list)), func(item *yaml.Node) bool { return c.Upstream == nil || !yamlnode.StrictEqual(item, c.Upstream) })
	if len(found) != 1 || c.Local != nil && c.Local.Kind != c.Upstream.Kind {
		return false
	}
	replaceItem(list, found[0], c.Local)
	return true
}

func replaceItem(list, old, value *yaml.Node) {
	if at := slices.Index(list.Content, old); value == nil {
		list.Content = slices.Delete(list.Content, at, at+1)
	} else {
		list.Content[at] = value
	}
}
