package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

type rollbackCommand struct {
	Streams
	flags *selectionFlags
	yes   bool
}

func newRollbackCommand(streams Streams) *cobra.Command {
	c := &rollbackCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "rollback (SET | --wave N | -l SELECTOR | --variant NAME)",
		Short: "Publish the previous revision of variants' packages again",
		Long: `Show what going back to each package's previous revision changes, ask, and then publish an exact
copy of that revision, with no merge, gates or waves. No spec is changed. Each variant then reports
RolledBack, and leaves its package alone until its spec or its upstream changes.

A child that its set's rollout has not reached is left out, unless --variant names it.

Exit codes: 0 when every package that was shown is rolled back, 1 when you decline, 2 for an error.`,
		Example: `  pkgvar rollback edge-fleet -n fleet

  # One site, without asking
  pkgvar rollback -n fleet --variant edge-fleet-paris-app --yes`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.flags = addSelectionFlags(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (c *rollbackCommand) run(ctx context.Context, args []string) error {
	connection, selection, err := c.flags.connectToChosen(args, "say what to roll back")
	if err != nil {
		return err
	}
	review, err := connection.ReviewRollback(ctx, selection)
	if err != nil {
		return err
	}
	if review.Variants == 0 {
		return errNoVariantMatches(selection)
	}
	c.show(review)
	if len(review.Ways) == 0 {
		fmt.Fprintln(c.Out, "Nothing to roll back.")
		return errors.Join(review.Errors...)
	}
	question := fmt.Sprintf("Roll back %s in the namespace %q?", count(len(review.Ways), "package"), selection.Namespace)
	if err := ask(c.Streams, c.yes, question, "published"); err != nil {
		return err
	}
	done, failures := 0, review.Errors
	err = connection.RollBack(ctx, review.Ways, func(way cluster.WayBack, published string, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("variant %s: %w", way.Variant, err))
		}
		if published != "" {
			done++
			fmt.Fprintln(c.Out, terminal.PaletteFor(c.Out).Green("published"), escape.Line(published))
		}
	})
	fmt.Fprintf(c.Out, "Rolled back %d of %s.\n", done, count(len(review.Ways), "package"))
	return errors.Join(append(failures, err)...)
}

func (c *rollbackCommand) show(review cluster.RollbackReview) {
	writeChanges(c.Out, review.Changes)
	palette := terminal.PaletteFor(c.Out)
	for _, way := range review.Ways {
		fmt.Fprintln(c.Out, palette.Green("back"), escape.Line(way.Variant+" to "+way.To))
	}
	for _, spared := range review.Spared {
		fmt.Fprintln(c.Out, palette.Yellow("stays"), escape.Line(spared.Variant+": "+spared.Why))
	}
	if len(review.Errors) > 0 {
		fmt.Fprintln(c.Out, palette.Red("failed"), count(len(review.Errors), "variant"))
	}
}
