package folder

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ignoreFunc returns the rule by which git ignores a path in a package, or "". A nil one ignores nothing.
type ignoreFunc func(name string) (string, error)

func (f ignoreFunc) rule(name string) (string, error) {
	if f == nil {
		return "", nil
	}
	return f(name)
}

// checkedOut is a folder as git sees it. Its checkout is nil for a folder that is in none.
type checkedOut struct {
	checkout *git.Checkout
	// dir is the folder's path in the work tree; "" for its top.
	dir string
}

func (r *Repos) inWorkTree(dir string) (checkedOut, error) {
	folder, inside, _ := strings.Cut(dir, "/")
	at, err := r.checkoutFor(folder)
	return checkedOut{at.checkout, path.Join(at.dir, inside)}, err
}

func (c checkedOut) ignoredBy(name string) (string, error) {
	if c.checkout == nil {
		return "", nil
	}
	return c.checkout.IgnoredBy(path.Join(c.dir, name))
}

// ignores returns nil for a package that is in no checkout, or that git ignores as a whole.
func (c checkedOut) ignores() ignoreFunc {
	// An error comes again with the first question.
	if rule, _ := c.ignoredBy(krm.KptfileName); c.checkout == nil || rule != "" {
		return nil
	}
	return c.ignoredBy
}

// checkComplete keeps the files outside a sparse checkout from counting as deleted.
func (c checkedOut) checkComplete() error {
	if c.checkout == nil {
		return nil
	}
	name, err := c.checkout.LeftOut(c.dir)
	if name != "" {
		return fmt.Errorf("the sparse checkout leaves out %s; add the package with git sparse-checkout add", name)
	}
	return err
}

// restoreLineEndings undoes core.autocrlf and eol=crlf, so that every machine sees the same package.
func (c checkedOut) restoreLineEndings(pkg *Package) error {
	hasCRLF := func(text string) bool { return strings.Contains(text, "\r\n") }
	if c.checkout == nil || !slices.ContainsFunc(slices.Collect(maps.Values(pkg.Files)), hasCRLF) {
		return nil
	}
	names, err := c.checkout.Converted(c.dir)
	for _, name := range names {
		if name = strings.TrimPrefix(name, c.dir+"/"); hasCRLF(pkg.Files[name]) {
			pkg.Files[name] = strings.ReplaceAll(pkg.Files[name], "\r\n", "\n")
		}
	}
	return err
}

// ReadUpstream is Read for a package that others derive from. It has the files that pointers of Git LFS stand for.
func (r *Repos) ReadUpstream(dir string) (*Package, error) {
	pkg, err := r.Read(dir)
	tree, _ := r.inWorkTree(dir)
	if pkg == nil || err != nil || tree.checkout == nil {
		return pkg, err
	}
	if err := tree.replacePointers(pkg, func(string) (bool, error) { return true, nil }); err != nil {
		return nil, fmt.Errorf("%s/%w", dir, err)
	}
	return pkg, nil
}

// replacePointers gives the chosen files that are checked out as pointers of Git LFS their content.
func (c checkedOut) replacePointers(pkg *Package, isChosen func(name string) (bool, error)) error {
	var pointers []string
	for name, text := range pkg.Files {
		if c.checkout != nil && git.IsLFSPointer(text) {
			pointers = append(pointers, name)
		}
	}
	slices.Sort(pointers)
	for _, name := range pointers {
		chosen, err := isChosen(path.Join(c.dir, name))
		if chosen {
			pkg.Files[name], err = c.checkout.FromLFS(pkg.Files[name], krm.MaxFileBytes)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// CheckVisible refuses to replace current with next if git would ignore one of its files, or ignores
// one that an earlier build took from the upstream. The next checkout would take that for a deletion.
func (r *Repos) CheckVisible(dir string, current, next, upstream *Package) error {
	tree, err := r.inWorkTree(dir)
	if err != nil || tree.ignores() == nil {
		return err
	}
	had, newRules := cmp.Or(current, &Package{}).Files, changesRules(current, next)
	names := slices.DeleteFunc(next.Files.Paths(), func(name string) bool {
		_, isVisible := had[name]
		return isVisible && !newRules
	})
	for _, name := range cmp.Or(upstream, &Package{}).Files.Paths() {
		_, isVisible := had[name]
		if _, isNamed := next.Files[name]; !isVisible && !isNamed && isFile(r.root, path.Join(dir, name)) {
			names = append(names, name)
		}
	}
	check := tree.refuseIgnored(dir, names)
	if !newRules {
		return check(tree.checkout.IgnoredBy)
	}
	for _, name := range names {
		if _, isVisible := had[name]; !isVisible && isFile(r.root, path.Join(dir, name)) {
			return fmt.Errorf("%s/%s is a file that git ignores, and the package has one of that name; move it away", dir, name)
		}
	}
	return tree.checkout.WithRules(tree.dir, rulesOf(next), names, check)
}

// refuseIgnored returns a check that git ignores none of these files of the package, which people know as dir.
func (c checkedOut) refuseIgnored(dir string, names []string) func(ignoredBy func(string) (string, error)) error {
	return func(ignoredBy func(string) (string, error)) error {
		for _, name := range names {
			rule, err := ignoredBy(path.Join(c.dir, name))
			if rule != "" {
				err = fmt.Errorf("git ignores %s/%s by the rule at %s, so the next checkout would take it for a deletion; change the rule", dir, name, rule)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// rulesOf returns a package's own rules for what git ignores.
func rulesOf(pkg *Package) krm.Files {
	rules := krm.Files{}
	for name, text := range cmp.Or(pkg, &Package{}).Files {
		if path.Base(name) == git.IgnoreFile {
			rules[name] = text
		}
	}
	return rules
}

func changesRules(current, next *Package) bool { return !maps.Equal(rulesOf(current), rulesOf(next)) }
