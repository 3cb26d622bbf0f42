package git

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	refFormat = "--format=%(objectname) %(refname)"
	tagRefs   = "refs/tags/"
	// fetchedTagRefs has the repository's tags as they were last fetched, which tells them from a person's own.
	fetchedTagRefs = "refs/pkgvar/tags/"
	// asideTagRefs has the clone's tags that the repository lacked or had elsewhere at that fetch. Builds pass over them.
	asideTagRefs = "refs/pkgvar/aside/"
	// formerRefs keeps the commits that the repository's tags and branches no longer reach, since one may be a package's base.
	formerRefs = "refs/pkgvar/former/"
)

// refs returns the hashes of the refs with a prefix, by the rest of their names.
func (g Client) refs(ctx context.Context, dir, prefix string) (map[string]string, error) {
	out, err := g.run(ctx, dir, "for-each-ref", refFormat, prefix)
	return refsIn(out, prefix), err
}

func refsIn(list, prefix string) map[string]string {
	hashes := map[string]string{}
	for line := range strings.Lines(list) {
		if hash, name, found := strings.Cut(strings.TrimSuffix(line, "\n"), " "+prefix); found {
			hashes[name] = hash
		}
	}
	return hashes
}

// followTags gives builds the tags that were just fetched, and says which moved or went. It changes only the tags that
// were known from the fetch before. Any other may be a person's own, or one that their git fetch brought and the
// repository has since withdrawn. Git does not tell which, so it stays where it is and is set aside.
func (g Client) followTags(ctx context.Context, dir string, known map[string]string) (notes []string, err error) {
	list, err := g.run(ctx, dir, "for-each-ref", refFormat, tagRefs, fetchedTagRefs, asideTagRefs)
	if err != nil {
		return nil, err
	}
	local, fetched, wasAside := refsIn(list, tagRefs), refsIn(list, fetchedTagRefs), refsIn(list, asideTagRefs)
	var removals, updates strings.Builder
	aside, former := map[string]string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(local)) {
		switch hash := local[name]; {
		case hash == fetched[name]:
		case hash != known[name]:
			if aside[name] = hash; wasAside[name] != hash {
				notes = append(notes, asideNote(name, fetched[name]))
			}
		case fetched[name] == "":
			fmt.Fprintf(&removals, "delete %s%s %s\n", tagRefs, name, hash)
			former[hash], notes = hash, append(notes, fmt.Sprintf("the tag %s is gone; it was %.12s", name, hash))
		default:
			former[hash], notes = hash, append(notes, fmt.Sprintf("the tag %s moved; it was %.12s", name, hash))
		}
	}
	for name, hash := range fetched {
		if local[name] != hash && !isTaken(name, aside) {
			fmt.Fprintf(&updates, "update %s%s %s\n", tagRefs, name, hash)
		}
	}
	for name := range wasAside {
		if aside[name] == "" {
			fmt.Fprintf(&removals, "delete %s%s\n", asideTagRefs, name)
		}
	}
	// In steps, because one cannot replace the tag a with a/b.
	for _, changes := range []string{updatesOf(formerRefs, former) + removals.String(), updatesOf(asideTagRefs, aside) + updates.String()} {
		cmd := command(ctx, dir, []string{"update-ref", "--stdin"})
		cmd.Stdin = strings.NewReader(changes)
		if _, err := output(cmd, "update-ref"); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

func updatesOf(prefix string, hashes map[string]string) string {
	var updates strings.Builder
	for name, hash := range hashes {
		fmt.Fprintf(&updates, "update %s%s %s\n", prefix, name, hash)
	}
	return updates.String()
}

func asideNote(name, fetched string) string {
	if fetched == "" {
		return "the tag " + name + " is gone from the repository, or is this clone's own; it stays, and builds pass over it"
	}
	return fmt.Sprintf("the tag %s moved to %.12s in the repository, or is this clone's own; it stays, and builds take the repository's", name, fetched)
}

// isTaken reports whether one of the tags has a name, or one that git cannot have beside it.
func isTaken(name string, tags map[string]string) bool {
	for other := range tags {
		if name == other || strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

// readTags returns the tags in a list of refs, with the repository's in place of those that are set aside.
func (c *Checkout) readTags(list string) (map[string][]Tag, error) {
	tags, aside := refsIn(list, tagRefs), refsIn(list, asideTagRefs)
	// A tag that a person has changed since the fetch is their latest word.
	maps.DeleteFunc(aside, func(name, hash string) bool { return tags[name] != hash && tags[name] != "" })
	if len(aside) > 0 {
		fetched, err := c.run("for-each-ref", refFormat, fetchedTagRefs)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(tags, func(name, _ string) bool { return aside[name] != "" })
		for name, hash := range refsIn(fetched, fetchedTagRefs) {
			if tags[name] == "" && isTaken(name, aside) {
				tags[name] = hash
			}
		}
	}
	byPackage := map[string][]Tag{}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		byPackage[path.Dir(name)] = append(byPackage[path.Dir(name)], Tag{name, tags[name]})
	}
	return byPackage, nil
}
