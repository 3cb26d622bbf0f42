package git

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IgnoreFile is the name of the files with a work tree's rules for what to ignore.
const IgnoreFile = ".gitignore"

// With the index, git would search all of it for each name.
var checkIgnore = []string{"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"}

// index has the sorted paths that git tracks, and those of them that it need not check out.
type index struct{ tracked, skipped []string }

func (c *Checkout) readIndex() (*index, error) {
	out, err := c.run("ls-files", "-z", "-t")
	read := &index{}
	for entry := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		status, name, _ := strings.Cut(entry, " ")
		if read.tracked = append(read.tracked, name); status == "S" {
			read.skipped = append(read.skipped, name)
		}
	}
	return read, err
}

// inside returns the part of the sorted paths that is in a folder.
func inside(paths []string, dir string) []string {
	if dir == "" || dir == "." {
		return paths
	}
	from, _ := slices.BinarySearch(paths, dir+"/")
	to, _ := slices.BinarySearch(paths, dir+string(rune('/'+1)))
	return paths[from:to]
}

// IgnoredBy returns the file and line of the rule by which git ignores a path, or "". Git ignores nothing that it tracks.
func (c *Checkout) IgnoredBy(name string) (string, error) {
	if !c.sieve.mayIgnore(name, nil) {
		return "", nil
	}
	return c.ignoredBy(c.ignores, name)
}

func (c *Checkout) ignoredBy(rules *process, name string) (rule string, err error) {
	err = rules.ask("./"+name+"\x00", func(answer *bufio.Reader) error {
		var fields [4]string
		for i := range fields {
			field, err := answer.ReadString(0)
			if err != nil {
				return err
			}
			fields[i] = strings.TrimSuffix(field, "\x00")
		}
		if pattern := fields[2]; pattern != "" && pattern[0] != '!' {
			rule = fields[0] + ":" + fields[1]
		}
		return nil
	})
	if rule == "" || err != nil {
		return "", err
	}
	index, err := c.index()
	if _, tracked := slices.BinarySearch(index.tracked, name); tracked || len(inside(index.tracked, name)) > 0 {
		return "", err
	}
	return rule, err
}

// RulesChanged makes git read the IgnoreFiles again.
func (c *Checkout) RulesChanged() {
	c.sieve.forget()
	c.ignores.restart()
}

// WithRules gives use an IgnoredBy for some paths in a folder, as it will be once that has these IgnoreFiles, by their paths in it.
func (c *Checkout) WithRules(dir string, files map[string]string, names []string, use func(ignoredBy func(string) (string, error)) error) error {
	var added []looseRule
	for _, text := range files {
		added = append(added, c.reader.rules.parse(text)...)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return c.sieve.mayIgnore(path.Join(dir, name), added) }) {
		return use(func(string) (string, error) { return "", nil })
	}
	scratch, err := os.MkdirTemp("", "pkgvar-ignore-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	write := func(name string, text []byte) {
		name = filepath.Join(scratch, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, text, 0o600))
	}
	for name, text := range files {
		write(path.Join(dir, name), []byte(text))
	}
	for above := dir; above != "."; {
		above = path.Dir(above)
		name := filepath.Join(above, IgnoreFile)
		if info, statErr := os.Lstat(filepath.Join(c.top, name)); statErr == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(filepath.Join(c.top, name)) // Git passes over a file that it cannot read.
			write(name, text)
		}
	}
	if err != nil {
		return err
	}
	rules := &process{reader: c.reader, top: c.top, args: append([]string{"--work-tree=" + scratch}, checkIgnore...)}
	defer rules.restart()
	return use(func(name string) (string, error) { return c.ignoredBy(rules, name) })
}

// LeftOut returns a file in a folder that a sparse checkout leaves out, or "".
func (c *Checkout) LeftOut(dir string) (string, error) {
	// This spares an ordinary clone a process.
	if _, err := os.Lstat(filepath.Join(c.top, ".git", "info", "sparse-checkout")); errors.Is(err, fs.ErrNotExist) && c.hasGitFolder() {
		return "", nil
	}
	index, err := c.index()
	for _, name := range inside(index.skipped, dir) {
		if _, err := os.Lstat(filepath.Join(c.top, name)); err != nil {
			return name, nil
		}
	}
	return "", err
}

func (c *Checkout) hasGitFolder() bool {
	info, err := os.Stat(filepath.Join(c.top, ".git"))
	return err == nil && info.IsDir()
}

// Converted returns the files in a folder that have CRLF only in the work tree: git keeps them with LF.
func (c *Checkout) Converted(dir string) (names []string, err error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	values := config["core.autocrlf"]
	auto := len(values) > 0 && !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(values[len(values)-1]))
	out, err := c.run("ls-files", "-z", "--eol", "--", ":(literal)"+dir)
	for entry := range strings.SplitSeq(out, "\x00") {
		info, name, _ := strings.Cut(entry, "\t")
		isText := strings.Contains(info, "attr/text") || (auto && !strings.Contains(info, "attr/-text"))
		if isText && strings.HasPrefix(info, "i/lf ") && !strings.Contains(info, "w/-text") {
			names = append(names, name)
		}
	}
	return names, err
}
