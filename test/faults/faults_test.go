// Package faults drives the variant controller through random spec changes and human actions
// while calls fail, caches lag and the process restarts.
package faults

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

const (
	quickSeeds   = "200"
	stepsPerSeed = 40
)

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
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("FAULT_SEEDS"), quickSeeds))
	require.NoError(t, err, "FAULT_SEEDS")
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			// The clock is a fake, so that the controller's back-off takes no time.
			synctest.Test(t, func(t *testing.T) { run(t, uint64(seed)) })
		})
	}
}
