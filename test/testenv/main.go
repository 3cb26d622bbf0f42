package testenv

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
)

// parallelTests is the default for -parallel. The tests mostly wait, so it exceeds the cores.
const parallelTests = 6

// Main is a TestMain's body: it starts an Env, stores it in env, runs the tests and returns the exit code.
func Main(m *testing.M, env **Env, options Options) int {
	if err := flag.Set("test.parallel", strconv.Itoa(parallelTests)); err != nil {
		return report(err)
	}
	flag.Parse()
	started, err := Start(options)
	if err != nil {
		return report(err)
	}
	*env = started

	// The servers are in process groups of their own, which an interrupt does not reach.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	finished := make(chan int, 1)
	go func() { finished <- m.Run() }()
	code := 1
	select {
	case code = <-finished:
	case <-interrupted:
	}
	if err := started.Stop(); err != nil {
		return report(err)
	}
	return code
}

func report(err error) int {
	fmt.Fprintln(os.Stderr, "testenv:", err)
	return 1
}
