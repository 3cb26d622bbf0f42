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
	for live, want := range map[uint64]int{0: 3300, 32 << 20: 500, 128 << 20: 200, 1 << 30: 112} {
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
