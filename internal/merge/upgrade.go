package merge

import (
	"cmp"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const emptyKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {}\n"

// Request is three versions of a package in one form: every way in which Local differs from Base is an edit.
type Request struct {
	// Base may be nil for force-delete-replace.
	Base, Upstream, Local krm.Files
	// Strategy is resource-merge if it is empty.
	Strategy v1alpha1.UpgradeStrategy
	// LocalWins writes the local value of a conflict instead of upstream's.
	LocalWins bool
	// Stored is the package as it is stored, if Local is its source. No conflict shows what its Secrets hold.
	Stored krm.Files
}

// Result is a merged package.
type Result struct {
	Files     krm.Files
	Conflicts []Conflict
	// Kept describes what was deleted locally and changed upstream, and stays deleted.
	Kept []string
	// Renamed describes what has local edits and was renamed upstream. The edits have followed.
	Renamed []string
	// Discarded describes the local edits that force-delete-replace or copy-merge overwrote.
	Discarded []string
}

// Upgrade moves the edits of Local from Base onto Upstream. The result has the lock of Upstream.
func Upgrade(r Request) (Result, error) {
	if len(r.Base) == 0 && r.Strategy == v1alpha1.ForceDeleteReplace {
		// Everything is replaced but the Kptfile's metadata, which then holds that of both sides.
		r.Base = krm.Files{krm.KptfileName: emptyKptfile}
	}
	// A base is history: broken YAML in it must not block the release that mends it.
	if err := cmp.Or(checkKptfile("base", r.Base), Check("upstream", r.Upstream), Check("local", r.Local)); err != nil {
		return Result{}, err
	}
	var set *set
	var renamed []string
	if cmp.Or(r.Strategy, v1alpha1.ResourceMerge) == v1alpha1.ResourceMerge {
		if text := r.Upstream[krm.KptfileName]; r.Base[krm.KptfileName] == r.Local[krm.KptfileName] {
			r.Base, r.Local = r.Base.Clone(), r.Local.Clone()
			r.Base[krm.KptfileName], r.Local[krm.KptfileName] = text, text
		}
		set = matchChanged(r.Base, r.Upstream, r.Local, options{LocalWins: r.LocalWins})
		renamed = set.followRenames()
	} else {
		set = match(r.Base, r.Upstream, r.Local, options{LocalWins: r.LocalWins})
	}
	for _, resource := range set.Resources {
		alignIdentity(resource)
		if resource.Local != nil && resource.Local.IsContext() && kpt.Scope(r.Local, resource.Local.Path) == "." {
			alignName(resource, "data", kpt.ContextNameKey)
			alignName(resource, "data", kpt.ContextPathKey)
		}
	}
	if set.chosen(krm.KptfileName) {
		root := rootKptfile(set)
		alignName(root, "metadata", "name")
		for _, path := range lockFields {
			root.Base.Take(root.Local, path...)
		}
	}
	discarded, err := applyStrategy(set, cmp.Or(r.Strategy, v1alpha1.ResourceMerge))
	if err != nil {
		return Result{}, err
	}
	result, err := conclude(set, false, r.Base, r.Upstream, r.Local, r.Stored)
	result.Discarded, result.Renamed = discarded, append(printable(renamed), result.Renamed...)
	return result, err
}

// Rebase merges into draft a revision of the same package that was published after the draft was
// opened from base. The published value wins a conflict. With a nil base nothing counts as deleted,
// and every value that differs is a conflict.
func Rebase(base, published, draft krm.Files) (Result, error) {
	err := cmp.Or(Check("published", published), Check("draft", draft))
	if len(base) > 0 {
		err = cmp.Or(err, checkKptfile("base", base))
	}
	if err != nil {
		return Result{}, err
	}
	set := match(base, published, draft, options{DeletionsConflict: true})
	for _, resource := range set.Resources {
		alignIdentity(resource)
	}
	// The draft keeps its lock, unless only the published revision moved to another upstream.
	if root := rootKptfile(set); !yamlnode.StrictEqual(yamlnode.Lookup(root.Base.Root(), "upstreamLock"), yamlnode.Lookup(root.Local.Root(), "upstreamLock")) || root.Base == nil {
		for _, path := range lockFields {
			align(root, path...)
		}
	}
	return conclude(set, true, base, published, draft)
}

// lockFields say where a package came from. Porch and kpt spell them differently, which is nobody's edit.
var lockFields = [][]string{{"upstream", "type"}, {"upstream", "git"}, {"upstreamLock"}}

// align gives the base and upstream the local value of a field. The value then stays, is no edit, and raises no conflict.
func align(r *resource, path ...string) {
	r.Base.Take(r.Local, path...)
	r.Upstream.Take(r.Local, path...)
}

// alignName keeps what the package calls itself, unless it is being moved to another name.
func alignName(r *resource, path ...string) {
	if was := yamlnode.Text(r.Base.Root(), path...); was == "" || was == yamlnode.Text(r.Upstream.Root(), path...) {
		align(r, path...)
	} else {
		r.Base.Take(r.Local, path...)
	}
}

// alignIdentity keeps the local identity, unless upstream's changed: the next upgrade needs that one.
func alignIdentity(r *resource) {
	if r.Local == nil || (r.Base == nil && !r.Local.IsKptfile()) {
		return
	}
	if r.Upstream.OriginID() == r.Base.OriginID() || r.Base == nil {
		r.Upstream.TakeIdentity(r.Local)
	}
	r.Base.TakeIdentity(r.Local)
}

// conclude merges a set. The conflicts do not show what the Secrets of the versions hold.
func conclude(set *set, rebase bool, versions ...krm.Files) (Result, error) {
	merged, err := set.merge()
	if err != nil {
		return Result{}, err
	}
	// A merge by lines can leave a file unreadable.
	if err := Check("merged", merged.Files); err != nil {
		return Result{}, err
	}
	result := Result{Files: merged.Files, Kept: printable(merged.Kept), Renamed: printable(merged.Renamed)}
	if len(merged.Conflicts) > 0 {
		texts := secrets.Of(versions...)
		for _, c := range merged.Conflicts {
			c.Rebase = rebase
			result.Conflicts = append(result.Conflicts, c.described(texts))
		}
	}
	return result, nil
}
