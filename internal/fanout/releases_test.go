package fanout_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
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

func TestOnlyGoingBackFromAnUnfinishedReleaseSkipsTheWaves(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	f.edit(release("v2", "null"))
	f.settle().edit(release("v1", "null"))
	assert.Equal(t, in("a1"), f.step(), "after two healthy rollouts, switching back is a change")

	f = midway(t)
	f.edit(release("v3", "null"))
	f.publish(f.step()...)
	f.edit(release("v1", "1"))
	assert.Equal(t, in("a1 b1 b2"), f.step(), "past two unfinished releases")

	f = atV2(t, commitCheck)
	f.run("a1", "well")
	f.ship("b1 b2 b3")
	f.run("b1", "failed")
	f.step()
	f.edit(checked("v3", commitCheck))
	f.ship("a1")
	f.ship("b1 b2 b3")
	f.edit(checked("v2", commitCheck))
	assert.Equal(t, in("a1"), f.step(), "a failed release is no way back")
}

// states returns those of the set's releases, the newest first.
func (f *fleet) states() string {
	var states []string
	for _, r := range f.set.Status.Releases {
		states = append(states, fmt.Sprint(r.Number, " ", r.State))
	}
	return strings.Join(states, ", ")
}

func (f *fleet) order(repository string) v1alpha1.ReleaseOrder {
	return *cmp.Or(f.children[in(repository)[0]].Spec.Release, &v1alpha1.ReleaseOrder{})
}

func (f *fleet) version(repository string) string {
	if child := f.children[in(repository)[0]]; child != nil {
		return child.Spec.PackageContext.Data["version"]
	}
	return ""
}

func (f *fleet) template() *v1alpha2.Template { return f.set.Spec.Targets[0].Template }

func (f *fleet) resume() {
	f.set.Annotations = map[string]string{v1alpha1.ResumeAnnotation: fanout.ResumeRequest(f.set.Status.Releases[0].Number, f.now.String())}
}

// rollBack has children report a rollback to the revision of a number.
func (f *fleet) rollBack(repositories string, to int64) {
	f.report(in(repositories), v1alpha1.ReasonRolledBack, v1alpha1.ConditionStalled)
	for _, name := range in(repositories) {
		status := &f.children[name].Status
		status.Published = &v1alpha1.PublishedRevision{Name: name + ".rollback", Commit: "rollback", Revision: status.Published.Revision + 1}
		status.Rollback = &v1alpha1.Rollback{Name: status.Published.Name, Revision: to}
	}
}

func TestASetKeepsItsLastReleasesAndTheLastGoodOne(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	f.edit(release("v2", "null"))
	f.step()
	f.edit(release("v3", "null"))
	f.fail(f.step()...)
	f.step()
	assert.Equal(t, "3 Failed, 2 Superseded, 1 Good", f.states())
	for i := range 20 {
		f.edit(release(fmt.Sprint("w", i), "null"))
		f.fail(f.step()...)
		f.step()
	}
	require.Len(t, f.set.Status.Releases, 10)
	assert.Len(t, f.snapshots, 10, "the templates of forgotten releases go")
	good, _ := fanout.LastGood(f.set.Status.Releases)
	assert.EqualValues(t, 1, good.Number)
	wayBack, _ := fanout.ArrivalsOf(f.children["set-a1-app"]).After(good.Number)
	assert.EqualValues(t, 1, wayBack.From)
	assert.LessOrEqual(t, len(fanout.ArrivalsOf(f.children["set-a1-app"])), 11)
}

var twoCanaries = append([]string{"a2 ring=canary"}, ringed...)

// sickCanary returns a fleet whose a1 has failed v2, while a2 runs it well.
func sickCanary(t *testing.T, fields string) *fleet {
	f := newFleet(t, checked("v1", commitCheck), twoCanaries...)
	for _, wave := range []string{"a1 a2", "b1 b2 b3", "c1 c2"} {
		f.ship(wave)
	}
	f.edit(checked("v2", commitCheck+fields))
	f.ship("a1 a2")
	f.run("a1", "failed")
	require.Empty(t, f.step())
	require.Equal(t, "2 Failed, 1 Good", f.states())
	return f
}

func TestAFailureBelongsToTheRelease(t *testing.T) {
	without := slices.DeleteFunc(slices.Clone(twoCanaries), func(r string) bool { return strings.HasPrefix(r, "a1") })
	annotate := func(f *fleet) { f.template().Annotations = map[string]string{"incident": "42"} }
	for reason, happen := range map[string]func(*fleet){
		"the sick canary is relabelled": func(f *fleet) { f.register(append(without, "a1")...) },
		"its Repository goes":           func(f *fleet) { f.register(without...) },
		"and comes back":                func(f *fleet) { f.register(without...); f.step(); f.register(twoCanaries...) },
		"its child is deleted":          func(f *fleet) { delete(f.children, "set-a1-app") },
		"its status is lost":            func(f *fleet) { f.children["set-a1-app"].Status = v1alpha1.PackageVariantStatus{} },
		"its agent's object goes":       func(f *fleet) { delete(f.agents.objects, "a1") },
		"there is no news":              func(f *fleet) { f.agents.err = errors.New("down") },
		"the set's status is lost":      func(f *fleet) { f.register(without...); f.set.Status = v1alpha2.PackageVariantSetStatus{} },
		"an annotation is added":        annotate,
		"it leaves, and then that":      func(f *fleet) { f.register(without...); f.step(); annotate(f) },
		"the upstream gets another name": func(f *fleet) {
			f.register(without...)
			f.set.Spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1)}
		},
		"another site gets an override": func(f *fleet) {
			f.register(without...)
			f.set.Spec.Overrides = decode[[]v1alpha2.Override](t, "[{repositories: [{name: c1}], template: {packageContext: {data: {size: big}}}}]")
		},
		"other sites get one by their labels": func(f *fleet) {
			f.register(without...)
			f.set.Spec.Overrides = overrideFor(t, "{key: ring, operator: DoesNotExist}")
		},
		"the release comes again, and then it leaves": func(f *fleet) {
			f.edit(checked("v1", commitCheck))
			f.ship("a1 a2")
			f.edit(checked("v2", commitCheck))
			require.Equal(t, in("a1 a2"), f.step())
			f.register(without...)
		},
		"it leaves, and the release comes again": func(f *fleet) {
			f.register(without...)
			f.edit(checked("v1", commitCheck))
			f.ship("a2")
			f.edit(checked("v2", commitCheck))
		},
	} {
		f := sickCanary(t, "")
		happen(f)
		for range 3 {
			f.step()
			f.publish(in("a2")...)
			f.run("a2", "well")
		}
		assert.True(t, f.plan().Failed, reason)
		assert.Equal(t, "set-a1-app", f.plan().Failing[0].Name, reason)
		assert.Equal(t, "v1", f.version("b1"), reason)
	}
}

func overrideFor(t *testing.T, expression string) []v1alpha2.Override {
	return decode[[]v1alpha2.Override](t, "[{selector: {matchExpressions: ["+expression+"]}, template: {packageContext: {data: {size: big}}}}]")
}

func TestNoChildGoesBackToFilesThatHaveFailed(t *testing.T) {
	f := sickCanary(t, "")
	f.edit(checked("v3", commitCheck))
	f.step()
	f.publish(in("a1")...)
	f.run("a1", "well")
	// The second try of v2 is superseded before it can fail again.
	for _, version := range []string{"v2", "v4"} {
		f.edit(checked(version, commitCheck))
		require.ElementsMatch(t, in("a1 a2"), f.step())
		f.publish(in("a2")...)
	}
	f.register(append([]string{"a2", "a3 ring=canary"}, ringed[1:]...)...)
	f.edit(checked("v2", commitCheck))
	f.step()
	assert.True(t, f.plan().Failed)
	assert.Equal(t, "v4", f.version("a2"))
}

func TestWhatEndsAHalt(t *testing.T) {
	f := sickCanary(t, "")
	f.run("a1", "well")
	assert.Equal(t, in("b1 b2 b3"), f.step(), "a recovery")
	assert.Equal(t, "2 RollingOut, 1 Good", f.states())
	assert.Empty(t, f.order("a2").Hold)

	f = sickCanary(t, "")
	f.register(slices.Delete(slices.Clone(twoCanaries), 1, 2)...)
	f.edit(checked("v3", commitCheck))
	f.ship("a2")
	assert.Equal(t, in("b1 b2 b3"), f.step(), "other files, though the child has left")

	f = sickCanary(t, "")
	f.register(slices.Delete(slices.Clone(twoCanaries), 1, 2)...)
	f.set.Spec.Overrides = overrideFor(t, "{key: ring, operator: Exists}")
	f.ship("a2")
	assert.Equal(t, in("b1 b2 b3"), f.step(), "an override that the child would have had")

	f = sickCanary(t, "")
	f.resume()
	f.ship("b1 b2 b3")
	f.run("b2", "failed")
	assert.Empty(t, f.step(), "a resume is for the failures that were there")
	f.edit(checked("v3", commitCheck))
	f.ship("a1 a2")
	f.run("a1", "failed")
	assert.Empty(t, f.step(), "and for that release")
}

func TestAnUpstreamCommitThatAltersNoFileEndsNoHalt(t *testing.T) {
	for _, track := range []string{"head", "latest"} {
		f, commits := newFleet(t, "upstream: {repo: bp, package: app, track: "+track+"}, "+checked("v1", commitCheck), twoCanaries...), 0
		commit := func(files string) {
			commits++
			f.in.Upstream, f.upstreamFiles = &porch.PackageRevision{Spec: porch.RevisionSpec{WorkspaceName: fmt.Sprint("v", commits)}}, files
			f.in.Upstream.Status.SelfLock = &porch.Lock{Git: &porch.GitLock{Commit: fmt.Sprintf("%040d", commits)}}
		}
		commit("good")
		for _, wave := range []string{"a1 a2", "b1 b2 b3", "c1 c2"} {
			f.ship(wave)
		}
		commit("bad")
		f.ship("a1 a2")
		f.run("a1", "failed")
		require.Empty(t, f.step(), track)
		f.register(slices.Delete(slices.Clone(twoCanaries), 1, 2)...)
		for range 12 {
			commit("bad")
			require.Empty(t, f.step(), track)
			require.True(t, f.plan().Failed, track)
			require.NotEmpty(t, f.order("a2").Hold, track)
		}
		commit("mended")
		f.ship("a2")
		assert.Empty(t, f.order("a2").Hold, track)
		f.ship("b1 b2 b3")
		f.ship("c1 c2")
		for range 12 {
			commit("mended")
			f.step()
		}
		good, _ := fanout.LastGood(f.set.Status.Releases)
		assert.EqualValues(t, 1, good.Number, "%s: it is nothing to roll back either", track)
	}
}

func TestAHealthyWaveDoesNotVouchForAChildThatItExcuses(t *testing.T) {
	f := sickCanary(t, ", soak: 1h")
	f.edit(checked("v2", commitCheck+", soak: 1h, maxFailures: 1"))
	f.step()
	require.NotNil(t, f.set.Status.Rollout.Waves[0].HealthySince)
	f.agents.unordered, f.agents.trails = []string{"x"}, nil
	f.agentSays("a1", "x", "well")
	f.agentSays("a2", "x", "well")
	assert.EqualValues(t, 1, f.plan().Rollout.Waves[0].Healthy, "only a2 has been seen to run its revision")
}

func TestOnlyAFaultOfTheReleaseIsRemembered(t *testing.T) {
	for reason, remembered := range map[string]bool{v1alpha1.ReasonRenderFailed: true, v1alpha1.ReasonMergeConflict: false, v1alpha1.ReasonDownstreamExists: false} {
		f := midway(t)
		f.publish(in("b1")...)
		f.report(in("b2"), reason, v1alpha1.ConditionStalled)
		f.register(slices.Delete(slices.Clone(ringed), 2, 3)...) // before a plan has seen it
		assert.Equal(t, remembered, len(f.step()) == 0, reason)
	}
}

func TestAWaveThatMatchesNoTargetHaltsAChange(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	misspelt := func(version string) string { return strings.Replace(release(version, "null"), "canary", "canery", 1) }
	f.edit(misspelt("v1"))
	assert.False(t, f.plan().Halted, "there is no change")
	f.edit(misspelt("v2"))
	assert.Empty(t, f.step())
	plan := f.plan()
	assert.True(t, plan.Halted && plan.EmptyWave)
	assert.Equal(t, 1, plan.Wave)
	f.edit(release("v2", "null"))
	assert.Equal(t, in("a1"), f.step())

	assert.Empty(t, newFleet(t, misspelt("v1"), ringed...).step(), "a new set may be a restored one, whose canary is yet to be registered")
}

func TestAFailedReleaseHoldsItsDrafts(t *testing.T) {
	f := midway(t)
	f.report(in("b1"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady)
	f.fail(in("b2")...)
	f.step()
	assert.Equal(t, "release 2 of the set set has failed", f.order("b1").Hold)
	assert.Empty(t, f.order("b2").Hold, "it must be able to recover")
	assert.Empty(t, f.order("b3").Hold, "it does not have the release")

	f.edit(release("v3", "2"))
	f.publish(f.step()...)
	assert.Empty(t, f.order("a1").Hold)
	assert.NotEmpty(t, f.order("b1").Hold, "until the fix reaches it")
}

func TestAFailureReachesTheReleaseThatHadTheSameFiles(t *testing.T) {
	f := atV2(t, commitCheck+", onFailure: rollback")
	f.run("a1", "well")
	require.Equal(t, in("b1 b2 b3"), f.step())
	f.report(in("b1"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady)
	f.publish(in("b2")...)
	f.template().Annotations = map[string]string{"note": "x"}
	f.ship("a1")
	f.run("a1", "failed")
	require.Empty(t, f.step())
	assert.Equal(t, "3 Failed, 2 Failed, 1 Good", f.states())
	assert.NotEmpty(t, f.order("b1").Hold)
	assert.EqualValues(t, 1, f.order("b2").RollBackTo)
	assert.Empty(t, f.order("c1"))
}

func TestAChangeThatAltersNoFileRestartsNoTimeout(t *testing.T) {
	f := atV2(t, commitCheck+", timeout: 10m")
	f.now = f.now.Add(9 * time.Minute)
	f.template().Annotations = map[string]string{"note": "x"}
	require.Equal(t, in("a1"), f.step())
	child := f.children["set-a1-app"]
	child.Status.Published.SpecDigest = child.Spec.Digest() // It needs no new revision.
	f.publish(child.Name)
	f.now = f.now.Add(time.Minute)
	assert.True(t, f.plan().Failed)
}

func TestARollbackHaltsUntilAFixOrAResume(t *testing.T) {
	const lenient = commitCheck + ", maxFailures: 100%"
	rolledBack := func() *fleet {
		f := atV2(t, lenient)
		f.run("a1", "well")
		f.ship("b1 b2 b3")
		f.rollBack("a1 b2", 1)
		require.Empty(t, f.step(), "whatever maxFailures allows")
		assert.Equal(t, v1alpha1.ReasonRolledBack, f.plan().Failing[0].Reason)
		return f
	}
	f := rolledBack()
	f.edit(checked("v3", lenient))
	f.ship("a1")
	f.ship("b2 b1 b3")
	f.ship("c1 c2")
	assert.Zero(t, f.plan().Wave)

	f = rolledBack()
	f.resume()
	require.Equal(t, in("a1"), f.step(), "each takes the release again in its wave")
	assert.Equal(t, "set-a1-app.rollback", f.children["set-a1-app"].Annotations[v1alpha1.ResumeAnnotation])
	require.Empty(t, f.step())
	f.publish(in("a1")...)
	f.run("a1", "well")
	f.ship("b2")
	f.ship("c1 c2")
	f.step()
	assert.Equal(t, "2 Good, 1 Good", f.states())
}

func TestARollbackFailsEveryReleaseThatItGoesPast(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	for _, version := range []string{"v2", "v3"} {
		f.edit(release(version, "null"))
		f.settle()
	}
	f.rollBack("a1", 1)
	f.register(append([]string{"c3"}, ringed...)...)
	f.step()
	assert.Equal(t, "3 Failed, 2 Failed, 1 Good", f.states())
	assert.Equal(t, "v1", f.version("c3"))
}

func TestOnFailureRollsBackOnce(t *testing.T) {
	assert.Zero(t, sickCanary(t, "").order("a1").RollBackTo, "the default only halts")

	f := sickCanary(t, ", onFailure: rollback")
	for repository, want := range map[string]int64{"a1": 1, "a2": 1, "b1": 0} {
		assert.Equal(t, want, f.order(repository).RollBackTo, repository)
	}
	f.run("a1", "well")
	assert.Empty(t, f.step(), "a rollback that has begun is finished")
	f.rollBack("a1 a2", 1)
	f.run("a1 a2", "well")
	assert.Empty(t, f.step(), "health on the old release does not bring the new one back")

	f.resume()
	f.ship("a1 a2")
	f.run("a1", "failed")
	assert.Empty(t, f.step())
	assert.Zero(t, f.order("a1").RollBackTo, "the second failure only halts")

	f = sickCanary(t, ", onFailure: rollback")
	f.edit(checked("v1", commitCheck+", onFailure: rollback"))
	f.ship("a1 a2")
	f.run("a1", "failed")
	f.step()
	assert.Zero(t, f.order("a1").RollBackTo, "going back is not rolled back")
}

func TestASourceThatChangesWhileNoChildExistsTakesTheWaves(t *testing.T) {
	f := newFleet(t, strings.Replace(release("v1", "null"), "template: {", "template: {injectors: [{name: shared}], ", 1), ringed...)
	f.sources["shared"] = "good"
	f.settle().sources["shared"] = "bad"
	clear(f.children)

	f.step()

	assert.Equal(t, "2 RollingOut, 1 Good", f.states())
	assert.Equal(t, "bad", f.order("a1").Sources[0].Digest)
	assert.Equal(t, "good", f.order("c1").Sources[0].Digest)
}

func TestASourceThatChangesWhileNoTargetReadsItTakesTheWaves(t *testing.T) {
	f := newFleet(t, strings.Replace(release("v1", "null"), "template: {", "template: {injectors: [{name: shared}], ", 1), ringed...)
	f.sources["shared"] = "good"
	f.settle().register()
	clear(f.children)
	f.step()
	f.sources["shared"] = "bad"
	f.register(ringed...)

	f.step()

	assert.Equal(t, "bad", f.order("a1").Sources[0].Digest)
	assert.Equal(t, "good", f.order("c1").Sources[0].Digest)
}

// sickOfItsSource is sickCanary for a source's data.
func sickOfItsSource(t *testing.T) *fleet {
	f := newFleet(t, checked("v1", commitCheck), twoCanaries...)
	f.template().Injectors = []v1alpha2.InjectorTemplate{{Name: "shared"}}
	f.sources["shared"] = "good"
	for _, wave := range []string{"a1 a2", "b1 b2 b3", "c1 c2"} {
		f.ship(wave)
	}
	f.sources["shared"] = "bad"
	f.ship("a1 a2")
	f.run("a1", "failed")
	f.step()
	return f
}

func TestAFailureOutlastsASourceThatComesBackWhileThereIsNoTarget(t *testing.T) {
	f := sickOfItsSource(t)
	f.sources["shared"] = "good"
	f.ship("a1 a2")
	f.step()
	require.Equal(t, "3 Good, 2 Failed, 1 Good", f.states())
	f.register()
	clear(f.children)
	f.sources["shared"] = "bad"
	f.step()
	f.register(append([]string{"a2 ring=canary"}, ringed[1:]...)...)
	assert.True(t, f.plan().Failed)
}

func TestAFailureOutlastsASourceThatChangesAndChangesBack(t *testing.T) {
	f := sickOfItsSource(t)
	// No child that is left has the failed data, so none is outdated by its change.
	f.register(ringed[1:]...)
	f.step()
	f.sources["shared"] = "other"
	f.step()
	f.sources["shared"] = "bad"
	f.register(append([]string{"a2 ring=canary"}, ringed[1:]...)...)
	f.step()
	assert.True(t, f.plan().Failed)
	assert.Equal(t, "set-a1-app", f.plan().Failing[0].Name)
}

func TestAChangeToASourceTakesTheWaves(t *testing.T) {
	for reason, uses := range map[string]string{
		"an injected object":     "injectors: [{name: shared}]",
		"a template's ConfigMap": "resources: [{name: base, configMapRef: {name: shared, key: k}}]",
		"a patch's":              "patches: [{configMapRef: {name: shared, key: k}}]",
		"a label layer's":        "namespaceLabels: [{configMapRef: {name: shared, key: k}}]",
	} {
		spec := strings.Replace(release("v1", "null"), "template: {", "template: {"+uses+", ", 1)
		f := newFleet(t, spec, ringed...)
		f.sources["shared"] = "good"
		f.settle().sources["shared"] = "bad"
		require.Equal(t, in("a1"), f.step(), reason)
		f.fail(in("a1")...)
		f.register(append([]string{"c3"}, ringed...)...)
		require.Equal(t, in("c3"), f.step(), reason)
		for repository, want := range map[string]string{"a1": "bad", "b1": "good", "c3": "good"} {
			assert.Equal(t, want, f.order(repository).Sources[0].Digest, "%s on %s", reason, repository)
		}
		f.sources["shared"] = "mended"
		assert.Equal(t, in("a1"), f.step(), reason)
		assert.Equal(t, "3 RollingOut, 2 Failed, 1 Good", f.states(), reason)

		f.set.Spec.Rollout = nil
		f.step()
		assert.Empty(t, f.order("b1"), "%s: with no rollout, children read it live", reason)
	}
}

func TestANewTargetGetsWhatItsWaveRuns(t *testing.T) {
	next := func(f *fleet) { f.edit(checked("v2", commitCheck)); f.ship("a1") }
	for _, c := range []struct {
		reason, labels, want string
		arrange              func(*fleet)
	}{
		{"at rest", "", "v1", func(*fleet) {}},
		{"beside a draft", "", "v1", func(f *fleet) { f.report(in("a1"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady) }},
		{"beside a later failure of a good release", "", "v1", func(f *fleet) { f.fail(in("a1")...) }},
		{"in a wave that waits", "", "v1", next},
		{"in the wave that has its turn", "stage=early", "v2", next},
		{"in a wave that is done", "ring=canary", "v2", func(f *fleet) { next(f); f.step() }},
		{"during a halt", "ring=canary", "v1", func(f *fleet) { next(f); f.run("a1", "failed") }},
		{"after a rollback", "", "v1", func(f *fleet) { next(f); f.rollBack("a1", 1) }},
	} {
		f := newFleet(t, checked("v1", commitCheck), ringed...)
		for _, wave := range []string{"a1", "b1 b2 b3", "c1 c2"} {
			f.ship(wave)
		}
		f.step()
		c.arrange(f)
		f.register(append([]string{"new " + c.labels}, ringed...)...)
		f.step()
		assert.Equal(t, c.want, f.version("new"), c.reason)
		assert.Empty(t, f.order("new").Hold, c.reason)
	}
}

func TestAListedTargetGetsItsEntrysEarlierTemplate(t *testing.T) {
	spec := func(version, more string) string {
		return fmt.Sprintf(`rollout: {waves: [{matchLabels: {ring: canary}}]}, targets: [
			{repositories: [{name: a1}], template: {packageContext: {data: {version: canary-%s}}}},
			{repositories: [{name: c1}%s], template: {packageContext: {data: {version: %[1]s}}}}]`, version, more)
	}
	f := newFleet(t, spec("v1", ""), ringed...).settle()
	f.edit(spec("v2", ", {name: c2}"))
	f.step()
	assert.Equal(t, "v1", f.version("c2"))
}

func TestANewTargetGetsTheCommitOfABranchThatTheOthersTook(t *testing.T) {
	head := func(commit string) *porch.PackageRevision {
		revision := &porch.PackageRevision{Spec: porch.RevisionSpec{WorkspaceName: "main", Revision: porch.BranchHead}}
		revision.Name, revision.Status.SelfLock = "bp.app.main", &porch.Lock{Git: &porch.GitLock{Commit: commit}}
		return revision
	}
	tested, untested := strings.Repeat("a", 40), strings.Repeat("b", 40)
	f := newFleet(t, "upstream: {repo: bp, package: app}, "+release("v1", "null"), ringed...)
	f.in.Upstream = head(tested)
	for _, child := range f.settle().children {
		assert.Empty(t, child.Spec.Upstream.Commit)
		child.Status.Upstream = &v1alpha1.ResolvedUpstream{Name: "bp.app.main", Commit: tested}
	}
	f.in.Upstream = head(untested)
	f.register(append([]string{"c3"}, ringed...)...)
	f.settle()
	assert.Equal(t, tested, f.children["set-c3-app"].Spec.Upstream.Commit)
	assert.True(t, f.expand().Wants(f.children["set-c3-app"]))
	assert.Equal(t, "1 Good", f.states())
}

func TestAChangeToOneSiteIsAReleaseThatReachesOnlyIt(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...)
	f.template().PackageContext.DataExprs = []v1alpha2.MapExpr{{Key: "size", ValueExpr: "target.labels[?'size'].orValue('small')"}}
	f.settle().register(append([]string{"c2 size=big"}, ringed[:5]...)...)
	f.settle()
	f.template().Annotations = map[string]string{"note": "x"}
	good, _ := fanout.LastGood(f.settle().set.Status.Releases)
	require.EqualValues(t, 1, good.Number, "a release that changes no file is nothing to roll back")
	for repository, want := range map[string]int64{"c2": 2, "c1": 3} {
		arrival, _ := fanout.ArrivalsOf(f.children[in(repository)[0]]).After(good.Number)
		assert.Equal(t, want, arrival.Release)
	}
}

func TestNoNewsKeepsTheLastVerdict(t *testing.T) {
	for _, c := range []struct {
		reason, state, want string
		silence             error
	}{
		{"a pass soaks on", "well", "b1 b2 b3", errNoNews},
		{"a halt stays", "failed", "", errNoNews},
		{"no verdict stays none", "", "", errNoNews},
		{"a controller that can read nothing opens no wave", "well", "", errors.New("forbidden")},
	} {
		f := atV2(t, commitCheck+", soak: 30m")
		if c.state != "" {
			f.run("a1", c.state)
		}
		require.Empty(t, f.step(), c.reason)
		f.agents.err, f.now = c.silence, f.now.Add(10*time.Minute)
		require.Empty(t, f.step(), c.reason)
		f.now = f.now.Add(20 * time.Minute)
		assert.Equal(t, c.state == "failed", f.plan().Halted, c.reason)
		assert.Equal(t, in(c.want), f.step(), c.reason)
	}
}

func TestTimeout(t *testing.T) {
	for limit, want := range map[string]string{"0": "", "1": "b1 b2 b3"} {
		f := atV2(t, commitCheck+", timeout: 10m, maxFailures: "+limit)
		assert.Equal(t, f.now.Add(10*time.Minute), f.plan().WakeAt.UTC())
		f.now = f.now.Add(10*time.Minute - time.Second)
		assert.Empty(t, f.plan().Failing)
		f.now = f.now.Add(time.Second)
		f.agents.err = errors.New("down")
		assert.Empty(t, f.plan().Failing, "the controller's own outage fails nobody")
		f.agents.err = nil
		assert.Equal(t, in(want), f.step())
		assert.Equal(t, v1alpha2.ReasonTimedOut, f.plan().Failing[0].Reason)
		f.run("a1", "well")
		assert.Empty(t, f.plan().Failing, "it recovers")
	}
}

func TestARolloutThatAnEarlierVersionFinishedIsGood(t *testing.T) {
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	var history struct{ Releases []struct{ Digest string } }
	require.NoError(t, json.Unmarshal(f.history, &history))
	f.history, f.set.Status = []byte("{}"), v1alpha2.PackageVariantSetStatus{Rollout: &v1alpha2.RolloutStatus{FinishedDigest: history.Releases[0].Digest}}
	for _, child := range f.children {
		child.Annotations["config.porch.kpt.dev/earlier-specs"] = "0123"
		delete(child.Annotations, v1alpha2.ReleasesAnnotation)
	}
	f.fail(in("a1")...)
	assert.Empty(t, f.plan().Writes)
	f.step()
	assert.Equal(t, "1 Good", f.states())
}

func TestAThousandSitesWithTheirOwnSourcesFitInOneObject(t *testing.T) {
	var repositories []string
	for i := range 1000 {
		repositories = append(repositories, fmt.Sprint("site", i))
	}
	spec := func(version int) string {
		return fmt.Sprintf("rollout: {}, targets: [{repositorySelector: {}, template: {injectors: [{nameExpr: target.name}], packageContext: {data: {version: v%d}}}}]", version)
	}
	f := newFleet(t, spec(0), repositories...)
	for _, name := range repositories {
		f.sources[name] = fmt.Sprintf("%020s", name)
	}
	f.settle()
	for version := range 2 {
		f.edit(spec(version + 1))
		f.fail(f.step()...)
		f.step()
	}
	var history struct{ Releases []json.RawMessage }
	require.NoError(t, json.Unmarshal(f.history, &history))
	assert.Less(t, len(history.Releases[0])+9*len(history.Releases[1]), 1<<20, "ten releases that failed everywhere, even before they are compressed")
}
