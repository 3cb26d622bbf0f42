// Package cli holds the commands of pkgvar.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// The exit codes of every command.
const (
	ExitOK         = 0
	ExitDifference = 1
	ExitError      = 2
)

// Streams are a run's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// exitCode ends a command that has already said why, with that code and no further message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Run runs pkgvar with args, which exclude the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	streams.In = interruptible{ctx: ctx, in: streams.In}
	out := &checkedOutput{out: streams.Out}
	streams.Out = out
	root := newRootCommand(streams)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args when given nil
	err := root.ExecuteContext(ctx)
	if _, silent := errors.AsType[exitCode](err); out.err != nil && (err == nil || silent) {
		err = out.err
	}
	if err == nil {
		return ExitOK
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(streams.Err, terminal.PaletteFor(streams.Err).Red("error:"), escape.Text(err.Error()))
	return ExitError
}

// group is a heading of the help text, with its commands.
type group struct {
	title    string
	commands []*cobra.Command
}

func newRootCommand(streams Streams) *cobra.Command {
	root := &cobra.Command{
		Use:   "pkgvar",
		Short: "Build, review and approve variants of kpt packages",
		Long: `pkgvar runs the PackageVariant controller's engine on folders, and shows and approves
what the controller does in a cluster.

Exit codes: 0 for success, 1 when a check finds a difference, 2 for an error.`,
		Example: `  # See what a change to the fleet would do, then do it
  pkgvar diff -f fleet/ --repos repos/
  pkgvar build -f fleet/ --repos repos/`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	for _, g := range []group{catalogCommands(streams), buildCommands(streams), reviewCommands(streams), editCommands(streams), clusterCommands(streams)} {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, command := range g.commands {
			command.GroupID = g.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(newVersionCommand(streams), newCompletionCommand(streams))
	return root
}
