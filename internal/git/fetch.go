// Package git clones, updates and reads repositories. It runs the user's own git, so that their credentials,
// proxies and URL rewrites apply. Only Client uses the network.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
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

	// env is added to that of each command.
	env []string
}

// Fetch clones a source into dir, or updates the clone that is there. The error explains Skipped and Failed.
// With another action it tells what moved or went, and where the clone differs from a fresh one.
func (g Client) Fetch(ctx context.Context, dir string, from Source) (Action, error) {
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		public, _ := kptfile.CutCredentials(from.Address)
		g = g.signedIn(public, from.Address)
		if err := g.clone(ctx, dir, from); err != nil {
			return Failed, err
		}
		return Cloned, asError(g.fetchLFS(ctx, dir, defaultRemote))
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return Skipped, errors.New("the folder holds files and is no clone")
	}
	list := []string{"for-each-ref", "refs/heads", "refs/remotes", "refs/tags", asideTagRefs}
	before, err := g.run(ctx, dir, list...)
	if err != nil {
		return Failed, err
	}
	notes, err := g.update(ctx, dir, from)
	said := asError(notes)
	after, listErr := g.run(ctx, dir, list...)
	switch {
	case err != nil || listErr != nil:
		return Failed, errors.Join(err, listErr, said)
	case after == before:
		return Unchanged, said
	}
	return Updated, said
}

func asError(notes []string) error {
	if len(notes) == 0 {
		return nil
	}
	return errors.New(strings.Join(notes, "\n  "))
}

// signedIn returns a client that uses the credentials of address whenever it reaches url. That way they
// are never stored in the clone, and a new token wins over one that is.
func (g Client) signedIn(url, address string) Client {
	public, _ := kptfile.CutCredentials(address)
	if url == address || public == address || !(kptfile.Lock{Repo: url}).SameSource(kptfile.Lock{Repo: address}) {
		return g
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	g.env = []string{
		fmt.Sprintf("GIT_CONFIG_KEY_%d=url.%s.insteadOf", count, address),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, url),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1),
	}
	return g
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
	public, _ := kptfile.CutCredentials(from.Address)
	if err := g.transfer(ctx, ".", "clone", "--origin=origin", "--branch="+from.Branches[0], "--", public, staged); err != nil {
		return err
	}
	if _, err := g.run(ctx, staged, "fetch", "--no-tags", ".", tagRefs+"*:"+fetchedTagRefs+"*"); err != nil {
		return err
	}
	_ = os.Remove(dir) // An empty folder may hold the place.
	if err := os.Rename(staged, dir); err != nil {
		return err
	}
	_, err = g.advanceBranches(ctx, dir, defaultRemote, from.Branches)
	return err
}

// update gets every branch and tag with its whole history, since any commit may be a package's base.
func (g Client) update(ctx context.Context, dir string, from Source) (notes []string, err error) {
	named, url, err := g.remoteOf(ctx, dir, from.Address)
	if err != nil {
		return nil, err
	}
	// With no remote for it, the address itself is fetched as origin.
	remote, source := cmp.Or(named, defaultRemote), cmp.Or(named, from.Address)
	g = g.signedIn(url, from.Address)
	known, err := g.refs(ctx, dir, fetchedTagRefs)
	if err != nil {
		return nil, err
	}
	args := []string{"--no-tags", "--prune", "--no-prune-tags", "--refmap="}
	if shallow, _ := g.run(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		args = append(args, "--unshallow")
	}
	if partial, _ := g.run(ctx, dir, "config", "--bool", "remote."+remote+".promisor"); partial == "true" {
		args = append(args, "--no-filter")
		if objects, _ := g.run(ctx, dir, "rev-list", "--all", "--objects", "--quiet", "--missing=print"); objects != "" {
			args = append(args, "--refetch")
		}
	}
	args = append(args, "--", source, "+refs/heads/*:refs/remotes/"+remote+"/*", "+"+tagRefs+"*:"+fetchedTagRefs+"*")
	if err := g.transfer(ctx, dir, "fetch", args...); err != nil {
		return nil, err
	}
	if notes, err = g.followTags(ctx, dir, known); err != nil {
		return nil, err
	}
	more, err := g.advanceBranches(ctx, dir, remote, from.Branches)
	return slices.Concat(notes, more, g.checkHead(ctx, dir), g.fetchLFS(ctx, dir, source)), err
}

// remoteOf returns the remote that has the address, if any, and how it writes it.
func (g Client) remoteOf(ctx context.Context, dir, address string) (remote, url string, err error) {
	names, err := g.run(ctx, dir, "remote")
	for name := range strings.FieldsSeq(names) {
		if url, _ := g.run(ctx, dir, "config", "--get", "remote."+name+".url"); AddressKey(url) == AddressKey(address) {
			return name, url, nil
		}
	}
	return "", "", err
}

// transfer runs a command that uses the network.
func (g Client) transfer(ctx context.Context, dir, verb string, args ...string) error {
	if g.Progress == nil {
		_, err := g.run(ctx, dir, append([]string{verb}, args...)...)
		return err
	}
	cmd := g.command(ctx, dir, append([]string{verb, "--progress"}, args...))
	cmd.Stderr = g.Progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w", verb, err)
	}
	return nil
}

func (g Client) run(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := output(g.command(ctx, dir, args), args[0])
	return strings.TrimSpace(out), err
}

func (g Client) command(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := command(ctx, dir, args)
	cmd.Env = append(cmd.Env, g.env...)
	return cmd
}
