package fleet

import (
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Action is what happens, or would happen, to a package.
type Action string

// The actions.
const (
	Created   Action = "created"
	Upgraded  Action = "upgraded"
	Updated   Action = "updated"
	Removed   Action = "removed"
	Unchanged Action = "unchanged"
	Suspended Action = "suspended"
	// Held is a package that a strict run leaves as it is, because it needs a person.
	Held   Action = "held"
	Failed Action = "failed"
)

// Actions lists the actions in the order that summaries use.
var Actions = []Action{Created, Upgraded, Updated, Removed, Unchanged, Suspended, Held, Failed}

// Changes reports whether the action leaves the package different.
func (a Action) Changes() bool {
	return a == Created || a == Upgraded || a == Updated || a == Removed
}

// Result is the outcome for one package.
type Result struct {
	// Target is the package's path, which starts with its repository. For a mistake in the input
	// it is the place of the mistake.
	Target string `json:"target"`
	// Variant is "namespace/name".
	Variant string `json:"variant,omitempty"`
	Action  Action `json:"action"`
	// Upstream names the revision that the package derives from.
	Upstream string `json:"upstream,omitempty"`
	// ImportedVersion is the release that the upstream was imported from.
	ImportedVersion string `json:"importedVersion,omitempty"`
	// Conflicts are the merge conflicts that wait for a person.
	Conflicts []string `json:"conflicts,omitempty"`
	// Notes are other things that a person should know.
	Notes []string `json:"notes,omitempty"`
	// Warnings are those of the functions, if the package was rendered.
	Warnings []string `json:"warnings,omitempty"`
	// Error is the cause of a failure.
	Error string `json:"error,omitempty"`
	// Edits are how the package differs from its clean package, if Options.ForEdits asked.
	Edits []engine.Edit `json:"-"`
	// Fragments declare those edits, and Undeclared are the rest, if Options.ForPatches asked.
	Fragments  []mutate.Fragment   `json:"-"`
	Undeclared []engine.Undeclared `json:"-"`
	// Open are the conflicts that are left, and Settled counts the others, if Options.ForResolve asked.
	Open    []record.Conflict `json:"-"`
	Settled int               `json:"-"`
	// Diff has the changed files, if Options.Diff is set.
	Diff []textdiff.Change `json:"-"`
}

func (r Result) failed(err error) Result {
	return Result{Target: r.Target, Variant: r.Variant, Upstream: r.Upstream, Action: Failed, Error: err.Error()}
}
