package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/porch"
)

type rollbackCommand struct {
	Streams
	flags *selectionFlags
	yes   bool
	to    int64
}

func newRollbackCommand(streams Streams) *cobra.Command {
	c := &rollbackCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "rollback (SET | --wave N | -l SELECTOR | --variant NAME)",
		Short: "Take variants' packages back to the last good release",
		Long: `Show what going back to the last good release changes, ask, and then publish that, with no gates,
waves or windows. The sites' edits are kept. No spec is changed. Each variant then reports RolledBack,
and leaves its package alone until it wants other files, or pkgvar resume is run.

A child that has not published a later release is left out, unless --variant names it.

Exit codes: 0 when every package that was shown is rolled back, 1 when you decline, 2 for an error.`,
		Example: `  pkgvar rollback edge-fleet -n fleet

  # Further back, to a release that pkgvar history lists
  pkgvar rollback edge-fleet -n fleet --to 3

  # One site, without asking
  pkgvar rollback -n fleet --variant edge-fleet-paris-app --yes`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.flags = addSelectionFlags(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().Int64Var(&c.to, "to", 0, "go back to the release of this `number`: the set's, or with only --variant the variant's own")
	return cmd
}

func (c *rollbackCommand) run(ctx context.Context, args []string) error {
	if c.flags.cmd.Flags().Changed("to") && c.to < 1 {
		return errors.New("--to: give the number of a release, as pkgvar history lists it")
	}
	if c.to > 0 && len(args) == 0 && !c.flags.cmd.Flags().Changed("variant") {
		return errors.New("--to: name the set or the variant whose release that is")
	}
	connection, selection, err := c.flags.connectToChosen(args, "say what to roll back")
	if err != nil {
		return err
	}
	review, err := connection.ReviewRollback(ctx, selection, c.to)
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
	err = connection.RollBack(ctx, review.Ways, func(way *porch.WayBack, published string, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("variant %s: %w", way.Variant.Name, err))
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
	for _, goal := range review.Goals {
		fmt.Fprintln(c.Out, escape.Line(goal))
	}
	for _, way := range review.Ways {
		fmt.Fprintln(c.Out, palette.Green("back"), escape.Line(way.Variant.Name+" to "+way.To.Name))
		for _, note := range way.Notes {
			fmt.Fprintln(c.Out, "  note:", escape.Line(note))
		}
	}
	for _, spared := range review.Spared {
		fmt.Fprintln(c.Out, palette.Yellow("stays"), escape.Line(spared.Variant+": "+spared.Why))
	}
	if len(review.Errors) > 0 {
		fmt.Fprintln(c.Out, palette.Red("failed"), count(len(review.Errors), "variant"))
	}
}
