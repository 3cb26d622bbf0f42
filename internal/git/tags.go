package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	tagRefs = "refs/tags/"
	// fetchedTagRefs has the repository's tags as they were last fetched, which tells them from a person's own.
	fetchedTagRefs = "refs/pkgvar/tags/"
	// formerRefs keeps what the repository took back, since it may be a package's base.
	formerRefs = "refs/pkgvar/former/"
)

// refs returns the hashes of the refs with a prefix, by the rest of their names.
func (g Client) refs(ctx context.Context, dir, prefix string) (map[string]string, error) {
	out, err := g.run(ctx, dir, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	hashes := map[string]string{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "+prefix)
		hashes[name] = hash
	}
	return hashes, err
}

// followTags makes the clone's tags those that were just fetched, and says which moved or went. A person's own stay.
func (g Client) followTags(ctx context.Context, dir string, isOwn func(name, hash string) bool) (notes []string, err error) {
	local, err := g.refs(ctx, dir, tagRefs)
	if err != nil {
		return nil, err
	}
	fetched, err := g.refs(ctx, dir, fetchedTagRefs)
	if err != nil {
		return nil, err
	}
	var removals, updates strings.Builder
	for _, name := range slices.Sorted(maps.Keys(local)) {
		hash, change := local[name], "moved"
		switch {
		case hash == fetched[name]:
			delete(fetched, name)
			continue
		case isOwn(name, hash):
			delete(fetched, name)
			notes = append(notes, fmt.Sprintf("the tag %s is this clone's own, so a fresh clone may build something else", name))
			continue
		case fetched[name] == "":
			change = "is gone"
			fmt.Fprintf(&removals, "delete %s%s %s\n", tagRefs, name, hash)
		}
		if _, err := g.run(ctx, dir, "update-ref", formerRefs+hash, hash); err != nil {
			return nil, err
		}
		notes = append(notes, fmt.Sprintf("the tag %s %s; it was %.12s", name, change, hash))
	}
	for name, hash := range fetched {
		fmt.Fprintf(&updates, "update %s%s %s\n", tagRefs, name, hash)
	}
	// In two steps, because one cannot replace the tag a with a/b.
	for _, changes := range []string{removals.String(), updates.String()} {
		cmd := command(ctx, dir, []string{"update-ref", "--stdin"})
		cmd.Stdin = strings.NewReader(changes)
		if _, err := output(cmd, "update-ref"); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// ownTags returns a test for a person's own tags. Call it before the fetch. In a clone that pkgvar has never
// fetched tags for, they are those on commits that the remote's branches lack.
func (g Client) ownTags(ctx context.Context, dir, remote string) (func(name, hash string) bool, error) {
	known, err := g.refs(ctx, dir, fetchedTagRefs)
	if len(known) > 0 || err != nil {
		return func(name, hash string) bool { return known[name] != hash }, err
	}
	out, err := g.run(ctx, dir, "rev-list", "--tags", "--not", "--remotes="+remote)
	return func(_, hash string) bool {
		commit, err := g.run(ctx, dir, "rev-parse", "--verify", hash+"^{commit}")
		return err != nil || strings.Contains(out, commit)
	}, err
}
