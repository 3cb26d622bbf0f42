package fleet

import (
	"context"
	"fmt"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// findMoves notes where the variants that have no package yet were built before their spec.downstream changed.
// A set's child is named after its target, and never moves.
func (d *disk) findMoves(ctx context.Context, variants []*manifests.Variant) error {
	claimed, unbuilt := map[string]bool{}, map[string]bool{}
	for _, j := range newJobs(ctx, d, variants, d.inputs.Sources) {
		if claimed[placeKey(j.path)] = true; j.err == nil && j.variant.Set == nil && !d.repos.HasPackage(j.path) {
			unbuilt[manifests.ID(j.variant)] = true
		}
	}
	if d.formerPaths = map[string][]string{}; len(unbuilt) == 0 {
		return nil
	}
	return d.eachBuilt(claimed, func(path string, b *built) {
		if unbuilt[b.Variant] {
			d.formerPaths[b.Variant] = append(d.formerPaths[b.Variant], path)
		}
	})
}

// openMoved gives the request for a package's first build the package that its variant had before.
func (d *disk) openMoved(j *job, t *target) (err error) {
	paths := d.formerPaths[manifests.ID(j.variant)]
	if len(paths) > 1 {
		return fmt.Errorf("the variant has built %s, and the new package is to get the edits of one; remove the others", strings.Join(paths, " and "))
	}
	if len(paths) == 0 {
		return nil
	}
	if t.moved, err = d.repos.Read(paths[0]); t.moved == nil {
		return err
	}
	b, err := readBuilt(t.moved.Files[krm.KptfileName], paths[0])
	j.formerPath, t.request.Moved = paths[0], d.packageOf(folderOf(paths[0]), t.moved, b)
	_, t.request.Moved.Name, _ = strings.Cut(paths[0], "/")
	return err
}
