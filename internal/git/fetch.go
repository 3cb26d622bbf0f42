// Package git clones and updates repositories. It runs the user's own git, so that their credentials,
// proxies and URL rewrites apply. No other part of pkgvar uses the network for git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Action is what happened to a clone.
type Action string

// The actions.
const (
	Cloned    Action = "cloned"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Skipped   Action = "skipped"
	Failed    Action = "failed"
)

// Source is a repository, and the branches that are needed of it. The first is checked out in a new clone.
type Source struct {
	Address  string
	Branches []string
}

// Client runs the git on the PATH.
type Client struct {
	// Progress, if set, gets what git prints while it transfers.
	Progress io.Writer
}

// Fetch clones a source into dir, or updates the clone that is there. The error explains Skipped and Failed.
func (g Client) Fetch(ctx context.Context, dir string, from Source) (Action, error) {
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return outcome(Cloned, g.clone(ctx, dir, from))
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return Skipped, errors.New("the folder holds files and is no clone")
	}
	before, err := g.run(ctx, dir, "for-each-ref")
	if err == nil {
		err = g.update(ctx, dir, from)
	}
	if err != nil {
		return Failed, err
	}
	after, err := g.run(ctx, dir, "for-each-ref")
	if after == before {
		return outcome(Unchanged, err)
	}
	return outcome(Updated, err)
}

func outcome(action Action, err error) (Action, error) {
	if err != nil {
		return Failed, err
	}
	return action, nil
}

// clone works in a hidden folder, so that a build never takes half a clone for a repository.
func (g Client) clone(ctx context.Context, dir string, from Source) error {
	stage, err := os.MkdirTemp(filepath.Dir(dir), ".pkgvar-fetch-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	staged, err := filepath.Abs(filepath.Join(stage, "clone"))
	if err != nil {
		return err
	}
	if err := g.transfer(ctx, ".", "clone", "--origin=origin", "--branch="+from.Branches[0], "--", from.Address, staged); err != nil {
		return err
	}
	_ = os.Remove(dir) // An empty folder may hold the place.
	if err := os.Rename(staged, dir); err != nil {
		return err
	}
	return g.advanceBranches(ctx, dir, "origin", from.Branches)
}

// update gets every branch and tag with its whole history, since any commit may be a package's base.
func (g Client) update(ctx context.Context, dir string, from Source) error {
	remote, source, err := g.remoteOf(ctx, dir, from.Address)
	if err != nil {
		return err
	}
	args := []string{"--tags"}
	if shallow, _ := g.run(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		args = append(args, "--unshallow")
	}
	if err := g.transfer(ctx, dir, "fetch", append(args, "--", source, "+refs/heads/*:refs/remotes/"+remote+"/*")...); err != nil {
		return err
	}
	return g.advanceBranches(ctx, dir, remote, from.Branches)
}

// remoteOf returns the remote that has the address. With none, the address itself is fetched as origin.
func (g Client) remoteOf(ctx context.Context, dir, address string) (remote, source string, err error) {
	names, err := g.run(ctx, dir, "remote")
	for name := range strings.FieldsSeq(names) {
		if url, _ := g.run(ctx, dir, "config", "--get", "remote."+name+".url"); AddressKey(url) == AddressKey(address) {
			return name, name, nil
		}
	}
	return "origin", address, err
}

// advanceBranches fast-forwards the local branches, which a build prefers. It never discards a commit or an edit.
func (g Client) advanceBranches(ctx context.Context, dir, remote string, branches []string) error {
	current, _ := g.run(ctx, dir, "symbolic-ref", "--quiet", "HEAD") // A bare commit may be checked out.
	var failures []error
	for _, branch := range branches {
		local, fetched := "refs/heads/"+branch, "refs/remotes/"+remote+"/"+branch
		succeeds := func(args ...string) bool {
			_, err := g.run(ctx, dir, args...)
			return err == nil
		}
		var err error
		switch {
		case !succeeds("show-ref", "--verify", "--quiet", fetched):
			err = errors.New("the repository has no such branch")
		case local == current:
			_, err = g.run(ctx, dir, "merge", "--ff-only", "--quiet", fetched)
		case succeeds("show-ref", "--verify", "--quiet", local) && !succeeds("merge-base", "--is-ancestor", fetched, local):
			_, err = g.run(ctx, dir, "fetch", ".", fetched+":"+local)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("branch %s: %w", branch, err))
		}
	}
	return errors.Join(failures...)
}

// transfer runs a command that uses the network.
func (g Client) transfer(ctx context.Context, dir, verb string, args ...string) error {
	if g.Progress == nil {
		_, err := g.run(ctx, dir, append([]string{verb}, args...)...)
		return err
	}
	cmd := command(ctx, dir, append([]string{verb, "--progress"}, args...))
	cmd.Stderr = g.Progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w", verb, err)
	}
	return nil
}

func (Client) run(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := command(ctx, dir, args)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		err = errors.New(said)
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func command(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	// Inside a git hook these name the hook's repository, and would win over the folder.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	// An interrupt lets git remove its lock files.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	return cmd
}
