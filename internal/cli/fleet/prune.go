package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/deploy"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
)

var errPruneWithMistakes = errors.New("nothing was pruned, because the mistakes in the input leave open which packages are wanted")

// wanted is what the input still lays claim to.
type wanted struct {
	// paths are the variants' packages, and the files that they derive from.
	paths map[string]bool
	// variants and sets are those that were not brought up to date, and so keep whatever they had.
	variants, sets map[string]bool
}

// removal is a package that nothing wants.
type removal struct {
	Result
	// These are from its record.
	set, upstreamDirectory string
	holders                []string
}

func wantedBy(jobs []*job, sets []*manifests.Set) wanted {
	w := wanted{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, set := range sets {
		w.sets[manifests.ID(set)] = set.Spec.Suspend
	}
	for _, j := range jobs {
		w.paths[placeKey(j.path)], w.paths[placeKey(j.follows)] = true, true
		if j.keepsWhatItHad() {
			w.variants[manifests.ID(j.variant)] = true
		}
		// The package that it was to take the place of could be any of its set's.
		if (j.action == Failed || j.lacksPackage) && j.variant.Set != nil {
			w.sets[manifests.ID(j.variant.Set)] = true
		}
	}
	return w
}

func hasMistakes(jobs []*job, ofSets manifests.Mistakes) bool {
	return len(ofSets) > 0 || slices.ContainsFunc(jobs, func(j *job) bool { return len(j.variant.Mistakes) > 0 })
}

func (d *disk) prune(ctx context.Context, r *runner, jobs []*job, mistakes manifests.Mistakes) error {
	if hasMistakes(jobs, mistakes) {
		return errPruneWithMistakes
	}
	want := wantedBy(jobs, d.inputs.Sets)
	for _, j := range jobs {
		// Such a variant has not shown whether it follows its upstream's files.
		if j.keepsWhatItHad() {
			if path, err := d.locate(ctx, j.upstreamRef()); err == nil {
				want.paths[placeKey(path)] = true
			}
		}
	}
	var unwanted []removal
	unread := unreadAmong(jobs, r.Recursive)
	err := d.eachBuilt(want.paths, func(path string, b *built) {
		unread[path] = true
		if !b.Orphan && !want.variants[b.Variant] && !want.sets[b.Set] {
			unwanted = append(unwanted, removal{Result{Target: path, Variant: b.Variant, Action: Removed}, b.Set, b.upstreamDirectory, b.DeclaredIn})
		}
	})
	if err != nil {
		return err
	}
	// Before the guard, so that it counts only what would go, and after it, for what is inside the packages that it holds.
	unwanted = r.spareInner(r.chosenAmong(unwanted, jobs, d.inputs.Sets), unread)
	unwanted, held := guard{r, d.inputs, manifests.Folders(d.names)}.sift(ctx, unwanted)
	unwanted = r.spareInner(unwanted, unread)
	r.total += len(unwanted)
	for _, doomed := range unwanted {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.Report(d.remove(doomed.Result, r.Diff), r.total)
	}
	return held
}

// eachBuilt visits the packages that a build made, except some by placeKey. A Kptfile that cannot be read does not show that.
func (d *disk) eachBuilt(except map[string]bool, visit func(path string, b *built)) error {
	for _, name := range d.names {
		err := d.repos.Kptfiles(name, func(path, kptfile string) {
			if except[placeKey(path)] {
				return
			}
			if b, _ := readBuilt(kptfile, path); b != nil {
				visit(path, b)
			}
		})
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// chosenAmong returns the removals whose variant is in the choice, and says how many others there are.
func (r *runner) chosenAmong(unwanted []removal, jobs []*job, sets []*manifests.Set) []removal {
	chosen, all := map[string]bool{}, len(unwanted)
	for _, j := range jobs {
		chosen[manifests.ID(j.variant)] = !j.leftOut
	}
	unwanted = slices.DeleteFunc(unwanted, func(u removal) bool { return !chosen[u.Variant] && !r.Choice.coversGone(u, sets) })
	if spared := all - len(unwanted); spared > 0 {
		r.notify(fmt.Sprintf("packages that nothing wants stay, because they are outside the choice: %d; a run of their set with no --wave, -l or --variant removes them", spared))
	}
	return unwanted
}

func (d *disk) remove(result Result, withDiff bool) Result {
	current, err := d.repos.Read(result.Target)
	if err == nil && current != nil && d.access == folder.ReadWrite {
		err = d.repos.Remove(result.Target, current)
		d.pruned = append(d.pruned, folderOf(result.Target))
	}
	if err != nil {
		return result.failed(err)
	}
	site, name, _ := strings.Cut(result.Target, "/")
	result.Warnings = deploy.CheckRemoval(os.DirFS(filepath.Join(d.dir, site)), name)
	if withDiff {
		result.Diff = compare(current, nil)
	}
	return result
}
