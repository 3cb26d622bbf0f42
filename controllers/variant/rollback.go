package variant

import (
	"errors"
	"fmt"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
)

var errRolledBack = errors.New("rolled back")

// noteRollback keeps the package's last rollback in status, and ends the pass once that is all there is to say.
func (p *pass) noteRollback(last *v1alpha1.Rollback, step *engine.Step) error {
	if p.status.Rollback = last; last == nil {
		return nil
	}
	if last.Ended = !step.RolledBack; step.RolledBack && step.Action == engine.Stay {
		return fmt.Errorf("%w: %s", errRolledBack, engine.RollbackMessage(last))
	}
	return nil
}
