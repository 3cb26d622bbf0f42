// Package docs tests the manual on its own pages: their examples, links and flags.
package docs

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
)

const (
	root     = "../.."
	maxWords = 17000
)

// TestMain lets the examples' shell run this binary as pkgvar.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "pkgvar" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	os.Exit(m.Run())
}

func pkgvar(t *testing.T, stdin string, args ...string) (output string, code int) {
	var out strings.Builder
	code = cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &out})
	return out.String(), code
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(text)
}

// manual returns the pages by their paths from the repository's root.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{"README.md": read(t, "README.md"), "CHANGELOG.md": read(t, "CHANGELOG.md")}
	entries, err := os.ReadDir(filepath.Join(root, "docs"))
	require.NoError(t, err)
	for _, entry := range entries {
		pages["docs/"+entry.Name()] = read(t, "docs/"+entry.Name())
	}
	return pages
}

var fenced = regexp.MustCompile("(?sm)^ *```(\\w*)\n(.*?)^ *```$")

type block struct{ language, text string }

func blocksOf(page string) (blocks []block) {
	for _, match := range fenced.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{language: match[1], text: match[2]})
	}
	return blocks
}

func proseOf(page string) string { return fenced.ReplaceAllString(page, "") }

// captures returns the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range captures(`(?m)^#+ (.*)`, proseOf(page)) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range captures(`\]\(([^):]+)\)`, proseOf(page)) {
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(filepath.Join(root, target))
			if assert.NoError(t, err, path) && anchor != "" {
				assert.Contains(t, anchorsOf(read(t, target)), anchor, "%s links to %s", path, link)
			}
		}
		if path != "README.md" {
			assert.Contains(t, pages["README.md"], "]("+path+")", "the README does not list %s", path)
		}
	}
}

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for _, page := range manual(t) {
		words += len(strings.Fields(page))
	}
	assert.LessOrEqual(t, words, maxWords)
}

func TestCommandsAndFlagsExist(t *testing.T) {
	const flag = `(?:^|[\s\[])(--?[a-z][a-z-]*)`
	help, _ := pkgvar(t, "", "--help")
	flagsOf := map[string][]string{"COMMAND": {"--help"}}
	// The prose may name a flag of any command, of the controller, or one of these of kubectl and Porch.
	anyFlag := []string{"--force-conflicts", "--server-side", "--reconcilers"}
	for _, name := range captures(`flags\.\w+\((?:&[\w.]+, )?"([a-z-]+)"`, read(t, "cmd/pkgvar-controller/options.go")) {
		anyFlag = append(anyFlag, "--"+name)
	}
	for _, command := range captures(`(?m)^  ([a-z]+)  +[A-Z]`, help) {
		text, _ := pkgvar(t, "", command, "--help")
		_, text, _ = strings.Cut(text, "\nFlags:")
		flagsOf[command] = captures(flag, text)
		anyFlag = append(anyFlag, flagsOf[command]...)
	}
	targets := captures(`(?m)^([a-z-]+):`, read(t, "Makefile"))

	for path, page := range manual(t) {
		code := captures("`([^`\n]+)`", proseOf(page))
		for _, block := range blocksOf(page) {
			code = append(code, strings.Split(block.text, "\n")...)
		}
		for _, line := range code {
			for _, call := range captures(`(?:^ *|[$|:] )pkgvar (\w[^|#]*)`, line) {
				command := strings.Fields(call)[0]
				assert.NotEmpty(t, flagsOf[command], "%s: no such command: %s", path, line)
				assert.Subset(t, flagsOf[command], captures(flag, call), "%s: %s", path, line)
			}
			for _, target := range captures(`^make ([a-z-]+)`, line) {
				assert.Contains(t, targets, target, path)
			}
			for _, name := range captures(`^(--[a-z][a-z-]*)`, line) {
				assert.True(t, slices.Contains(anyFlag, name), "%s: no such flag: %s", path, name)
			}
		}
	}
}
