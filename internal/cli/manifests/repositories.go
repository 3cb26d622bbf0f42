package manifests

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
)

// Repositories returns every Repository object, by name.
func (in *Inputs) Repositories() []*porch.Repository {
	return slices.SortedFunc(maps.Values(in.repositories), func(a, b *porch.Repository) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
}
