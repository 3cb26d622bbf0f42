package cluster

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ErrPublishedOver means that a draft was published, and that another revision had been just before it.
var ErrPublishedOver = errors.New("it is published, but lacks")

// revertBlockers names the work that publishing a variant's draft, which has these files, would revert.
// It also returns the files of the highest published revision, if there is one.
func (c *Cluster) revertBlockers(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision, draft krm.Files) ([]Blocker, krm.Files, error) {
	pkg, request := plan.Survey(variant, revisions), engine.Request{Variant: variant}
	err := request.SetPackages(revisions, func(revision *porchapi.PackageRevision) (krm.Files, error) {
		if revision.Name == pkg.Open.Name {
			return draft, nil
		}
		return c.porch.Files(ctx, revision)
	})
	if err != nil {
		return nil, nil, err
	}
	var blockers []Blocker
	if request.Overtaken {
		blockers = append(blockers, Blocker{reasonOvertaken, fmt.Sprintf("it would revert %s, which was published after it began", pkg.Latest.Name)})
	}
	for _, stray := range request.Unmerged() {
		blockers = append(blockers, Blocker{reasonOvertaken, fmt.Sprintf("it lacks work in %s, which the controller has yet to merge; the annotation %s on the variant has it look", stray.Name, v1alpha1.RequestedAtAnnotation)})
	}
	if request.Published == nil {
		return blockers, nil, nil
	}
	return blockers, request.Published.Files, nil
}

// checkNothingSkipped looks at which revision came before the one just published, unless its number tells.
func (c *Cluster) checkNothingSkipped(ctx context.Context, draft Draft, published *porchapi.PackageRevision) error {
	if published.Spec.Revision == draft.baseNumber+1 {
		return nil
	}
	revisions, err := c.porch.List(ctx, draft.key)
	if err != nil {
		return fmt.Errorf("%w a revision that was published just before it: %w", ErrPublishedOver, err)
	}
	if skipped, _, _ := plan.Skipped(revisions); skipped != nil {
		return fmt.Errorf("%w %s, which was published just before it; approve the draft in which the controller brings that back", ErrPublishedOver, skipped.Name)
	}
	return nil
}
