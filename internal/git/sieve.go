package git

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pkgvar/pkgvar/internal/once"
)

// sieve picks out the paths that a rule might ignore. Only git says which it does, but most paths are like
// no rule, and a fleet with a clone for each site would spend most of its time starting a git for each.
type sieve struct {
	checkout *Checkout
	// excludes returns the rules that are outside the work tree, and false if only git can find them.
	excludes func() ([]looseRule, bool)
	// folders has the rules of each folder's IgnoreFile.
	folders atomic.Pointer[once.Map[string, []looseRule]]
}

// looseRule is an ignore rule as a pattern for each of its path segments.
// The rule can ignore a path only if each pattern matches some segment of it.
type looseRule []string

// sharedRules is what the sieves of all checkouts have in common.
type sharedRules struct {
	readUser sync.Once
	user     userRules
	byText   once.Map[string, []looseRule]
}

// userRules are those of core.excludesFile.
type userRules struct {
	rules    []looseRule
	areKnown bool
}

// intricate matches the parts of a pattern that are neither ASCII text nor stars.
// They become wildcards, since git matches them by the byte and Go by the character.
var intricate = regexp.MustCompile(`\[.*\]|\\.?|[\[?]|[^\x00-\x7f]`)

func (s *sharedRules) parse(text string) []looseRule {
	rules, _ := s.byText.Get(text, func() (rules []looseRule, _ error) {
		for line := range strings.Lines(text) {
			if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' && line[0] != '!' {
				rules = append(rules, strings.FieldsFunc(strings.ToLower(intricate.ReplaceAllString(line, "*/*")), func(r rune) bool { return r == '/' }))
			}
		}
		return rules, nil
	})
	return rules
}

// read gives a file that cannot be read no rules, as git does.
func (s *sharedRules) read(name string) []looseRule {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(name)
	return s.parse(string(text))
}

func (s *sharedRules) findUsers() userRules {
	list, err := output(offline(string(filepath.Separator), []string{"config", "--list", "-z"}), "config")
	home, config := os.Getenv("HOME"), parseConfig(list)
	found := userRules{areKnown: err == nil && home != ""}
	for key := range config {
		// What such a file sets depends on the checkout.
		found.areKnown = found.areKnown && !strings.HasPrefix(key, "includeif.")
	}
	for _, name := range append(config["core.excludesfile"], filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git", "ignore")) {
		if inHome, isInHome := strings.CutPrefix(name, "~/"); isInHome {
			name = filepath.Join(home, inHome)
		}
		found.rules, found.areKnown = append(found.rules, s.read(name)...), found.areKnown && filepath.IsAbs(name)
	}
	return found
}

func (s *sieve) readExcludes() ([]looseRule, bool) {
	shared := &s.checkout.reader.rules
	shared.readUser.Do(func() { shared.user = shared.findUsers() })
	user := shared.user
	config, isPlain := s.checkout.plainConfig()
	own := shared.read(filepath.Join(s.checkout.top, ".git", "info", "exclude"))
	return slices.Concat(user.rules, own), user.areKnown && isPlain && !strings.Contains(config, "excludesfile")
}

// mayIgnore is false only for a path that git does not ignore, even with more rules.
func (s *sieve) mayIgnore(name string, more []looseRule) bool {
	excludes, areKnown := s.excludes()
	parts := strings.Split(strings.ToLower(name), "/")
	matches := func(rule looseRule) bool {
		return !slices.ContainsFunc(rule, func(pattern string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool {
				matched, err := path.Match(pattern, part)
				return matched || err != nil
			})
		})
	}
	if !areKnown || slices.ContainsFunc(excludes, matches) || slices.ContainsFunc(more, matches) {
		return true
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		if slices.ContainsFunc(s.rulesIn(dir), matches) {
			return true
		}
	}
	return false
}

func (s *sieve) rulesIn(dir string) []looseRule {
	rules, _ := s.folders.Load().Get(dir, func() ([]looseRule, error) {
		return s.checkout.reader.rules.read(filepath.Join(s.checkout.top, dir, IgnoreFile)), nil
	})
	return rules
}

// forget drops the rules that were read from IgnoreFiles, so that they are read again.
func (s *sieve) forget() { s.folders.Store(&once.Map[string, []looseRule]{}) }
