package fanout_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// The letter of a repository gives its wave.
var ringed = []string{"a1 ring=canary,stage=early", "b1 stage=early", "b2 stage=early", "b3 stage=early", "c1", "c2"}

func release(version, maxInFlight string) string {
	return fmt.Sprintf(`targets: [{repositorySelector: {}, template: {packageContext: {data: {version: %s}}}}],
		rollout: {waves: [{matchLabels: {ring: canary}}, {matchLabels: {stage: early}}], maxInFlight: %s}`, version, maxInFlight)
}

func in(repositories string) (names []string) {
	for repository := range strings.FieldsSeq(repositories) {
		names = append(names, "set-"+repository+"-app")
	}
	return names
}

// midway returns a fleet whose first wave has published v2, and whose b1 and b2 have just got it.
func midway(t *testing.T) *fleet {
	f := newFleet(t, release("v1", "2"), ringed...).settle()
	f.edit(release("v2", "2"))
	f.publish(f.step()...)
	require.Equal(t, in("b1 b2"), f.step())
	return f
}

func TestRolloutOrder(t *testing.T) {
	for _, c := range []struct{ reason, maxInFlight, want string }{
		{"a whole wave by default", "null", "a1 / b1 b2 b3 / c1 c2"},
		{"a count", "2", "a1 / b1 b2 / b3 / c1 c2"},
		{"a percentage of the set, rounded down", "45%", "a1 / b1 b2 / b3 / c1 c2"},
		{"at least one", "1%", "a1 / b1 / b2 / b3 / c1 / c2"},
	} {
		f := newFleet(t, release("v1", c.maxInFlight), ringed...)
		for _, version := range []string{"v1", "v2"} {
			f.edit(release(version, c.maxInFlight))
			for batch := range strings.SplitSeq(c.want, "/") {
				require.Equal(t, in(batch), f.step(), c.reason)
				require.Empty(t, f.step(), "%s: the status of the last generation does not count", c.reason)
				f.report(in(batch), v1alpha1.ReasonDraft, v1alpha1.ConditionReady)
				require.Empty(t, f.step(), "%s: a draft does not count", c.reason)
				f.publish(in(batch)...)
			}
			assert.Zero(t, f.plan().Wave, c.reason)
		}
	}
}

func TestFailureHalts(t *testing.T) {
	for reason, fail := range map[string]func(*fleet){
		"a stall":  func(f *fleet) { f.fail("set-b2-app") },
		"an error": func(f *fleet) { f.report(in("b2"), v1alpha1.ReasonError) },
	} {
		f := midway(t)
		f.publish("set-b1-app")
		fail(f)
		plan := f.plan()
		assert.Empty(t, plan.Writes, "%s keeps b3 from the free place", reason)
		assert.True(t, plan.Halted, reason)
		assert.Equal(t, 2, plan.Wave)
		assert.Equal(t, "set-b2-app", plan.Failing[0].Name)
		assert.Equal(t, v1alpha2.Counts{Desired: 6, Updated: 3, Ready: 2, Published: 2, Failing: 1}, plan.Counts)

		f.publish("set-b2-app")
		assert.Equal(t, in("b3"), f.step(), "the child's recovery from %s resumes", reason)
	}
}

func TestFixOrRevertResumes(t *testing.T) {
	for version, want := range map[string]string{"v3": "a1 / b2 b1 / b3 / c1 c2", "v1": "a1 b1 b2"} {
		f := midway(t)
		f.fail("set-b2-app")
		f.edit(release(version, "2"))
		for batch := range strings.SplitSeq(want, "/") {
			require.Equal(t, in(batch), f.step(), version)
			f.publish(in(batch)...)
		}
		assert.EqualValues(t, 6, f.plan().Counts.Published, version)
	}
}

func TestWhatHoldsLaterWaves(t *testing.T) {
	for reason, hold := range map[string]func(*fleet){
		"a suspended child": func(f *fleet) { f.children["set-b3-app"].Spec.Suspend = true },
		"a bad target": func(f *fleet) {
			f.set.Spec.Targets[0].Template.Downstream = &v1alpha2.DownstreamTemplate{RepoExpr: "target.name == 'b3' ? 'gone' : target.name"}
		},
	} {
		f := midway(t)
		hold(f)
		f.publish(in("b1 b2")...)
		f.step()
		assert.Empty(t, f.step(), reason)
		assert.Equal(t, 2, f.plan().Wave, reason)
	}
}

func TestMovedPackageStaysUntilItsWave(t *testing.T) {
	f := newFleet(t, release("v1", "null"), "a1 ring=canary", "b1 stage=early", "c1").settle()
	f.set.Spec.Targets[0].Template.Downstream = &v1alpha2.DownstreamTemplate{Package: "moved"}
	f.step()
	f.step()
	assert.Contains(t, f.names(), "set-c1-app")
	f.publish("set-a1-moved")
	assert.Equal(t, []string{"set-a1-moved", "set-b1-moved", "set-c1-moved"}, f.settle().names())
}

func TestRolloutsUnderRandomEvents(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		f, version := newFleet(t, release("v0", "2"), ringed...).settle(), "v0"
		has := func(name string) bool { return f.children[name].Spec.PackageContext.Data["version"] == version }
		for step := range 60 {
			switch name := f.names()[random.IntN(len(ringed))]; random.IntN(12) {
			case 0:
				version = fmt.Sprint("v", step+1) // never a revert, which does not wait
				f.edit(release(version, "2"))
			case 1:
				f.fail(name)
			default:
				f.publish(name)
			}
			for _, written := range f.step() {
				wave, inFlight := written[:len("set-a")], 0
				for name, child := range f.children {
					published := fanout.HealthOf(child).Published
					require.True(t, name >= wave || has(name) && published, "seed %d: %s was written before %s was done", seed, written, name)
					if strings.HasPrefix(name, wave) && has(name) && !published {
						inFlight++
					}
				}
				require.LessOrEqual(t, inFlight, 2, "seed %d", seed)
			}
		}
		f.publish(f.names()...)
		require.EqualValues(t, len(ringed), f.settle().plan().Counts.Published, "seed %d", seed)
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		var repositories []string
		for i := range size {
			repositories = append(repositories, fmt.Sprintf("r%d region=x%d", i, i%7))
		}
		f := newFleet(b, `rollout: {}, targets: [{repositorySelector: {}, template: {pipeline: {mutators: [
			{image: set-namespace, configMapExprs: [{key: namespace, valueExpr: "repository.labels.region + '-ns'"}]}]}}}]`, repositories...).settle()
		b.Run(fmt.Sprint("expand/", size), func(b *testing.B) {
			for b.Loop() {
				f.expand()
			}
		})
		expansion, observed := f.expand(), fanout.Observed{Children: slices.Collect(maps.Values(f.children))}
		b.Run(fmt.Sprint("plan/", size), func(b *testing.B) {
			for b.Loop() {
				expansion.Plan(f.set, observed)
			}
		})
	}
}
