package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/pkgvar/pkgvar/internal/cli/memory"
)

const (
	// extraGarbage is how much more than Go's default may pile up between two collections.
	extraGarbage = 64 << 20
	// smallestHeap is the heap below which Go does not collect. It grows with the GC percent too.
	smallestHeap = 4 << 20
)

// collectGarbageLazily lets a build, which keeps little but throws much YAML away, make more
// garbage between collections. Unlike a memory limit, this costs nothing when much is kept.
// Close to the process's limit it collects sooner. The user's own GOGC or GOMEMLIMIT wins.
func collectGarbageLazily() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.Usable())
		followLiveHeap(func(live uint64) { debug.SetGCPercent(gcPercent(live)) })
	}
}

// gcPercent is Go's default of 100, plus extraGarbage as a share of the live heap.
func gcPercent(live uint64) int { return 100 + int(100*extraGarbage/max(live, smallestHeap)) }

// followLiveHeap reports the live heap's bytes now and after each collection.
func followLiveHeap(report func(live uint64)) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	report(sample[0].Value.Uint64())
	// The next collection frees this object. It is a pointer, because tiny objects without one are freed in batches.
	runtime.AddCleanup(new(*byte), followLiveHeap, report)
}
