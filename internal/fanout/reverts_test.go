package fanout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestARevertDoesNotWait(t *testing.T) {
	const slow = commitCheck + ", maxInFlight: 1, soak: 1h"
	f := atV2(t, commitCheck)
	f.run("a1", "well")
	require.Equal(t, in("b1 b2 b3"), f.step())
	f.publish(in("b1")...)
	f.report(in("b2 b3"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady)
	f.run("a1 b1", "failed")

	f.edit(checked("v1", slow))
	assert.Equal(t, in("a1 b1 b2 b3"), f.step(), "in every wave at once, past a sick canary")
	f.publish(in("a1 b1 b2 b3")...)
	f.run("a1 b1", "well")
	assert.Zero(t, f.plan().Wave, "nothing is left to soak for")

	f.edit(checked("v2", slow))
	assert.Equal(t, in("a1"), f.step(), "the abandoned change takes the waves again")
}

func TestHowFarBackARevertGoes(t *testing.T) {
	const all = "a1 b1 b2 b3 c1 c2"
	for _, c := range []struct {
		history    []string
		next, want string
	}{
		{[]string{"v1", "v2"}, "v1", all},
		{[]string{"v1", "v2", "v3"}, "v1", all},
		{[]string{"v1", "v2", "v3", "v4"}, "v1", "a1"},
		{[]string{"v1", "v2", "v1"}, "v2", "a1"},
		{[]string{"v1", "v2", "v3", "v2"}, "v1", all},
	} {
		f := newFleet(t, release("v1", "null"), ringed...)
		for _, version := range c.history {
			f.edit(release(version, "null"))
			f.settle()
		}
		f.edit(release(c.next, "null"))
		assert.Equal(t, in(c.want), f.step(), "%v, then %s", c.history, c.next)
	}
}

func (f *fleet) rollBack(repositories string) {
	f.report(in(repositories), v1alpha1.ReasonRolledBack, v1alpha1.ConditionStalled)
	for _, name := range in(repositories) {
		f.children[name].Status.Published = &v1alpha1.PublishedRevision{Name: name + ".rollback", Commit: "rollback"}
	}
}

func TestARollbackHaltsUntilAFix(t *testing.T) {
	const lenient = commitCheck + ", maxFailures: 100%"
	f := atV2(t, lenient)
	f.run("a1", "well")
	f.ship("b1 b2 b3")
	f.rollBack("b2")
	plan := f.plan()
	assert.Empty(t, plan.Writes, "whatever maxFailures allows")
	assert.True(t, plan.Halted)
	assert.Equal(t, v1alpha1.ReasonRolledBack, plan.Failing[0].Reason)

	f.edit(checked("v3", lenient))
	f.ship("a1")
	f.ship("b2 b1 b3")
	f.ship("c1 c2")
	assert.Zero(t, f.plan().Wave)
}

func TestWhatANewTargetWaitsFor(t *testing.T) {
	draft := func(f *fleet) { f.report(in("a1"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady) }
	for _, c := range []struct {
		reason  string
		arrange func(*fleet)
		waits   bool
	}{
		{"an unrelated draft on the canary", draft, false},
		{"that draft, before any rollout has been seen to finish", func(f *fleet) { draft(f); f.set.Status.Rollout = nil }, false},
		{"an unrelated failure", func(f *fleet) { f.fail(in("a1")...) }, false},
		{"the health of an unrelated release", func(f *fleet) { f.children["set-a1-app"].Status.Published.Commit = "hotfix" }, false},
		{"another new target", func(f *fleet) { f.register("a1 ring=canary", "a2 ring=canary"); f.step() }, false},
		{"the set's own change", func(f *fleet) { f.edit(checked("v2", commitCheck)); f.publish(f.step()...) }, true},
		{"a change that a target's label makes", func(f *fleet) {
			f.register("a1 ring=canary,size=big")
			f.publish(f.step()...)
		}, true},
		{"a rollback", func(f *fleet) { f.rollBack("a1") }, true},
	} {
		f := newFleet(t, checked("v1", commitCheck), "a1 ring=canary")
		f.set.Spec.Targets[0].Template.LabelExprs = []v1alpha2.MapExpr{{Key: "size", ValueExpr: "target.labels[?'size'].orValue('small')"}}
		f.ship("a1")
		f.step()
		c.arrange(f)
		known, err := f.in.List(fanout.RepositoryKind)
		require.NoError(t, err)
		f.in = inputs(append(known, repos("c1")...))
		f.step()
		assert.Equal(t, c.waits, f.children["set-c1-app"] == nil, c.reason)
	}
}
