// Command pkgvar builds, reviews and approves variants of kpt packages.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/pkgvar/pkgvar/pkg/cli"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func main() {
	// The Kubernetes client logs through klog, and its errors are reported anyway.
	klog.SetLogger(logr.Discard())
	collectGarbageLazily()
	yamledit.Remember(4 << 20)
	// A closed pipe is then an error like any other, and cuts no build short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The first signal lets a command finish its write; a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}

// ballast counts as live memory, and takes none because nothing touches it.
var ballast []byte //nolint:unused // only its size matters

// collectGarbageLazily lets a build, which keeps little but throws much YAML away, make more
// garbage between collections. Unlike a memory limit, this costs nothing when much is kept.
// The user's own GOGC or GOMEMLIMIT wins.
func collectGarbageLazily() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 128<<20)
	}
}
