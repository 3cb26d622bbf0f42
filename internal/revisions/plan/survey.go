package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const workspacePrefix = "packagevariant-"

// MaxWorkspaceSkips bounds the search for a workspace that no package with the same last path segment has.
const MaxWorkspaceSkips = 100

// Package is the revisions of a downstream package, as one variant sees them.
type Package struct {
	// Open is the variant's draft or proposal.
	Open *porch.PackageRevision
	// Latest is the highest published revision, whoever made it.
	Latest *porch.PackageRevision
	// Head is the branch head.
	Head *porch.PackageRevision
	// Owned names the revisions that the variant owns, in order.
	Owned []string

	highestWorkspace int
}

// Survey sorts out the revisions of a package. Other people's drafts count only for their workspace names.
func Survey(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) Package {
	var p Package
	var numbered []*porch.PackageRevision
	for i := range revisions {
		r := &revisions[i]
		p.highestWorkspace = max(p.highestWorkspace, workspaceNumber(r))
		owned := OwnedBy(r, variant.UID) && r.Spec.Revision != porch.BranchHead
		if owned {
			p.Owned = append(p.Owned, r.Name)
		}
		switch {
		case IsBranchHead(r):
			p.Head = r
		case IsPublished(r):
			if isNumbered(r) {
				numbered = append(numbered, r)
			}
		case owned && (p.Open == nil || workspaceNumber(r) > workspaceNumber(p.Open)):
			p.Open = r
		}
	}
	if len(numbered) > 0 {
		p.Latest = slices.MinFunc(numbered, p.newerFirst)
	}
	slices.Sort(p.Owned)
	return p
}

// newerFirst orders published revisions. Porch gives one number to two that are approved at once, and soon forgets
// the one whose tag was overwritten. Unless the branch head tells which that is, it is taken to be the person's,
// whose work is then merged into a draft while it can still be read.
func (p Package) newerFirst(a, b *porch.PackageRevision) int {
	rank := func(r *porch.PackageRevision) int {
		switch {
		case p.headIsAt(r):
			return 0
		case Creator(r) != "":
			return 1
		}
		return 2
	}
	if a.Spec.Revision != b.Spec.Revision {
		return cmp.Compare(b.Spec.Revision, a.Spec.Revision)
	}
	return cmp.Compare(rank(a), rank(b))
}

func workspaceNumber(r *porch.PackageRevision) int {
	digits, ours := strings.CutPrefix(r.Spec.WorkspaceName, workspacePrefix)
	n, err := strconv.ParseInt(digits, 10, 32)
	if !ours || err != nil {
		return 0
	}
	return int(n)
}

// Current is the revision that should carry the variant's changes, or nil before the first clone.
func (p Package) Current() *porch.PackageRevision {
	switch {
	case p.Open != nil:
		return p.Open
	case p.Latest != nil:
		return p.Latest
	}
	return p.Head
}

// NextWorkspace is the workspace of the next draft, after skipping some that Porch refused.
// It is the same on every try, so that a create whose answer was lost cannot happen twice.
func (p Package) NextWorkspace(skip int) string {
	return workspacePrefix + strconv.Itoa(p.highestWorkspace+1+skip)
}

// Overtaken reports whether a revision was published after the open one began,
// and names the revision that it began from, if any.
func (p Package) Overtaken() (base string, overtaken bool) {
	if p.Open == nil || p.Latest == nil {
		return "", false
	}
	base = StartedFrom(p.Open)
	return base, base != p.Latest.Name
}

// RebasedOn is StartedFrom for a revision that says so itself, and "" for any other.
func RebasedOn(r *porch.PackageRevision) string {
	if name, base, _ := strings.Cut(kptfileAnnotation(r, v1alpha1.RebasedAnnotation), "/"); name == r.Name {
		return base
	}
	return ""
}

// StartedFrom names the published revision whose content a draft includes, or "" for a clone.
func StartedFrom(draft *porch.PackageRevision) string {
	if base := RebasedOn(draft); base != "" {
		return base
	}
	// Porch's own controller leaves only the task to go by.
	for _, task := range slices.Backward(draft.Spec.Tasks) {
		switch {
		case task.Edit != nil && task.Edit.Source != nil:
			return task.Edit.Source.Name
		case task.Upgrade != nil:
			return task.Upgrade.Local.Name
		}
	}
	return ""
}

// MayBeHalfMade reports whether a revision looks like the empty draft that Porch's
// database cache stores first, and leaves behind when a create is cut short.
func MayBeHalfMade(r *porch.PackageRevision) bool {
	locked := r.Status.UpstreamLock != nil && r.Status.UpstreamLock.Git != nil
	return r.Status.Async == nil && r.Spec.Lifecycle == porch.Draft && workspaceNumber(r) > 0 && !locked && markerUID(r) == ""
}

// MadeByStock reports whether Porch's own controller made a revision, of a package that pkgvar has never written.
func MadeByStock(r *porch.PackageRevision) bool { return workspaceNumber(r) > 0 && markerUID(r) == "" }
