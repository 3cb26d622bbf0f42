package fleet

import (
	"context"
	"sync"

	"github.com/pkgvar/pkgvar/internal/cli/memory"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// budget is shared by all runs, as the heap is.
var budget = sync.OnceValue(func() *memory.Budget { return memory.NewBudget(memory.Usable()) })

// takeMemory reserves the memory to derive a job's package. It loads the upstream first,
// since that may be the output of another job, which needs memory to finish.
func takeMemory(ctx context.Context, j *job, t *target) (release func(), err error) {
	from, _ := j.upstream.load() // The derivation reports its error.
	var versions []krm.Files
	for _, pkg := range []*folder.Package{from.Package, t.current, t.previous, t.moved} {
		if pkg != nil {
			versions = append(versions, pkg.Files)
		}
	}
	return budget().Take(ctx, versions...)
}
