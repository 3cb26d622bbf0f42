package variant

import (
	"errors"

	"github.com/pkgvar/pkgvar/internal/derive"
	"github.com/pkgvar/pkgvar/internal/rollback"
)

var errRolledBack = errors.New("rolled back")

// noteRollback records the end of a rollback, so that a spec which returns to what it was does not bring it back.
func (p *pass) noteRollback(last *rollback.Rollback, step *derive.Step) {
	if last != nil && !step.RolledBack {
		p.status.EndedRollback = last.Name
	}
}
