package git

import (
	"context"
	"errors"
	"fmt"
)

// checkHead warns of a detached HEAD that is no branch's tip. A build takes it for the branch, but somebody chose it, so it stays.
func (g Client) checkHead(ctx context.Context, dir string) (notes []string) {
	if _, err := g.run(ctx, dir, "symbolic-ref", "--quiet", "HEAD"); err == nil {
		return nil
	}
	if tips, _ := g.run(ctx, dir, "for-each-ref", "--points-at=HEAD", "refs/remotes"); tips != "" {
		return nil
	}
	return []string{"the commit that is checked out is no branch's tip, so a fresh clone may build something else"}
}

// advanceBranches moves the local branches, which a build prefers. It never discards a person's commit or edit.
func (g Client) advanceBranches(ctx context.Context, dir, remote string, branches []string) (notes []string, err error) {
	for _, branch := range branches {
		note, failure := g.advance(ctx, dir, branch, "refs/remotes/"+remote+"/"+branch)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("branch %s: %w", branch, failure))
		} else if note != "" {
			notes = append(notes, "the branch "+branch+" "+note)
		}
	}
	return notes, err
}

func (g Client) advance(ctx context.Context, dir, branch, fetched string) (note string, err error) {
	ask := func(args ...string) string {
		out, _ := g.run(ctx, dir, args...) // A failure means that there is no such thing.
		return out
	}
	local := "refs/heads/" + branch
	tip, wanted := ask("show-ref", "--verify", "--hash", local), ask("show-ref", "--verify", "--hash", fetched)
	isCheckedOut := ask("symbolic-ref", "--quiet", "HEAD") == local
	switch shared := ask("merge-base", local, fetched); {
	case wanted == "":
		return "", errors.New("the repository has no such branch")
	case tip == wanted, tip == "" && !isCheckedOut:
		return "", nil
	case shared != tip && ask("merge-base", "--fork-point", fetched, local) == tip:
		// The repository once had the tip, so no commit is a person's own.
		return fmt.Sprintf("was rewritten; it was %.12s", tip), g.rewind(ctx, dir, branch, tip, wanted, isCheckedOut)
	case shared == wanted:
		return "is ahead of the repository's, so a fresh clone may build something else", nil
	case isCheckedOut:
		_, err = g.run(ctx, dir, "merge", "--ff-only", "--quiet", fetched)
	default:
		_, err = g.run(ctx, dir, "fetch", ".", fetched+":"+local)
	}
	return "", err
}

// rewind moves a branch whose history the repository has rewritten. Git refuses if an edit would be lost.
func (g Client) rewind(ctx context.Context, dir, branch, tip, wanted string, isCheckedOut bool) error {
	if _, err := g.run(ctx, dir, "update-ref", formerRefs+tip, tip); err != nil {
		return err
	}
	args := []string{"branch", "--force", "--", branch, wanted}
	if isCheckedOut {
		args = []string{"checkout", "--quiet", "--no-overwrite-ignore", "-B" + branch, wanted}
	}
	_, err := g.run(ctx, dir, args...)
	return err
}
