package fanout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/fanout"
)

func at(t *testing.T, text string) time.Time {
	parsed, err := time.Parse(time.DateTime, text)
	require.NoError(t, err)
	return parsed
}

func TestAChangeStartsAndIsPublishedOnlyInsideAWindow(t *testing.T) {
	const nightly = `windows: [{cron: "0 22 * * *", duration: 2h}]`
	f := newFleet(t, release("v1", "null"), ringed...).settle()
	f.edit(checked("v2", nightly))
	f.register(append([]string{"c3"}, ringed...)...)
	require.Equal(t, in("c3"), f.step(), "a new site is no change")
	assert.Nil(t, f.order("c3").PublishBefore)
	assert.Equal(t, at(t, "2026-01-01 22:00:00"), f.set.Status.Rollout.NextWindowAt.Time)

	f.now = f.plan().WakeAt
	require.Equal(t, in("a1"), f.step())
	assert.Equal(t, at(t, "2026-01-02 00:00:00"), f.order("a1").PublishBefore.Time)
	assert.Nil(t, f.set.Status.Rollout.NextWindowAt)

	f.now = f.plan().WakeAt
	assert.Empty(t, f.plan().Writes, "the child knows when to stop")
	f.now = f.plan().WakeAt
	f.step()
	assert.Equal(t, at(t, "2026-01-03 00:00:00"), f.order("a1").PublishBefore.Time, "it goes on in the next")

	f.publish(in("a1")...)
	f.now = f.now.Add(3 * time.Hour)
	require.Empty(t, f.step())
	f.edit(checked("v1", nightly))
	require.Equal(t, in("a1"), f.step(), "going back does not wait")
	assert.Nil(t, f.order("a1").PublishBefore)
}

func TestARollbackWaitsForNoWindow(t *testing.T) {
	f := atV2(t, commitCheck+`, onFailure: rollback, windows: [{cron: "0 0 * * *", duration: 1h}]`)
	f.now = f.now.Add(5 * time.Hour)
	f.run("a1", "failed")
	f.step()
	assert.EqualValues(t, 1, f.order("a1").RollBackTo)
}

// In 2026 Paris goes from 02:00 to 03:00 on 29 March, and from 03:00 back to 02:00 on 25 October. All times are UTC.
func TestWindowsAcrossDaylightSavingTime(t *testing.T) {
	for _, c := range []struct{ reason, cron, now, opens, closes string }{
		{"winter", "0 22 * * *", "2026-03-28 12:00:00", "2026-03-28 21:00:00", ""},
		{"summer", "0 22 * * *", "2026-03-29 12:00:00", "2026-03-29 20:00:00", ""},
		{"winter again", "0 22 * * *", "2026-10-25 12:00:00", "2026-10-25 21:00:00", ""},
		{"a duration is elapsed time", "0 1 * * *", "2026-03-29 01:30:00", "", "2026-03-29 02:00:00"},
		{"a time that is skipped opens nothing", "30 2 * * *", "2026-03-28 12:00:00", "2026-03-30 00:30:00", ""},
		{"one that is repeated opens twice", "30 2 * * *", "2026-10-25 01:45:00", "", "2026-10-25 03:30:00"},
	} {
		f := newFleet(t, release("v1", "null"), ringed...).settle()
		f.edit(checked("v2", `windows: [{cron: "`+c.cron+`", duration: 2h, timeZone: Europe/Paris}]`))
		f.now = at(t, c.now)
		if f.step(); c.opens != "" {
			assert.Equal(t, at(t, c.opens), f.set.Status.Rollout.NextWindowAt.Time, c.reason)
		} else {
			assert.Equal(t, at(t, c.closes), f.order("a1").PublishBefore.Time, c.reason)
		}
	}
}

func TestMistakesInUnattendedFields(t *testing.T) {
	for fields, want := range map[string]string{
		"timeout: soon":   "spec.rollout.timeout",
		"onFailure: undo": "spec.rollout.onFailure",
		`windows: [{cron: "TZ=UTC", duration: 1h}]`:                           "windows[0].cron",
		`windows: [{cron: "@every 1h", duration: 1h}]`:                        "five fields",
		`windows: [{cron: "61 * * * *", duration: 1h}]`:                       "above maximum",
		`windows: [{cron: "0 0 30 2 *", duration: 1h}]`:                       "never comes",
		`windows: [{cron: "0 0 * * *", duration: 0s}]`:                        "windows[0].duration",
		`windows: [{cron: "0 0 * * *", duration: 1h, timeZone: Europe/Pari}]`: "windows[0].timeZone",
		`windows: [{cron: "0 0 * * *", duration: 1h, timeZone: Local}]`:       "windows[0].timeZone",
	} {
		assert.ErrorContains(t, fanout.Validate(newSet(t, checked("v1", fields))).ToAggregate(), want)
	}
}
