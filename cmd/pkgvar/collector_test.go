package main

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGCPercentAllowsTheSameExtraGarbageAtAnySize(t *testing.T) {
	for live, want := range map[uint64]int{0: 1700, 32 << 20: 300, 128 << 20: 150, 1 << 30: 106} {
		assert.Equal(t, want, gcPercent(live), "%d bytes", live)
	}
}

func TestTheLiveHeapIsFollowedUpAndDown(t *testing.T) {
	const size = 64 << 20
	var isLarge atomic.Bool
	followLiveHeap(func(live uint64) { isLarge.Store(live >= size) })
	await := func(large bool) {
		require.Eventually(t, func() bool { runtime.GC(); return isLarge.Load() == large }, time.Minute, time.Millisecond)
	}
	kept := make([]byte, size)
	await(true)
	runtime.KeepAlive(kept)
	await(false)
}
