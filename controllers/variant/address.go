package variant

import (
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Clone implements engine.Cloner. Anybody who can write a Kptfile chooses a lock's address,
// so Porch is only ever sent to that of a registered Repository, with its own credentials.
func (s *scratch) Clone(lock kptfile.Lock) (krm.Files, error) {
	views, err := s.viewsOf(s.ctx, lock)
	if err != nil {
		return nil, unreadable(err)
	}
	problem := "no Repository has the address and the path in the lock"
	for _, address := range origin.Addresses(lock, views) {
		files, err := s.cloneOnce(address, lock.Commit != "")
		if !errors.Is(err, porch.ErrNotInGit) && !errors.Is(err, porch.ErrRender) {
			return files, unreadable(err)
		}
		// As text, because a base that does not render is no failure of the package's pipeline.
		problem = err.Error()
	}
	return nil, fmt.Errorf("%w: no revision shows the commit %s (%s), and Porch cannot clone it: %s", engine.ErrBaseNotFound, lock.Commit, lock.Ref, problem)
}

// cloneOnce shares the clone of a commit with the whole fleet, since Porch fetches the repository anew for each.
func (s *scratch) cloneOnce(address porchapi.GitPackage, isCommit bool) (krm.Files, error) {
	if !isCommit {
		return s.clone(address)
	}
	downstream, err := s.Cluster.Repository(s.ctx, s.variant.Namespace, s.target().Repo)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s %+v %t", s.variant.Namespace, address, downstream != nil && downstream.Spec.Deployment)
	var own bool
	files, err := s.published.get(key, func() (krm.Files, error) {
		own = true
		return s.clone(address)
	})
	if err != nil && !own {
		// The fault may have been that of another variant's repository.
		return s.clone(address)
	}
	return files, err
}

// clone makes the scratch draft anew, because only a package's first revision can be a clone. Renders then use it.
func (s *scratch) clone(address porchapi.GitPackage) (krm.Files, error) {
	request := plan.NewScratch(s.variant)
	request.Spec.Tasks = []porchapi.Task{{Type: porchapi.TaskClone, Clone: &porchapi.CloneTask{Upstream: porchapi.CloneSource{Type: "git", Git: &address}}}}
	if s.async {
		return s.remembered(fmt.Sprintf("%+v", address), func() (*scratchResult, error) { return s.cloneLater(request) })
	}
	if err := s.remove(); err != nil {
		return nil, err
	}
	if err := s.create(request); err != nil {
		return nil, err
	}
	return s.stored.Spec.Resources, nil
}
