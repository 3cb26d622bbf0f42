// Package memory keeps a command within the memory that its process may use. Go cannot recover
// from running out, so what a package will need is estimated before any of it is parsed.
package memory

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// These are the measured bytes that the costliest derivation takes: the diff of an upgrade with edits and a pipeline.
const (
	perByte     = 8
	perLine     = 100
	perYAMLByte = 16
	perEntry    = 4000
	// perInputEntry is for manifests, which are parsed once and kept.
	perInputEntry = 500
)

// Usable returns the bytes that the heap may take. It leaves a quarter of the machine's, the container's or the
// process's limit for the program itself, its scripts and the collector's delay.
var Usable = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt64)
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromUlimit} {
		if found, err := find(); err == nil {
			limit = min(limit, found)
		}
	}
	return int64(limit / 4 * 3)
})

// Budget shares memory among the packages that are derived at once. It is safe for concurrent use.
type Budget struct {
	total int64
	free  *semaphore.Weighted
}

// NewBudget returns a Budget of so many bytes.
func NewBudget(bytes int64) *Budget {
	return &Budget{bytes, semaphore.NewWeighted(bytes)}
}

// Take waits for the memory to derive a package from these versions of it, and refuses one that could not be derived even alone.
func (b *Budget) Take(ctx context.Context, versions ...krm.Files) (release func(), err error) {
	var need int64
	var costliest string
	for _, files := range versions {
		if bytes, name := toDerive(files); bytes > need {
			need, costliest = bytes, name
		}
	}
	if need > b.total {
		return nil, fmt.Errorf("the package may need %d MiB of memory, most of all for %s, and %d MiB can be used here; split it, or raise the memory limit", need>>20, costliest, b.total>>20)
	}
	if err := b.free.Acquire(ctx, need); err != nil {
		return nil, err
	}
	return func() { b.free.Release(need) }, nil
}

func toDerive(files krm.Files) (total int64, costliest string) {
	var most int64
	for name, text := range files {
		bytes := int64(len(text))*perByte + int64(strings.Count(text, "\n"))*perLine
		if kpt.IsYAML(name) || kpt.IsJSON(name) {
			bytes += int64(len(text))*perYAMLByte + parsedEntries(text)*perEntry
		}
		if total += bytes; bytes > most || bytes == most && name < costliest {
			most, costliest = bytes, name
		}
	}
	return total, costliest
}

// ToKeep returns the bytes that a file of manifests takes once it is read.
func ToKeep(text string) int64 {
	return int64(len(text))*2 + parsedEntries(text)*perInputEntry
}

// parsedEntries is zero for a text that the parser refuses to start on.
func parsedEntries(text string) int64 {
	if entries, _ := yamledit.CountEntries(text); entries <= yamledit.MaxEntries {
		return int64(entries)
	}
	return 0
}
