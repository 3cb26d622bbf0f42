package porch

import (
	"context"
	"path"
	"slices"
	"sync"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// List returns the revisions that match key, whose empty fields match everything.
// It lacks, with no error, those of a repository that Porch cannot reach.
//
// Two lists of one package at once can crash Porch v1.5.7, so they take turns.
// Callers that wait together share the next answer, and never one from before they asked.
func (s *Store) List(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error) {
	revisions, err := s.listInTurn(ctx, key)
	return withHeads(revisions), err
}

func (s *Store) listInTurn(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error) {
	line, arrived, leave := s.lists.join(key)
	defer leave()
	select {
	case line.turn <- struct{}{}:
		defer func() { <-line.turn }()
	case <-ctx.Done():
		return nil, errorWhile("listing", "package revisions", ctx.Err())
	}

	answer, found := line.answers[key]
	if !found || answer.sent <= arrived {
		answer = listAnswer{sent: s.lists.tick()}
		answer.revisions, answer.err = s.list(ctx, key)
		// One caller's giving up is no answer for the others.
		if ctx.Err() == nil {
			line.answers[key] = answer
		}
	}
	if answer.err != nil {
		return nil, answer.err
	}
	return (&porchapi.PackageRevisionList{Items: answer.revisions}).DeepCopy().Items, nil
}

func (s *Store) list(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error) {
	migrated, err := s.onV1Alpha2(ctx, key)
	var revisions, objects []porchapi.PackageRevision
	if err == nil && migrated[key.repository()] == nil {
		revisions, err = s.api.ListRevisions(ctx, key)
	}
	if err == nil && len(migrated) > 0 {
		objects, err = s.listObjects(ctx, key, migrated)
	}
	if err != nil {
		return nil, errorWhile("listing", "package revisions", err)
	}
	// Porch's selector for "app" also matches "team/app", and across namespaces it treats all repositories of one name alike.
	revisions = slices.DeleteFunc(revisions, func(r porchapi.PackageRevision) bool {
		return !key.selects(KeyOf(&r)) || migrated[KeyOf(&r).repository()] != nil
	})
	return append(revisions, objects...), nil
}

// listLines has a line for each package that somebody is listing now.
type listLines struct {
	mu    sync.Mutex
	lines map[PackageKey]*listLine
	clock uint64
}

type listLine struct {
	callers int
	// turn is held to send a list, and to use answers.
	turn    chan struct{}
	answers map[PackageKey]listAnswer
}

type listAnswer struct {
	sent      uint64
	revisions []porchapi.PackageRevision
	err       error
}

func (l *listLines) join(key PackageKey) (line *listLine, arrived uint64, leave func()) {
	// Packages with the same last segment share a line, as they share Porch's selector.
	key.Package = path.Base(key.Package)
	l.mu.Lock()
	defer l.mu.Unlock()
	if line = l.lines[key]; line == nil {
		line = &listLine{turn: make(chan struct{}, 1), answers: map[PackageKey]listAnswer{}}
		l.lines[key] = line
	}
	line.callers++
	return line, l.clock, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if line.callers--; line.callers == 0 {
			delete(l.lines, key)
		}
	}
}

func (l *listLines) tick() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clock++
	return l.clock
}
