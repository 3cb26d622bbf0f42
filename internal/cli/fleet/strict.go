package fleet

import (
	"errors"

	"github.com/pkgvar/pkgvar/internal/folder"
)

// errNotBuilt is why an upstream that is another variant's package cannot be read.
var errNotBuilt = errors.New("has not built it")

// needsPerson reports whether the controller would not let a package be published, or it lacks what a patch declares.
func (d *derived) needsPerson() bool { return len(d.Conflicts)+len(d.holdNotes()) > 0 }

// holdNotes say why a package needs a person, apart from its conflicts.
func (d *derived) holdNotes() []string { return append(d.OverwrittenNotes(), d.gateNotes...) }

// hold leaves a job's package as it is. The other notes are left out, since they describe a write that does not happen.
func hold(j *job, current *folder.Package, result *Result, conflicts, notes []string) *folder.Package {
	result.Action, result.Conflicts, result.Notes = Held, conflicts, notes
	j.lacksPackage = current == nil
	return current
}

// waitsForHeld reports whether a job failed only because the package that it derives from is held.
func (j *job) waitsForHeld(err error) bool {
	return errors.Is(err, errNotBuilt) && j.after != nil && j.after.action == Held
}
