package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
)

func reviewCommands(streams Streams) group {
	return group{"Review", []*cobra.Command{newDiffCommand(streams), newExplainCommand(streams)}}
}

func newDiffCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f FILE... (--repos DIR | --cluster)",
		Short: "Show what build, or the controller, would change",
		Long: `Diff shows what build would change in DIR, and writes nothing. A change that is the same in
many packages is shown once, with a count.

With --cluster it compares with the packages in a live Porch, by reads alone. Objects in the
input take the place of those in the cluster.

Exit codes: 0 for no difference, 1 for a difference, 2 for an error, 3 if --strict holds a package.`,
		Example: `  # Review a change to the fleet
  pkgvar diff -f fleet/ --repos repos/

  # The same as a comment for a pull request
  pkgvar diff -f fleet/ --repos repos/ --prune -o markdown

  # What would applying this set do?
  pkgvar diff -f set.yaml --cluster -n fleet`,
	}
	flags := addPreviewFlags(cmd, addFleetFlags(cmd))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runDiff(cmd.Context(), flags, streams) }
	return cmd
}

func runDiff(ctx context.Context, f *previewFlags, streams Streams) error {
	report := &diffReport{Packages: []fleet.Result{}}
	progress, differs := newProgress(streams), false
	var changes textdiff.Grouper
	withDiff := func(options fleet.Options) fleet.Options {
		options.Diff, options.Notify = true, progress.notify
		return options
	}
	err := f.compute(ctx, streams, withDiff, func(result fleet.Result, total int) {
		changes.Add(result.Target, result.Diff)
		result.Diff = nil
		report.Packages = append(report.Packages, result)
		differs = differs || result.Action.Changes()
		if result.Action == fleet.Failed {
			progress.print(result)
		}
		progress.advance(result, total)
	})
	progress.erase()
	if ctx.Err() != nil || (err != nil && progress.done == 0) {
		return err
	}
	report.tally, report.Summary, report.Changes = progress.tally, progress.actions, changes.Groups()
	switch f.format.String() {
	case "json":
		err = errors.Join(err, writeJSON(streams.Out, report))
	case "markdown":
		err = errors.Join(err, report.writeMarkdown(streams.Out))
	default:
		report.writeText(streams.Out)
	}
	return progress.outcome(err, differs)
}
