package engine

import (
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Action is what a Step does to the package.
type Action int

// The actions, each more than the one before.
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
	// Files are to be written and rendered. They lack the markers of the revision that takes them.
	Files krm.Files
	// Lock is their lock, or nil.
	Lock *kptfile.Lock
	// Changes says for people how they differ from what is stored.
	Changes []string
	// Conflicts wait for a person.
	Conflicts []string
	// Undone are the changes of the variant that the pipeline undoes, if the Action is Stay.
	Undone []string
	// Resources counts the templated resources.
	Resources []v1alpha1.ResourceCount
	// Mismatch is the reason why the package is left on a base other than spec.upstream, or "".
	Mismatch string
	// CloneSuffices is true if Porch's clone task makes Files by itself.
	CloneSuffices bool
	// MayWriteTwice is true if Finish may ask for another write, so that the first must leave a draft gated.
	MayWriteTwice bool
	// Interim is true if Files only take in strays. They are gated, and the next Step makes the variant's changes.
	Interim bool
	// RolledBack is true while the variant leaves the published package alone. The Step then only deals with a draft.
	RolledBack bool
	// Merged, if set, is the value of v1alpha1.MergedAnnotation for the revision that takes Files.
	Merged string

	derivation *derivation
	attempt    *attempt
	// askedAgain keeps a pipeline that generates ever more from being run for ever.
	askedAgain bool
}

// Outcome is what the render made of a Step.
type Outcome struct {
	// Again, if set, has the variant's changes to resources that only the render made. Write it, and call Finish again.
	Again krm.Files
	// Derivation and Overridden are to be remembered, the latter in the variant's status.
	Derivation v1alpha1.Derivation
	Overridden string
	// Undone are the changes of the variant that the pipeline undid.
	Undone []string
	// Notes say what was kept, dropped or overwritten.
	Notes []string
	// Overwrites is true if some of a person's work is no longer in the package.
	Overwrites bool
}

// Finish checks rendered, which is what was stored when Files were written.
func (s *Step) Finish(rendered krm.Files) (Outcome, error) {
	d, a := s.derivation, s.attempt
	result, err := d.open(&Package{Files: rendered})
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Derivation: a.derivation}
	outcome.Derivation.Digest = result.digest
	lost := overwrittenEdits(a.edits, result.content)
	outcome.Notes, outcome.Overwrites = slices.Concat(a.notes, lost), a.overwrites || len(lost) > 0
	if s.Interim || maps.Equal(s.Files, rendered) {
		return outcome, nil
	}
	mutated, err := d.mutate(rendered)
	switch {
	case err != nil:
		return Outcome{}, err
	case len(mutated.Changes) == 0:
	case !s.askedAgain && changesGenerated(s.Files, rendered, mutated):
		outcome.Again, s.askedAgain = mutated.WithBookkeeping, true
	default:
		outcome.Undone, outcome.Overridden = mutated.Changes, krm.DigestOfChange(rendered, mutated.Files)
	}
	s.Resources = mutated.Resources
	return outcome, nil
}

// Unwritten returns what to remember of a draft that Porch has just created for the Step, should the write fail.
func (s *Step) Unwritten(created krm.Files) (v1alpha1.Derivation, error) {
	draft, err := s.derivation.open(&Package{Files: created})
	if err != nil {
		return v1alpha1.Derivation{}, err
	}
	known := v1alpha1.Derivation{Digest: draft.digest, Edits: v1alpha1.EditsUnknown}
	if s.Action == Create {
		known.Edits = v1alpha1.EditsNone
	}
	return known, nil
}
