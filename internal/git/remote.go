package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Remote is a repository of which single commits are fetched, into a folder that is thrown away.
type Remote struct {
	// Refs has the commit of each ref by its full name, HEAD too.
	Refs map[string]string

	client       Client
	dir, address string
}

// Remote lists a repository's refs, and makes the empty folder dir ready for its commits.
func (g Client) Remote(ctx context.Context, dir, address string) (*Remote, error) {
	out, err := g.run(ctx, dir, "ls-remote", "--", address, "HEAD", "refs/heads/*", tagRefs+"*")
	if err != nil {
		return nil, err
	}
	remote, format := &Remote{Refs: map[string]string{}, client: g, dir: dir, address: address}, "sha1"
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		// The commit of an annotated tag follows the tag itself.
		remote.Refs[strings.TrimSuffix(name, "^{}")] = hash
		if len(hash) == 64 {
			format = "sha256"
		}
	}
	_, err = g.run(ctx, dir, "init", "--quiet", "--template=", "--object-format="+format)
	return remote, err
}

// Fetch gets the commit of a ref's full name, or of a hash that may be shortened, and returns its whole hash.
func (r *Remote) Fetch(ctx context.Context, name string) (string, error) {
	fetch := func(args ...string) error {
		_, err := r.client.run(ctx, r.dir, append([]string{"fetch", "--quiet", "--no-tags", "--no-auto-gc"}, args...)...)
		return err
	}
	wanted, err := "FETCH_HEAD", fetch("--depth=1", "--", r.address, name)
	// Not every server gives out a commit by its hash, or without its history.
	if listed := r.Refs[name]; err != nil && ctx.Err() == nil && (listed == "" || strings.Contains(err.Error(), "shallow")) {
		wanted, err = cmp.Or(listed, name), fetch("--", r.address, "+refs/heads/*:refs/remotes/origin/*", "+"+tagRefs+"*:"+fetchedTagRefs+"*")
	}
	if err != nil {
		return "", err
	}
	commit, err := r.client.run(ctx, r.dir, "rev-parse", "--verify", "--quiet", wanted+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the repository has no commit %s", name)
	}
	return commit, nil
}

// CheckOut writes the files of a fetched commit into the folder, with the bytes that they have on any system.
func (r *Remote) CheckOut(ctx context.Context, commit string) error {
	_, err := output(command(ctx, r.dir, []string{"-c", "core.autocrlf=false", "-c", "core.eol=lf", "read-tree", "--reset", "-u", commit}), "read-tree")
	return err
}
