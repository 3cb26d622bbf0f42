package merge

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// origin is where a value was written. What an alias stands for has the origin of its anchor.
type origin struct {
	line, column int
	kind         yaml.Kind
}

// followAnchors gives each alias that v.Upstream has added the value that v.Local has given its anchor. Either side may be passed as either.
func (m *valueMerger) followAnchors(v nodes) {
	// An anchor comes before its aliases. A nil value is one that needs no following.
	anchored := map[origin]*yaml.Node{}
	var visit func(path Path, v nodes)
	visit = func(path Path, v nodes) {
		n := v.Upstream
		at := origin{n.Line, n.Column, n.Kind}
		changed, isAlias := anchored[at]
		switch {
		case isAlias && changed != nil && v.Base == nil:
			*n = *yamlnode.Bare(changed)
			return
		case isAlias, n.Line == 0:
		case v.Local != nil && yamlnode.StrictEqual(v.Base, n) && !yamlnode.StrictEqual(v.Base, v.Local):
			anchored[at] = v.Local
		default:
			anchored[at] = nil
		}
		for _, r := range fieldTable(v).upstream {
			visit(path.with(r.Upstream.key.Value), nodes{r.Base.value, r.Upstream.value, r.Local.value})
		}
		if yamlnode.IsList(n) {
			t, label := m.alignedItems(path, v)
			for _, r := range t.upstream {
				visit(path.with(label(cmp.Or(r.Base, r.Upstream))), *r)
			}
		}
	}
	visit(nil, v)
}
