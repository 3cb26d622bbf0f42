package git

import (
	"cmp"
	"path"
	"strings"
	"sync"
)

const defaultRemote = "origin"

// Checkout is a work tree and its git data, each part of which is read when it is first needed.
// Its paths start at the top of the work tree.
type Checkout struct {
	// Refs returns the tags, the branches and what is checked out.
	Refs func() (*Refs, error)

	top              string
	objects, ignores *process
	index            func() (*index, error)
	config           func() (map[string][]string, error)
}

// Refs are the names that a checkout has for commits.
type Refs struct {
	// Tags has the tags by what comes before their last slash, which for Porch is the package.
	Tags map[string][]Tag
	// Branches has the commit of each branch: of the local one, or else of a remote's.
	Branches map[string]string
	// Branch is the one that is checked out; "" for a detached commit.
	Branch string
	// Head is the commit that is checked out; "" before the first.
	Head string
}

// Tag is a tag's name, and the object that it names.
type Tag struct{ Name, Hash string }

// Checkout returns the checkout whose work tree is at the absolute path top.
func (r *Reader) Checkout(top string) *Checkout {
	c := &Checkout{
		top:     top,
		objects: &process{reader: r, top: top, args: []string{"cat-file", "--batch"}},
		ignores: &process{reader: r, top: top, args: checkIgnore},
	}
	c.Refs, c.index, c.config = sync.OnceValues(c.readRefs), sync.OnceValues(c.readIndex), sync.OnceValues(c.readConfig)
	return c
}

func (c *Checkout) run(args ...string) (string, error) { return output(offline(c.top, args), args[0]) }

func (c *Checkout) readConfig() (map[string][]string, error) {
	out, err := c.run("config", "--list", "-z")
	config := map[string][]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config, err
}

// Addresses returns those of the remotes as they are written, before any url.<base>.insteadOf.
func (c *Checkout) Addresses() (addresses []string) {
	config, _ := c.config() // A clone that cannot be read fails when it is used.
	for key, values := range config {
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") {
			addresses = append(addresses, values...)
		}
	}
	return addresses
}

func (c *Checkout) readRefs() (*Refs, error) {
	out, err := c.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	remotes, err := c.run("remote")
	if err != nil {
		return nil, err
	}
	refs, local := &Refs{Tags: map[string][]Tag{}, Branches: map[string]string{}}, map[string]bool{}
	// The list is sorted, so local branches come first.
	for line := range strings.Lines(out) {
		hash, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " refs/")
		switch kind, name, _ := strings.Cut(ref, "/"); kind {
		case "tags":
			refs.Tags[path.Dir(name)] = append(refs.Tags[path.Dir(name)], Tag{name, hash})
		case "heads":
			refs.Branches[name], local[name] = hash, true
		default:
			// A CI job keeps a pull request under refs/remotes/pull, which is no remote's branch.
			remote, branch, _ := strings.Cut(name, "/")
			switch {
			case local[branch] || branch == "HEAD":
			case remote == defaultRemote:
				refs.Branches[branch] = hash
			case strings.Contains("\n"+remotes, "\n"+remote+"\n"):
				refs.Branches[branch] = cmp.Or(refs.Branches[branch], hash)
			}
		}
	}
	// These fail for a detached commit, and before the first commit.
	branch, _ := c.run("symbolic-ref", "--quiet", "HEAD")
	head, _ := c.run("rev-parse", "--quiet", "--verify", "HEAD")
	refs.Branch, refs.Head = strings.TrimPrefix(strings.TrimSpace(branch), "refs/heads/"), strings.TrimSpace(head)
	return refs, nil
}
