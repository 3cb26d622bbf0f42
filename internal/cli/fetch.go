package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fetch"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/git"
)

func catalogCommands(streams Streams) group {
	return group{"Get upstreams", []*cobra.Command{newImportCommand(streams), newFetchCommand(streams)}}
}

func newFetchCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch -f FILE... --repos DIR",
		Short: "Clone or update the upstream repositories",
		Long: `Fetch clones or updates each Repository in the input that is no deployment repository, or that a
variant or set derives from. Repositories with one address share one clone.

It runs your own git, with your credentials. It never discards a commit or an edit of yours.

Exit codes: 0 for success, 2 for an error.`,
		Example: `  # Get the newest upstreams, then see what they would change
  pkgvar fetch -f fleet/ --repos repos/
  pkgvar diff -f fleet/ --repos repos/`,
	}
	flags := addInputFlags(cmd, "the folder `DIR` that holds the clones")
	cobra.CheckErr(cmd.MarkFlagRequired("repos"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var client git.Client
		if terminal.IsTerminal(streams.Err) {
			client.Progress = streams.Err
		}
		progress := &fetchProgress{streams: streams}
		if err := fetch.All(cmd.Context(), flags.read(streams), flags.repos, client, progress); err != nil {
			return err
		}
		if progress.failed {
			return exitCode(ExitError)
		}
		return nil
	}
	return cmd
}

type fetchProgress struct {
	streams Streams
	failed  bool
}

func (p *fetchProgress) Start(clone *fetch.Clone, number, total int) {
	fmt.Fprintf(p.streams.Err, "[%d/%d] fetching %s\n", number, total, escape.Line(clone.Address()))
}

func (p *fetchProgress) Done(clone *fetch.Clone, action git.Action, err error) {
	out := p.streams.Out
	if action == git.Failed {
		out, p.failed = p.streams.Err, true
	}
	fmt.Fprintf(out, "%-9s %s\n", action, escape.Line(clone.Folder))
	if err != nil {
		fmt.Fprintln(out, " ", escape.Text(err.Error()))
	}
}
