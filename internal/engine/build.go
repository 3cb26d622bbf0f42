package engine

import (
	"maps"
	"reflect"

	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Result is a derived package, for a caller whose store does not render.
type Result struct {
	*Step
	// Files is the package to store, once it has been given Record. Record is nil if Files is stored as it is.
	Files  krm.Files
	Record *record.Record
	// Source is what was rendered.
	Source krm.Files
	// Overwrites is true if some of a person's work is no longer in the package.
	Overwrites bool
	// Unsettled is true if the next derivation needs the package as it was before this change, as its Published.
	// OverPublished is true if that is the one which this derivation was given.
	Unsettled, OverPublished bool
}

// Build plans a step and renders it.
func Build(r Request) (*Result, error) {
	step, err := Plan(r)
	if err != nil {
		return nil, err
	}
	d, a := step.derivation, step.attempt
	if step.RolledBack {
		step.Action, step.Notes = Stay, []string{"rolled back: " + RollbackMessage(r.Rollback)}
		return &Result{Step: step, Files: r.Current.Files}, nil
	}
	if step.Action == Stay || step.Action == Revert {
		return step.unchanged()
	}
	result := &Result{Step: step, Record: step.record(), Overwrites: a.overwrites, OverPublished: a.overPublished}
	result.Unsettled = len(a.open) > 0 || a.plain && r.Renderer == nil && step.Lock != nil
	if result.Source, err = d.withGenerated(a.version); err != nil {
		return nil, err
	}
	content := a.rendered
	if content == nil {
		if content, err = d.renderIfAsked(a.version); err != nil {
			return nil, err
		}
	}
	// The formatting of a new upstream comes down too, unless the site has edits.
	if r.Current != nil && (step.Action != Upgrade || a.edited) {
		old := step.current.content
		if step.current.unedited() && !hasOwnLineEndings(old, content) {
			old = krm.Files{krm.KptfileName: old[krm.KptfileName]} // The digest vouches for the layout of all but this.
		}
		content = keepingBytesOf(old, content)
	}
	if result.Files, content, err = step.toStore(content); err != nil {
		return nil, err
	}
	if result.Files, err = step.withGates(result.Files); err != nil {
		return nil, err
	}
	digest := d.digest(content, len(a.open) > 0)
	if !maps.Equal(content, a.source) || a.edited {
		stored := &stored{kptfile: &kptfile.Kptfile{}}
		d.setContent(stored, content)
		if err := step.noteResult(stored, a.edited); err != nil {
			return nil, err
		}
	}
	result.Record.Unrendered = r.Renderer == nil
	return result, result.noteDigest(digest)
}

// noteDigest gives the record the digest of the clean package, so that it is the same whatever a site has edited.
func (r *Result) noteDigest(digest string) error {
	d, a := r.derivation, r.attempt
	if r.Record.Digest, r.Record.Edited = digest, a.plain; a.plain || !a.edited && len(a.open) == 0 {
		return nil
	}
	clean, err := d.renderIfAsked(a.clean)
	// A clean package that does not render has a digest that no package has.
	r.Record.Digest = d.digest(clean, false)
	return ignoring(err, ErrPipeline)
}

func (d *derivation) renderIfAsked(v version) (krm.Files, error) {
	if d.Renderer == nil {
		return v.source, nil
	}
	return d.render(v)
}

// unchanged returns a package that keeps its content. Its record changes only with its owner.
func (s *Step) unchanged() (*Result, error) {
	d, result := s.derivation, &Result{Step: s, Files: s.Files}
	if !d.InFolder || s.Action == Revert {
		return result, nil
	}
	pkg := s.current
	r := pkg.record
	if reflect.DeepEqual(r.Owner, d.Owner) && r.Found == s.found() {
		return result, nil
	}
	if r.Path == "" {
		applied, _, err := d.lastApplied(pkg, nil)
		if err != nil {
			return nil, err
		}
		r = record.Record{Lock: record.LockDigest(pkg.kptfile.Lock), Applied: &applied, Plain: true, Digest: pkg.digest, Edited: true}
	}
	r.Owner, r.Found, result.Record = d.Owner, s.found(), &r
	return result, nil
}

// keepingBytesOf gives each file that means what it did its old bytes.
func keepingBytesOf(old, files krm.Files) krm.Files {
	kept := files.Clone()
	for name, text := range files {
		if was, existed := old[name]; existed && was != text {
			if before, after := (krm.Files{name: was}), (krm.Files{name: text}); krm.Equal(before, after) && same(before, after) {
				kept[name] = was
			}
		}
	}
	return kept
}

// NeedsPrevious reports whether a package that Build left Unsettled is so still.
func NeedsPrevious(files krm.Files) (bool, error) {
	parsed, err := kptfile.Of(files)
	if err != nil {
		return false, err
	}
	found, err := record.Of(parsed.Annotations)
	if err != nil || found != nil && found.Plain && found.Unrendered {
		return err == nil, err
	}
	open, err := record.OpenConflicts(files)
	return len(open) > 0, err
}
