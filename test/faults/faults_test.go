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

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const (
	quickSeeds   = "200"
	stepsPerSeed = 40
)

// Most of a seed's time would go to parsing the same few texts, and to collecting them from a tiny heap.
func TestMain(m *testing.M) {
	yamledit.Remember(1 << 20)
	debug.SetGCPercent(400)
	m.Run()
}

func TestFaults(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		w := newWorld(t, seed)
		for range stepsPerSeed {
			w.step()
		}
		w.calmDown()
		w.checkConverged()
		w.checkNothingLost()
		w.checkAtRest()
	})
}

func TestFleetFaults(t *testing.T) { forEachSeed(t, runFleet) }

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
