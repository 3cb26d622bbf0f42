package textdiff

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Group is one change and the packages that get it.
type Group struct {
	// Change is shown as it is in the first target. In the others only the unchanged lines differ.
	Change
	Count   int      `json:"count"`
	Targets []string `json:"targets"`
}

// Grouper collects the changes of many packages and keeps one copy of each. The zero value is ready.
type Grouper struct {
	groups map[groupKey]*Group
}

type groupKey struct {
	path, mode string
	action     Action
	essence    [sha256.Size]byte
}

// Add records the changes to one package. The order of the calls does not affect Groups.
func (g *Grouper) Add(target string, changes []Change) {
	if g.groups == nil {
		g.groups = map[groupKey]*Group{}
	}
	for _, change := range changes {
		key := groupKey{change.Path, change.Mode, change.Action, change.essence}
		group := g.groups[key]
		if group == nil {
			group = &Group{Change: change}
			g.groups[key] = group
		}
		group.Targets = append(group.Targets, target)
		if group.Count++; target < group.Targets[0] {
			group.Change = change
			group.Targets[0], group.Targets[group.Count-1] = target, group.Targets[0]
		}
	}
}

// Groups returns the changes, the most widely shared first.
func (g *Grouper) Groups() []Group {
	groups := make([]Group, 0, len(g.groups))
	for _, group := range g.groups {
		slices.Sort(group.Targets)
		groups = append(groups, *group)
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Targets[0], b.Targets[0]), cmp.Compare(a.Path, b.Path))
	})
	return groups
}

// placeOf names where an edit is: by the lines that enclose it, and the kind of the documents up to
// its own. So the same line changed in two different containers or resources is not one change.
func placeOf(text string, edit udiff.Edit) string {
	// A long file with many edits must not take quadratic time.
	const lookBack = 32 << 10
	above := text[max(0, edit.Start-lookBack):edit.Start]
	depth := indentOf(cmp.Or(text[edit.Start:edit.End], edit.New))
	var place strings.Builder
	for above != "" {
		start := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		line := above[start:]
		above = above[:start]
		content := strings.TrimSpace(line)
		if content == "" || content[0] == '#' {
			continue
		}
		if indent := indentOf(line); indent < depth || strings.HasPrefix(line, "kind:") {
			depth = min(depth, indent)
			place.WriteString(line)
		}
	}
	return place.String()
}

// indentOf counts in half columns, because a list item may start in the column of its key.
func indentOf(line string) int {
	content := strings.TrimLeft(line, " \t")
	indent := 2 * (len(line) - len(content))
	if strings.HasPrefix(content, "- ") {
		indent++
	}
	return indent
}
