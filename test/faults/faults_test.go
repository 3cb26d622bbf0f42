// Package faults drives the variant controller through random spec changes and human actions
// while calls fail, caches lag and the process restarts.
package faults

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

const (
	quickSeeds   = "200"
	stepsPerSeed = 40
)

// Most of a seed's time would go to parsing the same few texts, and to collecting them from a tiny heap.
func TestMain(m *testing.M) {
	yamledit.Remember(16 << 20)
	debug.SetGCPercent(400)
	m.Run()
}

func TestFaults(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) { runVariant(t, seed, setting{}) })
}

func TestFleetFaults(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) { runFleet(t, seed, setting{}) })
}

func TestFaultsOnNewerPorch(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		if seed%3 == 0 {
			runFleet(t, seed, newerSetting(seed))
		} else {
			runVariant(t, seed, newerSetting(seed))
		}
	})
}

// setting is the Porch of a run.
type setting struct {
	version porchdouble.Version
	// onV1Alpha2 is where the repositories start, and migrates has each move to the other API.
	onV1Alpha2, migrates        bool
	databaseCache, rendersLater bool
	// pipeline, if set, is what a render that succeeds does to the files.
	pipeline func(krm.Files) krm.Files
}

// newerSetting puts two runs in five on v1alpha2, one on v1alpha1 with either cache, and has one migrate each way.
func newerSetting(seed uint64) setting {
	return setting{
		version: porchdouble.June2026 + porchdouble.Version(seed%2), onV1Alpha2: seed%5 < 3, migrates: seed%5 == 2 || seed%5 == 3, databaseCache: seed%20 == 4 || seed%20 == 9,
	}
}

func runVariant(t *testing.T, seed uint64, porch setting) {
	w := newWorldOn(t, seed, porch)
	for range stepsPerSeed {
		w.step()
	}
	w.calmDown()
	w.checkConverged()
	w.checkNothingLost()
	w.checkAtRest()
}

func forEachSeed(t *testing.T, run func(t *testing.T, seed uint64)) {
	seeds, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULT_SEEDS"), quickSeeds), 10, 32)
	require.NoError(t, err, "FAULT_SEEDS")
	first, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULT_FIRST_SEED"), "0"), 10, 32)
	require.NoError(t, err, "FAULT_FIRST_SEED")
	for seed := first; seed < first+seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			// The clock is a fake, so that the controller's back-off takes no time.
			synctest.Test(t, func(t *testing.T) { run(t, seed) })
		})
	}
}
