package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*\z`)

// IsLFSPointer reports whether content is what Git LFS commits in place of a file.
func IsLFSPointer(content string) bool {
	return strings.HasPrefix(content, "version ") && lfsPointer.MatchString(content)
}

// IsInLFS reports whether git would put a file of the work tree in Git LFS.
func (c *Checkout) IsInLFS(name string) (bool, error) {
	out, err := c.run("check-attr", "-z", "filter", "--", name)
	return strings.HasSuffix(out, "\x00lfs\x00"), err
}

func (c *Checkout) findLFSObjects() (string, error) {
	config, err := c.config()
	if err != nil {
		return "", err
	}
	storage := "lfs"
	if values := config["lfs.storage"]; len(values) > 0 {
		storage = values[len(values)-1]
	}
	if !filepath.IsAbs(storage) {
		var common string
		common, err = c.run("rev-parse", "--path-format=absolute", "--git-common-dir")
		storage = filepath.Join(strings.TrimSpace(common), storage)
	}
	return filepath.Join(storage, "objects"), err
}

// fetchLFS gets the files of every commit, if git-lfs is installed and the repository has used it. A clone has only those that it has checked out.
func (g Client) fetchLFS(ctx context.Context, dir, source string) (notes []string) {
	if _, err := g.run(ctx, dir, "lfs", "version"); err != nil {
		return nil // A build that needs one of the files says so.
	}
	if used, _ := g.run(ctx, dir, "log", "--all", "--max-count=1", "--format=%H", "--no-patch", "-Sfilter=lfs", "--", ":(glob)**/.gitattributes"); used == "" {
		return nil
	}
	if _, err := g.run(ctx, dir, "lfs", "fetch", "--all", "--", source); err != nil {
		return []string{"some files in Git LFS were not fetched: " + err.Error()}
	}
	return nil
}

// FromLFS returns the file that a pointer of Git LFS stands for, and any other content as it is.
func (c *Checkout) FromLFS(content string, limit int64) (string, error) {
	match := lfsPointer.FindStringSubmatch(content)
	if match == nil {
		return content, nil
	}
	objects, err := c.lfsObjects()
	if err != nil {
		return "", err
	}
	id := match[1]
	file, err := os.Open(filepath.Join(objects, id[:2], id[2:4], id))
	if err != nil {
		return "", errors.New("it is in Git LFS, and the clone has only its pointer; install git-lfs, and run pkgvar fetch or git lfs fetch --all")
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != id {
		err = fmt.Errorf("its content in Git LFS is damaged, or larger than the limit of %d MiB a file", limit>>20)
	}
	return string(data), err
}
