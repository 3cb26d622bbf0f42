package script

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"go.starlark.net/starlark"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
)

const (
	maxStackBytes = 128 << 20
	// A script cannot take much memory between two checks that are this close.
	timeBetweenHeapChecks = 2 * time.Millisecond
	// timeToStop is how long a stopped script gets to report its line. Inside a built-in it never does.
	timeToStop = 20 * time.Millisecond
)

var errMemory = fmt.Errorf("needs more than %d MiB of memory", maxBytes>>20)

// A worker starts in init and not in main, so that test binaries can be workers too.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve()
	}
}

// serve does the tasks on standard input, and ends the process with that input, even in the middle of a task.
func serve() {
	// A terminal interrupts the parent too, which decides what ends.
	signal.Ignore(os.Interrupt)
	debug.SetMaxStack(maxStackBytes)
	// Without this ballast, Go would collect garbage several times for the smallest script.
	ballast := make([]byte, usualBytes/8)
	tasks := make(chan task)
	go func() {
		outcomes := gob.NewEncoder(os.Stdout)
		for t := range tasks {
			if outcomes.Encode(t.do()) != nil {
				os.Exit(1)
			}
		}
	}()
	go func() {
		for in := gob.NewDecoder(os.Stdin); ; {
			var t task
			if in.Decode(&t) != nil {
				os.Exit(0)
			}
			tasks <- t
		}
	}()
	<-make(chan struct{})
	runtime.KeepAlive(ballast)
}

// do runs the script until it ends or passes a limit.
func (t task) do() (result outcome) {
	given := t.ResourceList.tree()
	c := &converter{dates: map[string]string{}}
	c.growth.Allow(given)
	resourceList, err := c.toStarlark(given)
	if err != nil {
		return outcome{Failure: err.Error()}
	}
	var printed function.Tail
	thread := &starlark.Thread{Load: load, Print: func(_ *starlark.Thread, message string) { fmt.Fprintln(&printed, message) }}
	guard := newGuard(thread, t.MaxSteps)
	defer func() {
		result.Printed, result.Steps = printed.String(), guard.steps.Load()
		result.Last = result.OutOfTime || result.OutOfMemory || heapBytes() > usualBytes
	}()

	// Go lets the heap double between two collections, and the output takes as much again.
	ceiling := 3*heapBytes() + t.MaxBytes
	done := make(chan outcome, 1)
	go func() {
		err := guard.locate(execute(thread, t.Name, t.Source, resourceList))
		if err != nil {
			done <- outcome{Failure: err.Error()}
		} else if list, err := c.encode(resourceList, 0); err != nil {
			done <- outcome{Failure: "ctx.resource_list: " + err.Error()}
		} else {
			done <- outcome{ResourceList: flatten(list)}
		}
	}()
	timeLimit, heapChecks := time.After(t.TimeLimit), time.Tick(timeBetweenHeapChecks)
	for heapBytes() <= ceiling {
		select {
		case result = <-done:
			return result
		case <-timeLimit:
			return outcome{OutOfTime: true}
		case <-heapChecks:
		}
	}
	guard.stop(errMemory)
	select {
	case result = <-done:
	case <-time.After(timeToStop):
	}
	return outcome{OutOfMemory: true, Failure: cmp.Or(result.Failure, errMemory.Error())}
}

// heapBytes includes garbage, and a large value from the moment that it is asked for.
func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
