// Command pkgvar builds, reviews and approves variants of kpt packages.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/pkgvar/pkgvar/pkg/cli"
)

func main() {
	// The first signal lets a command finish its write; a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
