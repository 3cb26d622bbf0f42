// Command pkgvar builds, reviews and approves variants of kpt packages.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func main() {
	// The Kubernetes client logs through klog, and its errors are reported anyway.
	klog.SetLogger(logr.Discard())
	collectGarbageLazily()
	yamledit.Remember(80 << 20)
	// A closed pipe is then an error like any other, and cuts no build short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The first signal lets a command finish its write; a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
