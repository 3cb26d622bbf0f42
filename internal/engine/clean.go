package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// clean returns the clean package of a clone, before its render. With no applied, it has the variant's
// present changes, and what earlier injected from sources that have gone since.
func (d *derivation) clean(files krm.Files, applied *mutate.Applied, earlier mutate.Applied) (*attempt, error) {
	return d.cleanBy(versionOf, files, applied, earlier)
}

func (d *derivation) cleanBy(apply func(krm.Files, mutate.Applied) (version, error), files krm.Files, applied *mutate.Applied, earlier mutate.Applied) (*attempt, error) {
	if applied != nil {
		v, err := apply(files, *applied)
		return &attempt{version: v, clean: v}, err
	}
	result, err := d.applyUnpatched(files)
	if err != nil {
		return nil, err
	}
	v := version{source: result.WithBookkeeping}
	if v.applied, err = d.withObjectsOf(result.Applied, earlier); err != nil {
		return nil, err
	}
	v.applied.Objects = slices.DeleteFunc(v.applied.Objects, func(o mutate.Object) bool { return !o.Gone && !slices.Contains(result.Applied.Objects, o) })
	if !v.applied.Overlay.IsZero() || slices.ContainsFunc(v.applied.Objects, func(o mutate.Object) bool { return o.Gone }) {
		if v, err = apply(files, v.applied); err != nil {
			return nil, err
		}
	}
	if !v.applied.Overlay.IsZero() {
		result.Changes = append(result.Changes, "applied the patches and images")
	}
	if v.applied, err = d.withGeneratedPoints(v); err != nil {
		return nil, err
	}
	return &attempt{version: v, clean: v, changes: result.Changes}, nil
}

// kptfilesOf returns the Kptfiles of a package and its subpackages that can be read, by their folders.
func kptfilesOf(files krm.Files) map[string]*kptfile.Kptfile {
	parsed := map[string]*kptfile.Kptfile{}
	for name, text := range files {
		if path.Base(name) == krm.KptfileName && strings.Contains(text, "pipeline") {
			if k, err := kptfile.Parse(text); err == nil {
				parsed[path.Dir(name)] = k
			}
		}
	}
	return parsed
}

func hasMutators(files krm.Files) bool {
	for _, parsed := range kptfilesOf(files) {
		if len(parsed.Mutators) > 0 {
			return true
		}
	}
	return false
}
