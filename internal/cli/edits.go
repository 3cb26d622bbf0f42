package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
)

func editCommands(streams Streams) group {
	return group{"Look after sites' edits", []*cobra.Command{newEditsCommand(streams), newResolveCommand(streams)}}
}

func newEditsCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edits -f FILE... (--repos DIR | --cluster)",
		Short: "Show which packages were edited, and how",
		Long: `Edits shows how each package differs from its clean package: the upstream revision that it is
based on, with the variant's changes, rendered. An edit that many packages share is shown once.
What functions wrote is no edit, and a Secret's values are never shown. It writes nothing.

With -o patches it prints the edits as lists to add to the end of spec.patches, one list for
each group of packages that share some. With them nothing changes, and the edits are declared.
What a patch cannot express is named on standard error.

Exit codes: 0 if no package has edits, 1 if one has, 2 for an error.`,
		Example: `  # Which sites deviate, and how?
  pkgvar edits -f fleet/ --repos repos/

  # Declare what was fixed by hand
  pkgvar edits -f fleet/ --repos repos/ --variant lima -o patches

  # The edits of all variants in a cluster
  kubectl get packagevariants -n fleet -o yaml | pkgvar edits -f - --cluster -n fleet`,
	}
	flags := addPreviewFlags(cmd, &fleetFlags{inputFlags: addInputFlags(cmd, reposUsage), render: addRenderFlags(cmd)}, "patches")
	flags.addRecursive(cmd)
	flags.choice.addTo(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("no-render")) // Only a render tells edits.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runEdits(cmd.Context(), flags, streams) }
	return cmd
}

func runEdits(ctx context.Context, f *previewFlags, streams Streams) error {
	report, progress := newEditsReport(), newProgress(streams)
	ask, edited := fleet.Options.ForEdits, []fleet.Result{}
	if f.format.String() == "patches" {
		ask = fleet.Options.ForPatches
	}
	err := f.compute(ctx, streams, ask, func(result fleet.Result, total int) {
		report.add(result)
		if len(result.Fragments)+len(result.Undeclared) > 0 {
			edited = append(edited, result)
		}
		if result.Action == fleet.Failed {
			progress.print(result)
		}
		progress.advance(result, total)
	})
	progress.erase()
	if ctx.Err() != nil || (err != nil && progress.done == 0) {
		return err
	}
	report.sort()
	switch f.format.String() {
	case "json":
		err = errors.Join(err, writeJSON(streams.Out, report))
	case "markdown":
		err = errors.Join(err, report.writeMarkdown(streams.Out))
	case "patches":
		err = errors.Join(err, writePatches(streams.Out, edited))
		writeUndeclared(streams.Err, edited)
		fmt.Fprintln(streams.Err, report.summary())
	default:
		report.writeText(streams.Out)
	}
	return progress.outcome(err, len(report.Edits) > 0)
}
