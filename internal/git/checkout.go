package git

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const defaultRemote = "origin"

// Checkout is a work tree and its git data, each part of which is read when it is first needed.
// Its paths start at the top of the work tree.
type Checkout struct {
	// Refs returns the tags, the branches and what is checked out.
	Refs func() (*Refs, error)

	// LacksHistory reports whether the clone is shallow or partial.
	LacksHistory func() bool

	reader           *Reader
	top              string
	objects, ignores *process
	index            func() (*index, error)
	config           func() (map[string][]string, error)
	// plainConfig returns the clone's own configuration in lower case, if that text shows all that it sets.
	plainConfig func() (string, bool)
	lfsObjects  func() (string, error)
	sieve       sieve
}

// Refs are the names that a checkout has for commits.
type Refs struct {
	// Tags has the tags by what comes before their last slash, which for Porch is the package.
	Tags map[string][]Tag
	// Branches has the commit of each branch: of the local one, or else of a remote's.
	Branches map[string]string
	// Shared has the commit of each branch that every clone has: origin's, or with no remote the local one.
	Shared map[string]string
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
		reader:  r,
		top:     top,
		objects: &process{reader: r, top: top, args: []string{"cat-file", "--batch"}},
		ignores: &process{reader: r, top: top, args: checkIgnore},
	}
	c.Refs, c.index, c.config = sync.OnceValues(c.readRefs), sync.OnceValues(c.readIndex), sync.OnceValues(c.readConfig)
	c.LacksHistory, c.plainConfig, c.lfsObjects = sync.OnceValue(c.findGaps), sync.OnceValues(c.readPlainConfig), sync.OnceValues(c.findLFSObjects)
	c.sieve.checkout, c.sieve.excludes = c, sync.OnceValues(c.sieve.readExcludes)
	c.sieve.forget()
	return c
}

func (c *Checkout) findGaps() bool {
	out, _ := c.run("rev-parse", "--is-shallow-repository") // A clone that cannot be read fails when it is used.
	filters, _ := c.run("config", "--get-regexp", `^remote\..*\.partialclonefilter$`)
	return strings.TrimSpace(out) == "true" || filters != ""
}

func (c *Checkout) readPlainConfig() (string, bool) {
	data, err := os.ReadFile(filepath.Join(c.top, ".git", "config"))
	text := strings.ToLower(string(data))
	return text, err == nil && !strings.ContainsAny(text, `\%`) && !strings.Contains(text, "include") && !strings.Contains(text, "worktree")
}

func (c *Checkout) run(args ...string) (string, error) { return output(offline(c.top, args), args[0]) }

func (c *Checkout) readConfig() (map[string][]string, error) {
	out, err := c.run("config", "--list", "-z")
	return parseConfig(out), err
}

func parseConfig(list string) map[string][]string {
	config := map[string][]string{}
	for entry := range strings.SplitSeq(list, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config
}

// HasRemote reports whether a remote has an AddressKey as it is written, before any url.<base>.insteadOf.
func (c *Checkout) HasRemote(key string) bool {
	// This spares a fleet with a clone for each site a process for each.
	if text, isPlain := c.plainConfig(); isPlain && !strings.Contains(text, strings.ToLower(path.Base(key))) {
		return false
	}
	config, _ := c.config() // A clone that cannot be read fails when it is used.
	for name, values := range config {
		if strings.HasPrefix(name, "remote.") && strings.HasSuffix(name, ".url") && slices.ContainsFunc(values, func(url string) bool { return AddressKey(url) == key }) {
			return true
		}
	}
	return false
}

func (c *Checkout) readRefs() (*Refs, error) {
	list, err := c.run("for-each-ref", refFormat, "refs/heads", "refs/remotes", tagRefs, asideTagRefs)
	if err != nil {
		return nil, err
	}
	remotes, err := c.run("remote")
	if err != nil {
		return nil, err
	}
	refs, local := &Refs{Branches: map[string]string{}}, refsIn(list, "refs/heads/")
	if refs.Tags, err = c.readTags(list); err != nil {
		return nil, err
	}
	// The last one wins. A CI job keeps a pull request under refs/remotes/pull, which is no remote's branch.
	for _, remote := range slices.Backward(slices.Insert(strings.Fields(remotes), 0, defaultRemote)) {
		maps.Copy(refs.Branches, refsIn(list, "refs/remotes/"+remote+"/"))
	}
	delete(refs.Branches, "HEAD")
	maps.Copy(refs.Branches, local)
	if refs.Shared = refsIn(list, "refs/remotes/"+defaultRemote+"/"); remotes == "" {
		refs.Shared = local
	}
	// These fail for a detached commit, and before the first commit.
	branch, _ := c.run("symbolic-ref", "--quiet", "HEAD")
	head, _ := c.run("rev-parse", "--quiet", "--verify", "HEAD")
	refs.Branch, refs.Head = strings.TrimPrefix(strings.TrimSpace(branch), "refs/heads/"), strings.TrimSpace(head)
	return refs, nil
}
