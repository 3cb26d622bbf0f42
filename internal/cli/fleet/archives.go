package fleet

import (
	"cmp"
	"slices"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// A folder has no earlier revisions. Archives beside the bases stand in for them, and stay for as long as a Kptfile names them.

// recall fills in the request for a package that is in its folder.
func (d *disk) recall(j *job, t *target) error {
	t.request.Current = d.packageOf(j.folder(), t.current, t.built)
	t.request.Current.Draft = true
	if t.built == nil || t.built.Previous == "" {
		return nil
	}
	if needed, err := engine.NeedsPrevious(t.current.Files); !needed {
		return err
	}
	// Without the archive, which may not have been committed, the package is derived from itself alone.
	if t.previous, _ = d.repos.ReadBase(j.folder(), t.built.Previous); t.previous == nil {
		return nil
	}
	before, err := readBuilt(t.previous.Files[krm.KptfileName], j.path)
	t.request.Published = d.packageOf(j.folder(), t.previous, before)
	return err
}

func (d *disk) packageOf(repo string, stored *folder.Package, b *built) *engine.Package {
	pkg := &engine.Package{Files: stored.Files}
	if b != nil && b.Format2.Source != "" {
		if source, err := d.repos.ReadBase(repo, b.Format2.Source); err == nil {
			pkg.Sources = source.Files
		}
	}
	return pkg
}

// archive names in a changed package's record the archives that it needs, and returns the new ones by digest.
func archive(j *job, t *target, wanted *derived) map[string]*folder.Package {
	archives, r, known := map[string]*folder.Package{}, wanted.Record, cmp.Or(t.built, &built{})
	if wanted.Action == engine.Stay || t.current == nil {
		return archives
	}
	keep := func() string {
		digest := t.current.Digest()
		archives[digest] = t.current
		return digest
	}
	if wanted.Action == engine.Update || wanted.Unsettled && wanted.OverPublished {
		r.Saved = slices.Clone(known.Saved)
	}
	if wanted.Unsettled && wanted.OverPublished {
		r.Previous = known.Previous
	} else if wanted.Unsettled {
		r.Previous, r.Saved = keep(), append(r.Saved, known.Format2.Source, lockedDigest(t.current))
	}
	if wanted.Overwrites {
		saved := keep()
		r.Saved = append(r.Saved, saved)
		wanted.notes = append(wanted.notes, "the package as it was is in "+folder.BasePath(j.folder(), saved))
	}
	r.Saved = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(r.Saved))), func(digest string) bool { return digest == "" || digest == r.Previous })
	return archives
}

func lockedDigest(pkg *folder.Package) string {
	if parsed, err := kptfile.Of(pkg.Files); err == nil && parsed.Lock != nil && folder.IsDigest(parsed.Lock.Commit) {
		return parsed.Lock.Commit
	}
	return ""
}
