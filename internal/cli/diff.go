package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/folder"
)

// previewFlags are the flags of the commands that read packages in folders or in a cluster, and write nothing.
type previewFlags struct {
	*fleetFlags
	cluster bool
	kube    clusterFlags
	format  *outputFormat
}

func addPreviewFlags(cmd *cobra.Command, fleet *fleetFlags, moreFormats ...string) *previewFlags {
	formats := append([]string{"text", "json", "markdown"}, moreFormats...)
	f := &previewFlags{fleetFlags: fleet, kube: addRenamedClusterFlags(cmd), format: addOutputFlag(cmd, formats...)}
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, "read the packages of a live Porch")
	return f
}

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

// addRenamedClusterFlags adds kubectl's flags, with its --cluster as --kube-cluster.
func addRenamedClusterFlags(cmd *cobra.Command) clusterFlags {
	holder := &cobra.Command{}
	kube := addClusterFlags(holder)
	holder.Flags().Lookup("cluster").Name = "kube-cluster"
	cmd.Flags().AddFlagSet(holder.Flags())
	return kube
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

func (f *previewFlags) compute(ctx context.Context, streams Streams, adjust func(fleet.Options) fleet.Options, report func(fleet.Result, int)) error {
	if f.cluster == (f.repos != "") {
		return errors.New("give either --repos DIR or --cluster")
	}
	inputs, options, err := f.load(streams)
	if err != nil {
		return err
	}
	options = adjust(options)
	options.Report = report
	if !f.cluster {
		return fleet.Build(ctx, inputs, f.repos, folder.ReadOnly, options)
	}
	config, namespace, err := f.kube.restConfig()
	if err != nil {
		return err
	}
	return fleet.Preview(ctx, inputs, config, namespace, options)
}
