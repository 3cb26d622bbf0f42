package variant

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pkgvar/pkgvar/internal/porch"
)

// checkNoPush starts the pass afresh if the branch has a push that Porch did not show. The engine then merges it in.
func (p *pass) checkNoPush(ctx context.Context) error {
	news, err := p.Store.LookForPush(ctx, p.withStatus(), p.revisions)
	if news {
		return fmt.Errorf("somebody has pushed to the branch of %s: %w", p.key(p.target()), porch.ErrConflict)
	}
	return err
}

// lookForPush is checkNoPush for a draft that somebody else will publish. A branch that cannot be read does not keep them from it.
func (p *pass) lookForPush(ctx context.Context) error {
	err := p.checkNoPush(ctx)
	if errors.Is(err, porch.ErrBranchUnreadable) {
		log.FromContext(ctx).Info("Could not look for a push to the branch, because Porch cannot clone the package")
		return nil
	}
	return err
}
