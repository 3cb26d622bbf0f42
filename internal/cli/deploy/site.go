package deploy

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

const useGenerate = "; set kustomizationPolicy: generate"

// CheckSite returns why an agent would refuse a site's folder, or leave a package out. The packages are by their paths in it.
func CheckSite(site fs.FS, packages map[string]Package) (warnings []string) {
	top, err := kustomizationOf(site)
	if err != nil {
		return []string{err.Error()}
	}
	type place struct{ pkg, file string }
	first := map[identity]place{}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		p := packages[dir]
		switch {
		case top == nil && len(p.notResources) > 0:
			warnings = append(warnings, fmt.Sprintf("Flux refuses %s, which is no resource%s", path.Join(dir, p.notResources[0]), useGenerate))
		case top == nil:
		case !top.reaches(func(entry string) bool { return isWithin(entry, dir) || isWithin(dir, entry) }):
			warnings = append(warnings, fmt.Sprintf("%s does not list %s", top.file, dir))
			continue
		case !top.reaches(func(entry string) bool { return entry == dir }):
			continue // Its author has picked what to take.
		case p.unlisted:
			warnings = append(warnings, fmt.Sprintf("%s lists %s, which has no kustomization%s", top.file, dir, useGenerate))
			continue
		}
		for _, o := range p.objects {
			other, found := first[o.id]
			if !found {
				first[o.id] = place{dir, path.Join(dir, o.file)}
			} else if other.pkg != dir {
				advice := "; remove it from one"
				if p.unlisted {
					advice = useGenerate
				}
				warnings = append(warnings, fmt.Sprintf("Flux refuses %s, which is in both %s and %s%s", o.name, other.file, path.Join(dir, o.file), advice))
			}
		}
	}
	return warnings
}

// CheckRemoval returns why a site's folder would not deploy without a package, which is given by its path in it.
func CheckRemoval(site fs.FS, dir string) (warnings []string) {
	// CheckSite reports a kustomization that cannot be read.
	if top, _ := kustomizationOf(site); top != nil && top.reaches(func(entry string) bool { return isWithin(entry, dir) }) {
		return []string{fmt.Sprintf("warning: would not deploy: the site's %s still lists %s; remove that entry", top.file, dir)}
	}
	return nil
}

func isWithin(name, dir string) bool { return strings.HasPrefix(name+"/", dir+"/") }

// kustomizationOf returns the kustomization at the top of a site's folder, or nil.
func kustomizationOf(site fs.FS) (*layer, error) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		// A folder that diff has not made has none.
		if text, err := fs.ReadFile(site, name); err == nil {
			var k types.Kustomization
			if err := k.Unmarshal(text); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			k.FixKustomization()
			return &layer{k, name}, nil
		}
	}
	return nil, nil
}

func (l *layer) reaches(is func(entry string) bool) bool {
	return slices.ContainsFunc(l.Resources, func(entry string) bool { return is(path.Clean(entry)) })
}
