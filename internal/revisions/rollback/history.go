// Package rollback reads a package's releases off its revisions: which are a way back, and which is a rollback.
package rollback

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const workspacePrefix = "rollback-"

// Mark returns the value of v1alpha1.RollbackAnnotation on a rollback's object. Its Kptfile has that after its own name and a slash.
func Mark(copied, fingerprint string) string { return copied + "/" + fingerprint }

// parse reads a mark. Status adds whether the rollback has ended, and knows of one that has lost its mark.
func parse(variant *v1alpha1.PackageVariant, name, mark string) *v1alpha1.Rollback {
	copied, fingerprint, marked := strings.Cut(mark, "/")
	if known := variant.Status.Rollback; known != nil && known.Name == name && (!marked || known.Fingerprint == fingerprint) {
		return new(*known)
	}
	if !marked {
		return nil
	}
	return &v1alpha1.Rollback{Name: name, Copied: copied, Fingerprint: fingerprint, Ended: fingerprint == ""}
}

// of returns nil for a revision that is no rollback. Objects lose their annotations when a Repository is registered anew.
func of(variant *v1alpha1.PackageVariant, revision *porch.PackageRevision) *v1alpha1.Rollback {
	mark := revision.Annotations[v1alpha1.RollbackAnnotation]
	if metadata := revision.Spec.PackageMetadata; mark == "" && metadata != nil {
		if inKptfile, own := strings.CutPrefix(metadata.Annotations[v1alpha1.RollbackAnnotation], revision.Name+"/"); own {
			mark = inKptfile
		}
	}
	return parse(variant, revision.Name, mark)
}

// Is reports whether a revision is a rollback.
func Is(variant *v1alpha1.PackageVariant, revision *porch.PackageRevision) bool {
	return of(variant, revision) != nil
}

// Numbered returns the published revisions, the highest first.
func Numbered(revisions []porch.PackageRevision) (numbered []*porch.PackageRevision) {
	for i := range revisions {
		if r := &revisions[i]; plan.IsPublished(r) && r.Spec.Revision > 0 {
			numbered = append(numbered, r)
		}
	}
	slices.SortFunc(numbered, func(a, b *porch.PackageRevision) int { return cmp.Compare(b.Spec.Revision, a.Spec.Revision) })
	return numbered
}

// WithNumber returns the published revisions that have a number: one, or none if it is gone.
func WithNumber(revisions []porch.PackageRevision, number int64) []*porch.PackageRevision {
	return slices.DeleteFunc(Numbered(revisions), func(r *porch.PackageRevision) bool { return r.Spec.Revision != number })
}

// Last returns the package's last rollback, unless a variant has published since. A person's hotfix on top of a rollback
// does not end it. inKptfile is the annotation of the highest revision's Kptfile, which outlasts the cluster, or "".
func Last(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision, inKptfile string) *v1alpha1.Rollback {
	var last *v1alpha1.Rollback
	for _, revision := range Numbered(revisions) {
		if last = of(variant, revision); last != nil || plan.Creator(revision) != "" {
			break
		}
	}
	if name, mark, found := strings.Cut(inKptfile, "/"); found && last == nil {
		last = parse(variant, name, mark)
	}
	if at := slices.IndexFunc(revisions, func(r porch.PackageRevision) bool { return last != nil && r.Name == last.Copied }); at >= 0 {
		last.Revision = revisions[at].Spec.Revision
	}
	return last
}

// Release is a revision that a variant or a rollback published, with those that people published on top of it.
type Release struct {
	// First and Last are the lowest and the highest of them. The release has the number of First.
	First, Last *porch.PackageRevision
	// Rollback is nil unless First is one.
	Rollback *v1alpha1.Rollback
	// Undone is true if a later rollback went back past it.
	Undone bool
}

// Releases returns a package's releases, the newest first.
func Releases(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) (releases []Release) {
	var last *porch.PackageRevision
	var backTo string
	numbered := Numbered(revisions)
	for i, revision := range numbered {
		if last = cmp.Or(last, revision); revision.Name == backTo {
			backTo = ""
		}
		if IsEdit(variant, revision) && i < len(numbered)-1 {
			continue
		}
		release := Release{First: revision, Last: last, Rollback: of(variant, revision), Undone: backTo != ""}
		if release.Rollback != nil && !release.Undone {
			backTo = release.Rollback.Copied
		}
		releases, last = append(releases, release), nil
	}
	return releases
}

// IsEdit reports whether a person published a revision.
func IsEdit(variant *v1alpha1.PackageVariant, revision *porch.PackageRevision) bool {
	return plan.Creator(revision) == "" && !plan.MadeByStock(revision) && !Is(variant, revision)
}

// Earlier returns the revisions that a package may go back to, the nearest first. None was ever taken back.
func Earlier(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) (earlier []*porch.PackageRevision) {
	for i, release := range Releases(variant, revisions) {
		if i > 0 && !release.Undone {
			earlier = append(earlier, release.Last)
		}
	}
	return earlier
}

// SpecFingerprint is the fingerprint of the rollbacks that have no mark in their Kptfile: a spec and, if that follows
// a moving upstream, where the upstream is. A branch counts by the package's files, because its commit moves with every other package.
func SpecFingerprint(spec v1alpha1.PackageVariantSpec, resolve func() (*porch.PackageRevision, error), read func(*porch.PackageRevision) (krm.Files, error)) (string, error) {
	if spec.Release = nil; spec.Upstream == nil || spec.Upstream.Track == "" {
		return spec.Digest(), nil
	}
	upstream, err := resolve()
	if err != nil {
		return "", err
	}
	version := upstream.Name
	if spec.Upstream.Track == v1alpha1.TrackHead {
		files, err := read(upstream)
		if err != nil {
			return "", err
		}
		version = krm.Digest(files)
	}
	sum := sha256.Sum256(fmt.Appendln(nil, spec.Digest(), version))
	return hex.EncodeToString(sum[:12]), nil
}

// Unfinished returns the drafts and proposals that rollbacks have left behind.
func Unfinished(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) (left []*porch.PackageRevision) {
	for i := range revisions {
		if r := &revisions[i]; !plan.IsPublished(r) && Is(variant, r) {
			left = append(left, r)
		}
	}
	return left
}

// Overtaken returns the Unfinished rollbacks that would revert a revision which was published after they were written.
// One that was never written is gated.
func Overtaken(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) []*porch.PackageRevision {
	return slices.DeleteFunc(Unfinished(variant, revisions), func(left *porch.PackageRevision) bool {
		return left.DeletionTimestamp != nil || slices.IndexFunc(Numbered(revisions), func(r *porch.PackageRevision) bool { return r.Name == plan.RebasedOn(left) }) <= 0
	})
}

// NewDraft returns the draft of a rollback, after skipping some workspaces that Porch refused. It is gated until it is
// written, and has no owner until it is published, or the variant would take it for its draft.
func NewDraft(good *porch.PackageRevision, mark string, revisions []porch.PackageRevision, skip int) *porch.PackageRevision {
	last := 0
	for _, r := range revisions {
		if digits, ours := strings.CutPrefix(r.Spec.WorkspaceName, workspacePrefix); ours {
			n, _ := strconv.Atoi(digits)
			last = max(last, n)
		}
	}
	spec, workspace := good.Spec, workspacePrefix+strconv.Itoa(last+1+skip)
	return &porch.PackageRevision{
		TypeMeta:   metav1.TypeMeta{APIVersion: porch.GroupVersion.String(), Kind: "PackageRevision"},
		ObjectMeta: metav1.ObjectMeta{Namespace: good.Namespace, Annotations: map[string]string{v1alpha1.RollbackAnnotation: mark}},
		Spec: porch.RevisionSpec{
			Repository: spec.Repository, PackageName: spec.PackageName, WorkspaceName: workspace, Lifecycle: porch.Draft,
			Tasks:          []porch.Task{{Type: porch.TaskEdit, Edit: &porch.EditTask{Source: &porch.RevisionRef{Name: good.Name}}}},
			ReadinessGates: []porch.ReadinessGate{{ConditionType: v1alpha1.PendingGate}},
			// Unlike the object's annotations, the Kptfile's survive a create that is cut short.
			PackageMetadata: &porch.PackageMetadata{Annotations: map[string]string{
				v1alpha1.RollbackAnnotation: plan.RevisionName(spec.Repository, spec.PackageName, workspace) + "/" + mark,
			}},
		},
	}
}
