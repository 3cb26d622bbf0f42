package engine

import (
	"cmp"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// SetPackages fills in the packages of a request from the revisions in a Porch, and from the variant's status.
func (r *Request) SetPackages(revisions []porchapi.PackageRevision, read func(*porchapi.PackageRevision) (krm.Files, error)) (err error) {
	seen := plan.Survey(r.Variant, revisions)
	load := func(revision *porchapi.PackageRevision) *Package {
		if revision == nil || err != nil {
			return nil
		}
		pkg := &Package{Draft: revision == seen.Open, Seen: seenOf(revision, seen, &r.Variant.Status), ByStock: plan.MadeByStock(revision)}
		pkg.First = pkg.Draft && plan.StartedFrom(revision) == ""
		pkg.Files, err = read(revision)
		return pkg
	}
	r.Current = load(seen.Current())
	if seen.Open != nil {
		r.Published = load(seen.Latest)
	}
	r.Rollback = rollback.Last(r.Variant, revisions, rollbackMark(cmp.Or(r.Published, r.Current)))
	if err == nil && r.Current != nil {
		err = r.findHotfixes(revisions, seen, read)
	}
	if seen.Open == nil {
		return err
	}
	var started string
	if started, r.Overtaken = seen.Overtaken(); r.Overtaken {
		if at := slices.IndexFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Name == started && plan.IsPublished(&r) }); at >= 0 {
			r.StartedFrom = load(&revisions[at])
		}
	}
	return err
}

// rollbackMark returns what the Kptfile of a published package says of its last rollback.
func rollbackMark(pkg *Package) string {
	if pkg == nil || pkg.Draft || !strings.Contains(pkg.Files[krm.KptfileName], v1alpha1.RollbackAnnotation) {
		return ""
	}
	parsed, err := kptfile.Of(pkg.Files)
	if err != nil {
		return "" // The derivation says why.
	}
	return parsed.Annotations[v1alpha1.RollbackAnnotation]
}

// seenOf finds what status caches of a revision. One that a person published is a copy of
// the last that the variant saw, and the digest tells whether they changed it.
func seenOf(revision *porchapi.PackageRevision, pkg plan.Package, status *v1alpha1.PackageVariantStatus) (found *v1alpha1.SeenRevision) {
	for _, entry := range slices.Concat(ofFormat2(status), status.Seen) {
		switch {
		case entry.Name == revision.Name:
			found = &entry
		case found != nil && found.Name == revision.Name:
		case revision != pkg.Open && (pkg.Open == nil || entry.Name != pkg.Open.Name):
			found = &entry
		}
	}
	return found
}

func ofFormat2(status *v1alpha1.PackageVariantStatus) (seen []v1alpha1.SeenRevision) {
	for _, entry := range status.Derived {
		seen = append(seen, v1alpha1.SeenRevision{Name: entry.Name, Digest: entry.Digest, Edited: entry.Edits != v1alpha1.EditsNone, Reworked: entry.Reworked})
	}
	return seen
}

// Remember caches what is known of a revision in status, beside that of the revision before it.
func Remember(status *v1alpha1.PackageVariantStatus, revision string, seen v1alpha1.SeenRevision) {
	Forget(status, revision)
	seen.Name = revision
	status.Seen = append(status.Seen[max(0, len(status.Seen)-1):], seen)
}

// Forget drops what status caches of a revision.
func Forget(status *v1alpha1.PackageVariantStatus, revision string) {
	status.Seen = slices.DeleteFunc(slices.Clone(status.Seen), func(entry v1alpha1.SeenRevision) bool { return entry.Name == revision })
}

// RememberStay caches what a Step that writes nothing has found out about the current revision.
// Once the published package has a record, it also drops what status had in place of one.
func (s *Step) RememberStay(status *v1alpha1.PackageVariantStatus, revision string) {
	pkg, a := s.current, s.attempt
	if s.Action != Stay || s.RolledBack {
		return
	}
	seen := v1alpha1.SeenRevision{Digest: pkg.digest, Edited: a.edited || a.source == nil, Reworked: a.reworked || a.source == nil}
	if pkg.untouched() && a.source == nil {
		seen = *pkg.Seen
	}
	if pkg.record.Applied == nil {
		seen.ContextKeys = contextKeys(s.derivation.Variant.Spec.PackageContext)
	} else if !pkg.Draft {
		status.Derived, status.Overridden, status.Adopted = nil, "", false
	}
	Remember(status, revision, seen)
}

// HasOnlyOurWork reports whether a draft is known, from what status caches, to hold nobody's work but the variant's.
func HasOnlyOurWork(variant *v1alpha1.PackageVariant, draft *porchapi.PackageRevision, files krm.Files) bool {
	pkg, err := newDerivation(Request{Variant: variant}).open(&Package{Files: files, Draft: true, Seen: seenOf(draft, plan.Package{Open: draft}, &variant.Status)})
	return err == nil && pkg.onlyOurs()
}

// ClonedFrom returns the path in git that Porch's own lock stands for, if a package of the variant's records it.
func ClonedFrom(variant *v1alpha1.PackageVariant, parsed *kptfile.Kptfile) string {
	found, _ := record.Of(parsed.Annotations) // The derivation reports a damaged one.
	if found == nil || found.Path != record.OwnerOf(variant).Path {
		return ""
	}
	return found.ClonedFrom
}

// MovedFrom returns the package that a variant had before its spec.downstream changed, or nil.
func MovedFrom(variant *v1alpha1.PackageVariant) *v1alpha1.PackageRevisions {
	for _, entry := range slices.Backward(slices.Concat(variant.Status.Released, variant.Status.Owned)) {
		if entry.Downstream != *variant.Spec.Downstream && len(entry.Names) > 0 {
			return &entry
		}
	}
	return nil
}

// SetMoved fills in Moved from the revisions of that package: the variant's draft, or else what is published.
func (r *Request) SetMoved(from *v1alpha1.PackageRevisions, revisions []porchapi.PackageRevision, read readFunc) error {
	seen := plan.Survey(r.Variant, revisions)
	draft := seen.Open
	if at := slices.IndexFunc(revisions, func(r porchapi.PackageRevision) bool {
		return !plan.IsPublished(&r) && slices.Contains(from.Names, r.Name)
	}); at >= 0 {
		draft = &revisions[at]
	}
	for _, last := range []*porchapi.PackageRevision{draft, cmp.Or(seen.Latest, seen.Head)} {
		if last == nil {
			continue
		}
		files, err := read(last)
		if err != nil {
			return err
		}
		// A draft that was never filled has nothing from upstream, and would be taken for a package that is its own source.
		parsed, err := kptfile.Of(files)
		if len(files) > 0 && (last != draft || plan.Creator(last) == "" || err != nil || parsed.Lock != nil || parsed.Annotations[v1alpha1.RecordAnnotation] != "") {
			r.Moved = &Package{Files: files, Name: from.Package, Seen: seenOf(last, seen, &r.Variant.Status)}
			break
		}
	}
	return nil
}
