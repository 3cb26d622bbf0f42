package mutate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// checkClashes refuses a product that is, or that the pipeline has made, a twin of another resource.
func checkClashes(products []*product, foreign []*resource) error {
	if len(products) == 0 {
		return nil
	}
	taken := identities{}
	for _, r := range foreign {
		taken.add(r, r.path)
	}
	rendered := maps.Clone(taken)
	for _, p := range products {
		if err := taken.claim(p.resource, p.where); err != nil {
			return err
		}
		if p.inPackage == nil {
			continue
		}
		if err := rendered.claim(p.inPackage, p.where+", as the pipeline left it in "+p.inPackage.path); err != nil {
			return err
		}
	}
	return nil
}

// identities holds resources by all of their identity but the namespace.
type identities map[groupKindName][]placed

type groupKindName struct{ group, kind, name string }

type placed struct {
	*resource
	where string
}

func identityOf(r *resource) groupKindName {
	return groupKindName{kpt.Group(r.node), r.kind(), r.name()}
}

func (ids identities) add(r *resource, where string) {
	id := identityOf(r)
	ids[id] = append(slices.Clip(ids[id]), placed{r, where})
}

// claim adds r unless it has a twin. A resource with no namespace may end up in any.
func (ids identities) claim(r *resource, where string) error {
	for _, other := range ids[identityOf(r)] {
		if mine, theirs := r.namespace(), other.namespace(); mine == theirs || mine == "" || theirs == "" {
			return fmt.Errorf("%s: %s clashes with %s in %s", where, r, other.resource, other.where)
		}
	}
	ids.add(r, where)
	return nil
}
