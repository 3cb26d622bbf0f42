// Package rollback is what pkgvar rollback and the controller agree on: which revision is the way back,
// how its copy is marked, and for how long the variant leaves that copy alone.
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

// of returns nil for a revision that is no rollback. Status knows of one that has lost
// its annotation, as every revision does when its Repository is registered anew.
func of(variant *v1alpha1.PackageVariant, revision *porch.PackageRevision) *v1alpha1.Rollback {
	copied, fingerprint, marked := strings.Cut(revision.Annotations[v1alpha1.RollbackAnnotation], "/")
	if known := variant.Status.Rollback; known != nil && known.Name == revision.Name && (!marked || known.Fingerprint == fingerprint) {
		return new(*known)
	}
	if !marked {
		return nil
	}
	return &v1alpha1.Rollback{Name: revision.Name, Copied: copied, Fingerprint: fingerprint, Ended: fingerprint == ""}
}

// Is reports whether a revision is a rollback.
func Is(variant *v1alpha1.PackageVariant, revision *porch.PackageRevision) bool {
	return of(variant, revision) != nil
}

// history returns the numbered revisions, the highest first.
func history(revisions []porch.PackageRevision) (numbered []*porch.PackageRevision) {
	for i := range revisions {
		if r := &revisions[i]; plan.IsPublished(r) && r.Spec.Revision > 0 {
			numbered = append(numbered, r)
		}
	}
	slices.SortFunc(numbered, func(a, b *porch.PackageRevision) int { return cmp.Compare(b.Spec.Revision, a.Spec.Revision) })
	return numbered
}

// Last returns the package's last rollback, unless a variant has published since.
// A person's hotfix on top of a rollback does not end it.
func Last(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) *v1alpha1.Rollback {
	for _, revision := range history(revisions) {
		if found := of(variant, revision); found != nil {
			return found
		}
		if plan.Creator(revision) != "" {
			return nil
		}
	}
	return nil
}

// Previous returns the revision to go back to, or nil. From a rollback that is the one before the
// revision it copied, so that going back twice never returns to what was taken back.
func Previous(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) *porch.PackageRevision {
	numbered := history(revisions)
	for len(numbered) > 1 {
		back := of(variant, numbered[0])
		if back == nil {
			return numbered[1]
		}
		at := slices.IndexFunc(numbered[1:], func(r *porch.PackageRevision) bool { return r.Name == back.Copied })
		if at < 0 {
			break
		}
		numbered = numbered[at+1:]
	}
	return nil
}

// Fingerprint identifies a spec and, if that follows a moving upstream, where the upstream is. A branch counts
// by the package's files, because its commit moves with every other package.
func Fingerprint(spec v1alpha1.PackageVariantSpec, resolve func() (*porch.PackageRevision, error), read func(*porch.PackageRevision) (krm.Files, error)) (string, error) {
	if spec.Upstream == nil || spec.Upstream.Track == "" {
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

// NewDraft returns the copy to create, after skipping some workspaces that Porch refused. Its mark is on the
// object, so that the files stay exact. It has no owner until it is published, or the variant would take it for its draft.
// With no fingerprint, the variant carries on at once.
func NewDraft(previous *porch.PackageRevision, fingerprint string, revisions []porch.PackageRevision, skip int) *porch.PackageRevision {
	highest := 0
	for _, r := range revisions {
		if digits, ours := strings.CutPrefix(r.Spec.WorkspaceName, workspacePrefix); ours {
			n, _ := strconv.Atoi(digits)
			highest = max(highest, n)
		}
	}
	return &porch.PackageRevision{
		TypeMeta:   metav1.TypeMeta{APIVersion: porch.GroupVersion.String(), Kind: "PackageRevision"},
		ObjectMeta: metav1.ObjectMeta{Namespace: previous.Namespace, Annotations: map[string]string{v1alpha1.RollbackAnnotation: previous.Name + "/" + fingerprint}},
		Spec: porch.RevisionSpec{
			Repository: previous.Spec.Repository, PackageName: previous.Spec.PackageName,
			WorkspaceName: workspacePrefix + strconv.Itoa(highest+1+skip), Lifecycle: porch.Draft,
			Tasks: []porch.Task{{Type: porch.TaskEdit, Edit: &porch.EditTask{Source: &porch.RevisionRef{Name: previous.Name}}}},
		},
	}
}
