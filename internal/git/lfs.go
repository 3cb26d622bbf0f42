package git

import (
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

// FromLFS returns the file that a pointer of Git LFS stands for, and any other content as it is.
func (c *Checkout) FromLFS(content string, limit int64) (string, error) {
	match := lfsPointer.FindStringSubmatch(content)
	if match == nil {
		return content, nil
	}
	common, err := c.run("rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return "", err
	}
	id := match[1]
	file, err := os.Open(filepath.Join(strings.TrimSpace(common), "lfs", "objects", id[:2], id[2:4], id))
	if err != nil {
		return "", errors.New("it is in Git LFS, and the clone has only its pointer; run git lfs fetch --all there")
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != id {
		err = fmt.Errorf("its content in Git LFS is damaged, or larger than the limit of %d MiB a file", limit>>20)
	}
	return string(data), err
}
