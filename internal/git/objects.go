package git

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxListingBytes is the limit for a commit or a tree.
const maxListingBytes = 64 << 20

var (
	// ErrMissing is for an object that the clone does not have.
	ErrMissing = errors.New("object not found, as in a clone that is old, shallow or partial")
	// ErrTooLarge is for an object past the caller's limit.
	ErrTooLarge = errors.New("the object is too large")

	hashPattern = regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
)

// IsHash reports whether text is the whole name of an object, in SHA-1 or SHA-256.
func IsHash(text string) bool { return hashPattern.MatchString(text) }

// Commit is a commit's hash, that of its tree, and its message.
type Commit struct{ Hash, Tree, Message string }

// Entry is a file or folder in a tree. A submodule has the mode fs.ModeIrregular.
type Entry struct {
	Name, Hash string
	Mode       fs.FileMode
}

// object returns the object of a kind that a hash leads to, and its own hash.
func (c *Checkout) object(hash, kind string, limit int64) (found, content string, err error) {
	if !IsHash(hash) {
		return "", "", fmt.Errorf("%q is not a %s", hash, kind)
	}
	err = c.objects.ask(hash+"^{"+kind+"}\n", func(answer *bufio.Reader) error {
		header, err := answer.ReadString('\n')
		fields := strings.Fields(header)
		if err != nil || len(fields) != 3 {
			return err
		}
		size, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil || size > limit {
			return errors.Join(err, ErrTooLarge)
		}
		data := make([]byte, size+1)
		_, err = io.ReadFull(answer, data)
		found, content = fields[0], string(data[:size])
		return err
	})
	// Some versions of git stop at an object that they may not fetch.
	if (err == nil && found == "") || (err != nil && strings.Contains(err.Error(), "promisor")) {
		err = ErrMissing
	}
	return found, content, err
}

// Commit returns the commit that a hash names, through any annotated tags.
func (c *Checkout) Commit(hash string) (Commit, error) {
	hash, content, err := c.object(hash, "commit", maxListingBytes)
	header, message, _ := strings.Cut(content, "\n\n")
	tree, _, _ := strings.Cut(strings.TrimPrefix(header, "tree "), "\n")
	return Commit{hash, tree, message}, err
}

// Blob returns a file's content, or ErrTooLarge.
func (c *Checkout) Blob(hash string, limit int64) (string, error) {
	_, content, err := c.object(hash, "blob", limit)
	return content, err
}

// Tree lists a tree.
func (c *Checkout) Tree(hash string) (entries []Entry, err error) {
	_, content, err := c.object(hash, "tree", maxListingBytes)
	if err != nil {
		return nil, err
	}
	for size := len(hash) / 2; content != ""; {
		header, rest, _ := strings.Cut(content, "\x00")
		if len(rest) < size {
			return nil, fmt.Errorf("the tree %s is damaged", hash)
		}
		mode, name, _ := strings.Cut(header, " ")
		entries, content = append(entries, Entry{name, hex.EncodeToString([]byte(rest[:size])), fileMode(mode)}), rest[size:]
	}
	return entries, nil
}

func fileMode(mode string) fs.FileMode {
	switch strings.TrimPrefix(mode, "0") {
	case "40000":
		return fs.ModeDir
	case "120000":
		return fs.ModeSymlink
	case "160000":
		return fs.ModeIrregular
	case "100755":
		return 0o755
	}
	return 0o644
}

// Folder lists a folder of a commit. One that is not there has no entries.
func (c *Checkout) Folder(commit Commit, dir string) ([]Entry, error) {
	entries, err := c.Tree(commit.Tree)
	for name := range strings.SplitSeq(dir, "/") {
		at := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Name == name && entry.Mode.IsDir() })
		if at < 0 {
			return nil, err
		}
		entries, err = c.Tree(entries[at].Hash)
	}
	return entries, err
}

// History yields the commits that changed one of the paths, the newest first, on any branch or tag or in a reflog.
// Git searches only as far as the caller reads. What cannot be read is left out.
func (c *Checkout) History(paths ...string) iter.Seq[Commit] {
	return func(yield func(Commit) bool) {
		cmd := offline(c.top, append([]string{"--literal-pathspecs", "rev-list", "--all", "--reflog", "--full-history", "--"}, paths...))
		out, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			return
		}
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if commit, err := c.Commit(lines.Text()); err == nil && !yield(commit) {
				return
			}
		}
	}
}
