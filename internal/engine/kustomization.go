package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
)

// The engine compares and merges packages without the entries that pkgvar keeps in a kustomization, so those are never edits and never conflict.
// They follow from the rendered package, and are put in last.

// withEntries returns the files to write to a store that renders them.
func (d *derivation) withEntries(source krm.Files) (krm.Files, error) {
	listed, _, err := kustomization.Listed(source, source)
	if err != nil || d.Renderer == nil || kustomization.ScopeOf(source) == kustomization.Nothing || !hasMutators(source) {
		return listed, err
	}
	// The first render shows what the functions generate, and the second that they leave its entries alone.
	for range 2 {
		rendered, err := d.renderOnce(listed)
		if err != nil {
			return nil, err
		}
		if _, stale, err := listedAfterRender(source, rendered); err != nil || len(stale) == 0 {
			return listed, err
		}
		if listed, _, err = kustomization.Listed(source, rendered); err != nil {
			return nil, err
		}
	}
	return nil, PipelineError(fmt.Errorf("%s: a function changes the list of resources; exclude the kind Kustomization from it", kustomization.Path(source, ".")))
}

// listedAfterRender is kustomization.Listed for the render of source. It refuses to let a function make a package deploy nothing.
func listedAfterRender(source, rendered krm.Files) (_ krm.Files, changes []string, _ error) {
	if scope := kustomization.ScopeOf(source); scope >= kustomization.AllFiles && kustomization.ScopeOf(rendered) != scope {
		return nil, nil, PipelineError(errors.New(kustomization.Path(source, ".") + ": a function removes it or its annotations; exclude the kind Kustomization from that function"))
	}
	return kustomization.Listed(rendered, rendered)
}

// staleEntries says how the package's kustomization has fallen behind its files.
func (s *stored) staleEntries() []string {
	_, changes, err := kustomization.Listed(s.Files, s.Files)
	if err != nil {
		return []string{err.Error()} // The write fails for the same reason.
	}
	return changes
}

// noteStaleEntries turns an attempt that changes nothing into a change, if a write would mend the package's kustomization.
func (d *derivation) noteStaleEntries(pkg *stored, a *attempt) error {
	if !a.unchanged {
		return nil
	}
	stale := pkg.staleEntries()
	if len(stale) == 0 {
		return nil
	}
	// Skip a write that would list the same entries: some files appear only when Porch runs the pipeline again.
	if !d.InFolder {
		files, err := d.withGenerated(a.version)
		if err == nil {
			files, err = d.withEntries(files)
		}
		if err != nil || kustomization.SameEntries(files, pkg.Files) {
			return err
		}
	}
	a.unchanged, a.notes = false, slices.Concat(a.notes, stale)
	return nil
}

// toStore returns rendered content as a folder stores it, and as it is then read.
func (s *Step) toStore(content krm.Files) (files, asRead krm.Files, err error) {
	if kustomization.ScopeOf(s.attempt.source) == kustomization.Nothing {
		return content, content, nil
	}
	if files, _, err = listedAfterRender(s.attempt.source, content); err != nil {
		return nil, nil, err
	}
	return files, kustomization.Unlisted(files), nil
}
