package engine

import (
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Action is what a Step does to the package.
type Action int

// The actions.
const (
	// Stay writes nothing.
	Stay Action = iota
	// Update changes the package on the base that it has.
	Update
	// Upgrade moves it to another upstream revision.
	Upgrade
	// Create makes its first revision.
	Create
	// Revert gives up the draft, because the published package is what is wanted.
	Revert
)

// Step is what to write next.
type Step struct {
	Action Action
	// Files are to be written once, and rendered. They lack the markers of the revision that takes them.
	Files krm.Files
	// Lock is their lock, or nil.
	Lock *kptfile.Lock
	// Changes says for people how they differ from what is stored in Porch.
	Changes []string
	// Conflicts wait for a person.
	Conflicts []string
	// Notes say what is kept, dropped or overwritten.
	Notes []string
	// Undone are the changes of the variant that the pipeline undoes, and Resources counts
	// the templated resources. After a write they are known once Finish has been called.
	Undone    []string
	Resources []v1alpha1.ResourceCount
	// Mismatch is the reason why the package is left on a base other than spec.upstream, or "".
	Mismatch string
	// CloneSuffices is true if Porch's clone task makes Files by itself, given the record in their Kptfile.
	CloneSuffices bool
	// Moved is true for a first revision with the edits of Request.Moved. Its draft must start empty: a clone would pass for the package.
	Moved bool
	// HasHotfix is true if Files take in work that publishing the draft as it is would revert.
	HasHotfix bool
	// RolledBack is true while the variant leaves the published package alone. The Step then only gates or gives up a draft.
	RolledBack bool
	// Merged, if set, is the value of v1alpha1.MergedAnnotation for the revision that takes Files.
	Merged string

	// overwritten are the places of the patched values that the pipeline overwrites.
	overwritten []string

	derivation *derivation
	attempt    *attempt
	// current is nil before the first revision.
	current *stored
}

// step closes an attempt.
func (d *derivation) step(current *stored, a *attempt) (*Step, error) {
	s := &Step{Action: a.action, Changes: a.changes, Mismatch: a.mismatch, derivation: d, attempt: a, current: current}
	if a.action == Stay || a.action == Revert {
		s.Files, s.Lock, s.Notes = current.Files, current.kptfile.Lock, d.notes
		if a.action == Revert {
			published, err := kptfile.Of(d.Published.Files)
			if err != nil {
				return nil, err
			}
			s.Files, s.Lock = d.Published.Files, published.Lock
			// The published package has been opened, so its record can be read.
			if found, _ := record.Of(published.Annotations); found != nil {
				s.overwritten = found.Overwritten
			}
			s.Notes = append(s.OverwrittenNotes(), d.notes...)
			return s, nil
		}
		s.overwritten = current.record.Overwritten
		s.Notes = append(s.OverwrittenNotes(), d.notes...)
		if current.Draft {
			s.Conflicts = record.Texts(a.open)
		}
		return s, s.noteResult(current, !current.unedited())
	}
	layers, err := d.layerNotes(a)
	if err != nil {
		return nil, err
	}
	overlay, overwritten, err := d.overlayNotes(current, a)
	if err != nil {
		return nil, err
	}
	s.overwritten = overwritten
	s.Conflicts, s.Notes = record.Texts(a.open), slices.Concat(a.notes, layers, overlay, s.OverwrittenNotes(), d.notes)
	s.HasHotfix, s.Merged = len(d.Unmerged()) > 0, d.mergedIDs()
	if s.Files, err = d.withGenerated(a.version); err != nil {
		return nil, err
	}
	if err := krm.CheckJSON(s.Files); err != nil {
		return nil, err
	}
	if err := d.checkEncrypted(s.Files); err != nil {
		return nil, err
	}
	parsed, err := kptfile.Of(s.Files)
	if err != nil {
		return nil, err
	}
	if s.Lock = parsed.Lock; d.InFolder {
		return s, nil // Build adds the bookkeeping after the render.
	}
	if s.Files, err = d.withEntries(s.Files); err != nil {
		return nil, err
	}
	if s.Files, err = s.withGates(s.Files); err == nil {
		s.Files, err = s.record().WriteTo(s.Files)
	}
	return s, err
}

// withGates gives content the gates of its conflicts and those that the spec declares.
func (s *Step) withGates(content krm.Files) (krm.Files, error) {
	files := content.Clone()
	if err := record.WriteConflicts(files, s.attempt.open); err != nil {
		return nil, err
	}
	return files, s.derivation.declareGates(files, s.current, s.attempt.unchanged)
}

// record returns the record of the Step's package.
func (s *Step) record() *record.Record {
	d, a := s.derivation, s.attempt
	r := &record.Record{Owner: d.Owner, Package: d.Variant.Spec.Downstream.Package, Applied: &a.applied, Plain: a.plain, Sources: a.sources}
	r.Found, r.Lock, r.Overwritten = s.found(), record.LockDigest(s.Lock), s.overwritten
	if policy := d.Variant.Spec.Upgrade; policy != nil {
		r.Upgrade = v1alpha1.Upgrade{Strategy: policy.Strategy, OnConflict: policy.OnConflict}
	}
	if d.InFolder {
		return r
	}
	r.ClonedFrom = d.Variant.Status.ClonedFrom
	if s.current != nil && sameLock(s.current.kptfile.Lock, s.Lock) {
		r.Upstream, r.UpstreamDigest = d.lastTaken(s.current).Name, s.current.record.UpstreamDigest
	} else if a.base != nil {
		r.Upstream = a.base.name
	}
	if a.base != nil && a.base.recovered == nil {
		r.UpstreamDigest = UpstreamDigest(a.base.lock.Commit, a.base.files)
	}
	return r
}

func (s *Step) found() string {
	if s.Mismatch == "" {
		return ""
	}
	return digestOfSpec(s.derivation.Variant.Spec.Upstream)
}

// Finish checks rendered, which is what was stored when Files were written, and returns what status may cache of it.
func (s *Step) Finish(rendered krm.Files) (v1alpha1.SeenRevision, error) {
	a := s.attempt
	result, err := s.derivation.open(&Package{Files: rendered})
	if err != nil {
		return v1alpha1.SeenRevision{}, err
	}
	seen := v1alpha1.SeenRevision{Digest: result.digest, Edited: a.edited || a.plain, Reworked: a.reworked}
	if s.RolledBack {
		return seen, nil
	}
	return seen, s.noteResult(result, a.edited)
}

// noteResult finds out what the pipeline has left of the variant's changes.
func (s *Step) noteResult(pkg *stored, mayBeEdited bool) error {
	live, err := pkg.live()
	if s.Resources, s.Undone = live.Resources, live.Changes; err != nil || len(s.Undone) == 0 || !mayBeEdited || pkg.record.Applied == nil && s.Action == Stay {
		return err
	}
	// A site may delete or keep a templated resource.
	_, s.Undone, err = enforce(pkg.content, live.Applied)
	return err
}

// Unwritten returns what status may cache of a draft that Porch has just created for the Step, should the write fail.
func (s *Step) Unwritten(created krm.Files) (v1alpha1.SeenRevision, error) {
	draft, err := s.derivation.open(&Package{Files: created})
	if err != nil {
		return v1alpha1.SeenRevision{}, err
	}
	return v1alpha1.SeenRevision{Digest: draft.digest, Edited: s.Action != Create}, nil
}
