package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

var (
	errChangedMeanwhile = errors.New("the package has changed since its conflicts were shown; try again")
	errUnfinished       = errors.New("the controller has yet to finish writing the draft; pkgvar status says why")
)

// Decisions say, by Result.Target and then by a conflict's text, which side settles it.
type Decisions map[string]map[string]engine.Side

// ForResolve returns options with which Build and Preview report each package's open conflicts,
// and write only the packages that have decisions.
func (o Options) ForResolve(decisions Decisions) Options {
	o.resolving, o.decisions, o.Prune, o.Diff, o.Strict, o.Notify = true, decisions, false, false, false, nil
	return o
}

// noteOpen reports the open conflicts of files that the decisions leave, and whether they settle any.
func noteOpen(files krm.Files, decisions map[string]engine.Side, result *Result) (settles bool, _ error) {
	open, err := engine.OpenConflicts(files)
	if err != nil {
		return false, err
	}
	for text := range decisions {
		if !hasText(open, text) {
			return false, errChangedMeanwhile
		}
	}
	result.Open = slices.DeleteFunc(slices.Clone(open), func(c record.Conflict) bool { return decisions[c.Text] != "" })
	result.Settled = len(open) - len(result.Open)
	return result.Settled > 0, nil
}

func hasText(conflicts []record.Conflict, text string) bool {
	return slices.ContainsFunc(conflicts, func(c record.Conflict) bool { return c.Text == text })
}

// resolve settles the conflicts of what a build would write, so that it also reaches a package that is held.
func (d *disk) resolve(ctx context.Context, r *runner, j *job, t *target, result *Result) (*folder.Package, error) {
	if result.Action = Unchanged; t.current == nil && t.moved == nil {
		return nil, nil
	}
	wanted, err := r.derive(ctx, j, t)
	if err != nil {
		return nil, err
	}
	files := wanted.Files
	if wanted.Record != nil {
		if files, err = wanted.Record.WriteTo(files); err != nil {
			return nil, err
		}
	}
	if settles, err := noteOpen(files, r.decisions[j.path], result); !settles {
		return t.current, err
	}
	request, _, err := r.request(ctx, j, t)
	if err != nil {
		return nil, err
	}
	decisions, err := asOnDisk(r.decisions[j.path], t.current)
	if err != nil {
		return nil, err
	}
	if wanted.Action != engine.Stay && !wanted.OverPublished {
		request.Published = request.Current
	}
	request.Current = &engine.Package{Files: files, Draft: true}
	if wanted.Files, err = engine.Settle(request, decisions); err != nil {
		return nil, err
	}
	if wanted.Unsettled, err = engine.NeedsPrevious(wanted.Files); err != nil {
		return nil, err
	}
	if wanted.action == Unchanged {
		wanted.action = Updated
	}
	_, after, err := d.finish(j, t, wanted)
	result.Action, result.Notes = wanted.action, wanted.notes
	return after, err
}

// asOnDisk gives "current" its meaning for a conflict that no build has written yet: the files still have the local value.
func asOnDisk(decisions map[string]engine.Side, current *folder.Package) (map[string]engine.Side, error) {
	var written []record.Conflict
	var err error
	if current != nil {
		written, err = record.OpenConflicts(current.Files)
	}
	decisions = maps.Clone(decisions)
	for text, side := range decisions {
		if side == engine.TakeCurrent && !hasText(written, text) {
			decisions[text] = engine.TakeLocal
		}
	}
	return decisions, err
}

// resolve writes to the draft as a person would. The controller takes it from there.
func (p *porchStore) resolve(ctx context.Context, r *runner, j *job, t *target, result *Result) (*folder.Package, error) {
	if result.Action = Unchanged; t.current == nil || !t.request.Current.Draft {
		if len(r.decisions[j.path]) > 0 {
			return nil, errChangedMeanwhile
		}
		return t.current, nil
	}
	if settles, err := noteOpen(t.current.Files, r.decisions[j.path], result); !settles {
		return t.current, err
	}
	request, _, err := r.request(ctx, j, t)
	if err != nil {
		return nil, err
	}
	files, err := engine.Settle(request, r.decisions[j.path])
	if err != nil {
		return nil, err
	}
	result.Action = Updated
	// The controller wakes at each change to the draft, and Porch takes one request for it at a time.
	patience := wait.Backoff{Steps: 6, Duration: time.Second / 2, Factor: 1.5}
	return &folder.Package{Files: files}, retry.OnError(patience, func(err error) bool {
		return errors.Is(err, porchclient.ErrConflict) || errors.Is(err, errUnfinished)
	}, func() error { return p.replaceDraft(ctx, j, t.current.Files, files) })
}

// replaceDraft writes the job's draft if it still has the files that were read.
func (p *porchStore) replaceDraft(ctx context.Context, j *job, read, files krm.Files) error {
	revisions, err := p.porch.List(ctx, j.downstreamRef())
	if err != nil {
		return err
	}
	pkg := plan.Survey(j.variant.PackageVariant, revisions)
	if pkg.Open == nil {
		return errChangedMeanwhile
	}
	draft, err := p.porch.Live().Current(ctx, pkg)
	switch {
	case err != nil:
		return err
	case draft.Unfinished || record.IsPending(draft.Kptfile):
		return errUnfinished
	case krm.Equal(draft.Files, files):
		return nil // An earlier try was stored after all.
	case !maps.Equal(draft.Files, read):
		return errChangedMeanwhile
	}
	return p.porch.Write(ctx, draft, files)
}
