package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Side is the value that settles a conflict.
type Side string

// The sides. Current is whatever the files hold.
const (
	TakeLocal    Side = "local"
	TakeUpstream Side = "upstream"
	TakeCurrent  Side = "current"
)

var (
	errNoSuchValue = errors.New("that value is not known")
	errOverwritten = errors.New("the pipeline would overwrite it again")
	errInseparable = errors.New("it cannot be told from a conflict beside it, so take one side for both")
)

// OpenConflicts returns the conflicts of a draft that wait for a person.
func OpenConflicts(files krm.Files) ([]record.Conflict, error) {
	open, err := record.OpenConflicts(files)
	return record.Unsettled(files, open), err
}

// Settle returns the files of r.Current as a person would leave them who settled conflicts by hand, which is
// how the next derivation sees them. The decisions are by the text of the conflict.
func Settle(r Request, decisions map[string]Side) (krm.Files, error) {
	d := newDerivation(r)
	draft, err := d.open(r.Current)
	if err != nil {
		return nil, err
	}
	bySide := map[Side][]record.Conflict{}
	for _, c := range draft.open {
		bySide[decisions[c.Text]] = append(bySide[decisions[c.Text]], c)
	}
	s := settlement{derivation: d, files: draft.Files.Clone()}
	if len(bySide[TakeLocal])+len(bySide[TakeUpstream]) > 0 {
		s.replay(draft)
	}
	for _, side := range []Side{TakeUpstream, TakeLocal} {
		if err := s.take(side, bySide[side]); err != nil {
			return nil, err
		}
	}
	if !maps.Equal(s.files, draft.Files) {
		if s.files, _, err = kustomization.Listed(s.files, s.files); err != nil {
			return nil, err
		}
		if err := d.declareGates(s.files, draft, false); err != nil {
			return nil, err
		}
	}
	return s.files, record.KeepConflicts(s.files, bySide[""])
}

// settlement is a draft's files while their conflicts are settled.
type settlement struct {
	*derivation
	files krm.Files
	// merges are those that raised the conflicts, latest first. They have the values that a record cannot hold.
	merges []conflictedMerge
	// replayErr says why some may be missing.
	replayErr error
}

// conflictedMerge is a merge of sources in which upstream won the conflicts.
type conflictedMerge struct {
	request merge.Request
	result  merge.Result
	applied mutate.Applied
	named   *strings.Replacer
}

// raised reports whether a conflict of the merge is the recorded one.
func (m conflictedMerge) raised(c merge.Conflict, recorded record.Conflict) bool {
	return m.named.Replace(c.Text) == recorded.Text && (recorded.Digest == "" || record.NewConflict(c).Digest == recorded.Digest)
}

// replay derives the draft again from the package before it.
func (s *settlement) replay(draft *stored) {
	before := cmp.Or(s.StartedFrom, s.Published)
	if before == nil {
		return
	}
	s.onConflicts = func(m conflictedMerge) {
		if !m.request.LocalWins {
			s.merges = slices.Insert(s.merges, 0, m)
		}
	}
	started, err := s.open(before)
	if err == nil {
		_, err = s.earlierAttempt(draft, started)
	}
	s.replayErr = err
}

func (s *settlement) take(side Side, conflicts []record.Conflict) error {
	for _, m := range s.merges {
		var chosen, others []merge.Conflict
		for _, c := range m.result.Conflicts {
			if slices.ContainsFunc(conflicts, func(r record.Conflict) bool { return m.raised(c, r) }) {
				chosen = append(chosen, c)
			} else {
				others = append(others, c)
			}
		}
		if len(chosen) == 0 {
			continue
		}
		if err := s.takeFromMerge(side, m, chosen, others); err != nil {
			return cannotTake(side, m.named.Replace(chosen[0].Text), err)
		}
		conflicts = slices.DeleteFunc(slices.Clone(conflicts), func(r record.Conflict) bool {
			return slices.ContainsFunc(chosen, func(c merge.Conflict) bool { return m.raised(c, r) })
		})
	}
	for _, c := range conflicts {
		if err := s.takeFromRecord(side, c); err != nil {
			return cannotTake(side, c.Text, err)
		}
	}
	return nil
}

func cannotTake(side Side, conflict string, cause error) error {
	return fmt.Errorf("cannot take %s for %s: %w; or correct the files and take current", side, conflict, cause)
}

// takeFromMerge applies the change from one side of the conflicts to the other, so that whatever else people did to the draft stays.
func (s *settlement) takeFromMerge(side Side, m conflictedMerge, chosen, others []merge.Conflict) error {
	theirs, now := s.asStored(m.result.Files, m.applied), kustomization.Unlisted(s.files)
	untouched := !slices.ContainsFunc(chosen, func(c merge.Conflict) bool {
		return !same(krm.Files{c.File: theirs[c.File]}, krm.Files{c.File: now[c.File]})
	})
	if side == TakeUpstream && untouched {
		return nil
	}
	m.request.LocalWins = true
	local, err := merge.Upgrade(m.request)
	if err != nil {
		return err
	}
	mine, err := withLocalSides(m.result.Files, local.Files, chosen, others)
	if err != nil {
		return err
	}
	from, to := theirs, s.asStored(mine, m.applied)
	switch {
	case side == TakeUpstream:
		from, to = to, from
	case same(m.result.Files, mine):
		return errNoSuchValue
	case same(from, to):
		return errOverwritten
	}
	settled, err := merge.Rebase(from, to, now)
	s.files = settled.Files
	return err
}

// asStored renders a source. One that cannot be rendered here has the same values, for the store's own render to change.
func (s *settlement) asStored(source krm.Files, applied mutate.Applied) krm.Files {
	if rendered, err := s.renderIfAsked(version{source: source, applied: applied}); err == nil {
		return rendered
	}
	return source
}

func (s *settlement) takeFromRecord(side Side, c record.Conflict) error {
	switch {
	case side == TakeUpstream && c.IsOverwritten(s.files):
		return nil
	case side == TakeLocal && strings.Contains(c.Text, "the pipeline overwrites an edit"):
		return errOverwritten
	case side == TakeLocal:
		files, ok, err := c.PutBack(s.files)
		if s.files = files; ok {
			return err
		}
	}
	if s.replayErr != nil {
		return fmt.Errorf("%w (%w)", errNoSuchValue, s.replayErr)
	}
	return errNoSuchValue
}
