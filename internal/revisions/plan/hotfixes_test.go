package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func headAt(commit string, traits ...trait) porch.PackageRevision {
	head := revision("main", porch.BranchHead, traits...)
	head.Status.SelfLock.Git.Commit = commit
	return head
}

func lockedAt(ref string) trait {
	return func(r *porch.PackageRevision) { r.Status.SelfLock.Git.Ref = ref }
}

func TestSkippedFindsTheRevisionThatOursDidNotStartFrom(t *testing.T) {
	first, hotfix := revision("a", 1, markedAs("a")), revision("fix", 2, markedAs("a"), editOf("a"))
	over := revision("b", 3, markedAs("b"), editOf("a"))
	for reason, c := range map[string]struct {
		seen revisions
		want bool
	}{
		"published over":             {revisions{first, hotfix, over}, true},
		"and a person has published": {revisions{first, hotfix, over, revision("later", 4, markedAs("b"), editOf("b"))}, true},
		"ours started from it":       {revisions{first, hotfix, revision("b", 3, markedAs("b"), editOf("fix"))}, false},
		"the repair is published":    {revisions{first, hotfix, over, revision("c", 4, markedAs("c"), editOf("b"))}, false},
		"its deletion is proposed":   {revisions{first, revision("fix", 2, in(porch.DeletionProposed)), over}, false},
		"a person published over it": {revisions{first, hotfix, revision("other", 3, markedAs("a"), editOf("a"))}, false},
	} {
		skipped, _, _ := plan.Skipped(c.seen)
		assert.Equal(t, c.want, skipped != nil && skipped.Name == hotfix.Name, reason)
	}
}

func TestAHeadThatLagsHasNoNews(t *testing.T) {
	first, second := revision("a", 1), revision("b", 2)
	for reason, c := range map[string]struct {
		before, now revisions
		want        bool
	}{
		"at the highest revision":            {nil, revisions{first, second, headAt("at-b")}, true},
		"still at an earlier revision":       {nil, revisions{first, second, headAt("at-a")}, true},
		"unmoved by a publish":               {revisions{first, headAt("other")}, revisions{first, second, headAt("other")}, true},
		"not there yet after the first":      {revisions{revision("a", 0, ownedBy(ours))}, revisions{first}, true},
		"still not there after its repair":   {revisions{first}, revisions{first, second}, true},
		"pushed to":                          {revisions{first, headAt("at-a")}, revisions{first, headAt("pushed")}, false},
		"pushed to after a publish":          {revisions{first, headAt("at-a")}, revisions{first, second, headAt("pushed")}, false},
		"pushed to, and seen a second time":  {revisions{first, headAt("pushed")}, revisions{first, headAt("pushed")}, false},
		"left by a deleted revision":         {revisions{first, second, headAt("at-b")}, revisions{first, headAt("at-b")}, false},
		"deleted":                            {revisions{first, headAt("at-a")}, revisions{first}, false},
		"missing when the variant took over": {nil, revisions{first}, false},
	} {
		variant := newVariant()
		variant.Status.Branch = plan.BranchStatus(variant, c.before, false)
		assert.Equal(t, c.want, plan.HeadHasNoNews(variant, c.now), reason)
		variant.Status.Branch = plan.BranchStatus(variant, c.now, !c.want)
		assert.Equal(t, c.want, plan.HeadHasNoNews(variant, c.now), "%s, at the next look", reason)
	}
}

func TestAHeadOfADeletedRevisionIsNoPush(t *testing.T) {
	first := revision("a", 1, markedAs("a"))
	for reason, c := range map[string]struct {
		seen revisions
		held int64
		want bool
	}{
		"its marker names a revision that is gone": {revisions{first, headAt("x", markedAs("b"))}, 0, true},
		"the repair has that name again":           {revisions{first, revision("b", 0, markedAs("b")), headAt("x", markedAs("b"))}, 0, true},
		"it held a person's revision that is gone": {revisions{first, headAt("x", markedAs("a"))}, 2, true},
		"its lock names a revision that is gone":   {revisions{first, headAt("x", markedAs("a"), lockedAt("app/v2"))}, 1, true},
		"a push to a branch named like a tag":      {revisions{first, revision("v5", porch.BranchHead, markedAs("a"), lockedAt("v5"))}, 1, false},
		"a push":                                   {revisions{first, headAt("x", markedAs("a"))}, 1, false},
		"a push that reverts the last":             {revisions{first, revision("b", 2, markedAs("b")), headAt("x", markedAs("a"))}, 2, false},
	} {
		variant := newVariant()
		variant.Status.Branch = &v1alpha1.BranchStatus{Held: c.held}
		assert.Equal(t, c.want, plan.HeadIsOfDeletedRevision(variant, c.seen), reason)
	}
}

func TestOfTwoRevisionsWithOneNumberThePersonsIsNeverLost(t *testing.T) {
	first, hotfix, twin := revision("a", 1, markedAs("a")), revision("fix", 2, markedAs("a"), editOf("a")), revision("b", 2, markedAs("b"), editOf("a"))
	for head, hotfixWon := range map[string]bool{"at-fix": true, "at-b": false, "at-a": false} {
		for _, seen := range []revisions{{first, hotfix, twin, headAt(head)}, {headAt(head), twin, hotfix, first}} {
			skipped, _, _ := plan.Skipped(seen)
			assert.Equal(t, hotfixWon, plan.Survey(newVariant(), seen).Latest.Name == hotfix.Name, head)
			assert.Equal(t, !hotfixWon, skipped != nil && skipped.Name == hotfix.Name, head)
		}
	}
}
