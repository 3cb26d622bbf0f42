package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// RollbackMessage says what a variant does while a rollback holds.
func RollbackMessage(r *v1alpha1.Rollback) string {
	return fmt.Sprintf("%s brought back %s; the package stays so until the variant's spec or its upstream changes", r.Name, r.Copied)
}

// isRolledBack reports whether the variant still wants what the package was rolled back from.
func (d *derivation) isRolledBack() (bool, error) {
	if d.Rollback == nil || d.Rollback.Ended {
		return false, nil
	}
	// The rollback may have seen a newer upstream than a cache shows.
	current := func() (*porchapi.PackageRevision, error) { return d.Upstreams.Wanted(true) }
	fingerprint, err := rollback.Fingerprint(d.Variant.Spec, current, d.Upstreams.Read)
	return fingerprint == d.Rollback.Fingerprint, err
}

// underRollback leaves the published package alone. A draft would undo the rollback,
// so it goes or, if somebody has worked on it, is gated.
func (d *derivation) underRollback(current *stored) (*Step, error) {
	a := &attempt{edited: true, reworked: true}
	step := &Step{Files: current.Files, Lock: current.kptfile.Lock, Resources: d.Variant.Status.Resources, RolledBack: true, derivation: d, attempt: a, current: current}
	var err error
	switch {
	case !current.Draft:
	case current.onlyOurs():
		step.Action, step.Files = Revert, d.Published.Files
	case !current.isPending():
		step.Action, step.Changes = Update, []string{"gated, because it would undo the rollback"}
		step.Files, err = record.Gated(current.Files, v1alpha1.ReasonRolledBack, "publishing this draft would undo "+d.Rollback.Name)
	}
	return step, err
}

// CheckExactCopy fails if Porch's render has made a copy differ from its source. It overlooks
// the blank lines that every render adds to some folded strings, since no write could avoid them.
func CheckExactCopy(source, copied krm.Files) error {
	source, errSource := record.Content(source)
	copied, errCopy := record.Content(copied)
	if err := errors.Join(errSource, errCopy); err != nil {
		return err
	}
	lines := func(node *yaml.Node) []string {
		return strings.FieldsFunc(node.Value, func(c rune) bool { return c == '\n' })
	}
	for _, change := range merge.Differences(source, copied) {
		isFolded := change.Before != nil && change.After != nil && change.Before.Style == yaml.FoldedStyle
		if !isFolded || !slices.Equal(lines(change.Before), lines(change.After)) {
			return fmt.Errorf("the render that Porch gives every copy changes %s", change.File)
		}
	}
	return nil
}
