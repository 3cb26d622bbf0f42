package upgrade

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade/internal/generated"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const emptyKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {}\n"

// Request is an upgrade to make. The packages are as their repositories store them.
type Request struct {
	// Base is the upstream revision that Local is locked to. Only force-delete-replace works without it.
	Base krm.Files
	// Upstream is the revision to move to.
	Upstream krm.Files
	// Local is the downstream package.
	Local krm.Files
	// Lock says where Upstream was read.
	Lock kptfile.Lock
	// Variant gives the strategy, the conflict policy and the mutations.
	Variant *v1alpha1.PackageVariant
	// Sources reads the objects that the mutations refer to.
	Sources mutate.Sources
	// Exact says that no function's output sets Local apart from Base, so every difference is an edit.
	// Without it, what five well-known functions write is recognised, and what any other writes counts as an edit.
	Exact bool
	// Rendered is the downstream package as it is stored, if Local is the source that it was rendered from.
	// No conflict shows what its Secrets hold.
	Rendered krm.Files
}

// Result is a merged package that is ready to write and render.
type Result struct {
	// Files is the package.
	Files krm.Files
	// Conflicts are the conflicts of this merge, whether or not they gate the package.
	Conflicts []Conflict
	// Gated is true if conflicts of this or an earlier merge wait for a person.
	Gated bool
	// Kept describes what one side deleted and the other changed, and which stays as it is locally.
	Kept []string
	// Discarded describes the local edits that force-delete-replace or copy-merge overwrote.
	Discarded []string
}

// Upgrade moves Local from Base to Upstream by the variant's strategy, applies the variant's
// mutations, sets the lock and records conflicts. An error of the mutations is mutate.Apply's.
func Upgrade(r Request) (Result, error) {
	policy, err := r.policy()
	if err != nil {
		return Result{}, err
	}
	if len(r.Base) == 0 && policy.Strategy == v1alpha1.ForceDeleteReplace {
		// Everything is replaced but the Kptfile's metadata, which then holds that of both sides.
		r.Base = krm.Files{krm.KptfileName: emptyKptfile}
	}
	// A base is history: broken YAML in it must not block the release that mends it.
	if err := cmp.Or(checkKptfile("base", r.Base), check("upstream", r.Upstream), check("local", r.Local)); err != nil {
		return Result{}, err
	}
	r.Sources = remember(r.Sources)
	detector := generated.New(nil, r.Variant.Name)
	if !r.Exact {
		detector = generated.New(r.Local, r.Variant.Name)
	}
	set, err := r.match(merge.Options{LocalWins: policy.OnConflict == v1alpha1.ConflictLocal, Generated: detector.Wrote})
	if err != nil {
		return Result{}, err
	}
	discarded, err := applyStrategy(set, policy.Strategy, detector)
	if err != nil {
		return Result{}, err
	}
	merged, err := mergeChecked(set)
	if err != nil {
		return Result{}, err
	}
	if err := kptfile.EditIn(merged.Files, func(text string) (string, error) { return kptfile.SetLock(text, r.Lock) }); err != nil {
		return Result{}, err
	}
	mutated, err := mutate.Apply(merged.Files, r.Variant, r.Sources)
	if err != nil {
		return Result{}, err
	}
	merged.Files = mutated.WithBookkeeping
	result, err := conclude(merged, false, policy.OnConflict == v1alpha1.ConflictReview, r.Base, r.Upstream, r.Local, r.Rendered)
	result.Discarded = discarded
	return result, err
}

// policy returns the variant's upgrade settings with their defaults.
func (r Request) policy() (v1alpha1.Upgrade, error) {
	if r.Variant == nil {
		return v1alpha1.Upgrade{}, errors.New("an upgrade needs a variant")
	}
	policy := *cmp.Or(r.Variant.Spec.Upgrade, &v1alpha1.Upgrade{})
	policy.Strategy = cmp.Or(policy.Strategy, v1alpha1.ResourceMerge)
	policy.OnConflict = cmp.Or(policy.OnConflict, v1alpha1.ConflictReview)
	switch policy.OnConflict {
	case v1alpha1.ConflictReview, v1alpha1.ConflictUpstream, v1alpha1.ConflictLocal:
		return policy, nil
	}
	return policy, fmt.Errorf("spec.upgrade.onConflict: %q is not review, upstream or local", policy.OnConflict)
}

// mergeChecked refuses a result that is too large, or that a merge by lines left unreadable.
func mergeChecked(set *merge.Set) (merge.Outcome, error) {
	merged, err := set.Merge()
	if err != nil {
		return merge.Outcome{}, err
	}
	return merged, check("merged", merged.Files)
}

// conclude turns a merge into a Result. It keeps the conflicts that were open before and, if review
// is set, adds the new ones to them. They do not show what the Secrets of the versions hold.
func conclude(merged merge.Outcome, rebase, review bool, versions ...krm.Files) (Result, error) {
	result := Result{Files: merged.Files.Clone(), Kept: printable(merged.Kept)}
	open, err := conflicts.Open(result.Files)
	if err != nil {
		return Result{}, err
	}
	var texts secrets.Texts
	if len(merged.Conflicts) > 0 {
		texts = secrets.Of(versions...)
	}
	for _, c := range merged.Conflicts {
		conflict := describe(c, rebase, texts)
		result.Conflicts = append(result.Conflicts, conflict)
		if review {
			record := conflicts.NewRecord(c, conflict.String(), isSecret(c, texts) || texts.HideIn(c.Local) != c.Local)
			record.Manual = rebase
			open = append(open, record)
		}
	}
	result.Gated = len(open) > 0
	if err := conflicts.Write(result.Files, open); err != nil {
		return Result{}, err
	}
	return result, nil
}
