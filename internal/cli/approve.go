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

type approveCommand struct {
	Streams
	flags          *selectionFlags
	yes, deletions bool
}

func newApproveCommand(streams Streams) *cobra.Command {
	c := &approveCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "approve (SET | --wave N | -l SELECTOR | --variant NAME | --deletions [SET])",
		Short: "Review and publish the drafts of variants in a cluster",
		Long: `Show what the drafts of the chosen variants change, ask, and then propose and publish them.
A draft is held back while a readiness gate is not True, while it is not what its variant and
its set want now, and while the set is suspended. It is refused if it changes after its diff was shown.

With --deletions, list the revisions that await deletion because their variant has gone, ask, and
delete them from git. A package that a variant wants again is spared.

Exit codes: 0 when all that was shown is done, 1 when you decline, 2 for an error.`,
		Example: `  pkgvar approve edge-fleet -n fleet

  # Only the first wave of that set, without asking
  pkgvar approve edge-fleet -n fleet --wave 1 --yes

  # Delete the packages of sites that have left the fleet
  pkgvar approve --deletions -n fleet`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.flags = addSelectionFlags(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.deletions, "deletions", false, "delete the revisions that await deletion after their variant has gone, and publish nothing")
	return cmd
}

func (c *approveCommand) run(ctx context.Context, args []string) error {
	if c.deletions {
		return c.runDeletions(ctx, args)
	}
	connection, selection, err := c.flags.connectToChosen(args, "say whose drafts to approve")
	if err != nil {
		return err
	}
	review, err := connection.Review(ctx, selection)
	if err != nil {
		return err
	}
	if review.Variants == 0 {
		return errNoVariantMatches(selection)
	}
	c.show(review)
	if len(review.Drafts) == 0 {
		fmt.Fprintln(c.Out, "Nothing to approve.")
		return errors.Join(review.Errors...)
	}
	question := fmt.Sprintf("Publish %s in the namespace %q?", count(len(review.Drafts), "draft"), selection.Namespace)
	if err := ask(c.Streams, c.yes, question, "published"); err != nil {
		return err
	}
	return c.publish(ctx, connection, review)
}

func (c *approveCommand) show(review cluster.Review) {
	writeChanges(c.Out, review.Changes)
	palette := terminal.PaletteFor(c.Out)
	for _, draft := range review.Drafts {
		fmt.Fprintln(c.Out, palette.Green("ready"), escape.Line(draft.Name))
		if draft.Notice != "" {
			fmt.Fprintln(c.Out, "  note:", escape.Line(draft.Notice))
		}
	}
	for _, held := range review.Held {
		fmt.Fprintln(c.Out, palette.Yellow("held"), escape.Line(held.Name))
		for _, blocker := range held.Blockers {
			fmt.Fprintln(c.Out, " ", escape.Line(blocker.String()))
		}
	}
	if len(review.Errors) > 0 {
		fmt.Fprintln(c.Out, palette.Red("unread"), count(len(review.Errors), "variant"))
	}
}

func (c *approveCommand) publish(ctx context.Context, connection *cluster.Cluster, review cluster.Review) error {
	published, failures := 0, review.Errors
	err := connection.Publish(ctx, review.Drafts, func(draft cluster.Draft, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", draft.Name, err))
		}
		if err != nil && !errors.Is(err, cluster.ErrPublishedOver) {
			return
		}
		published++
		fmt.Fprintln(c.Out, terminal.PaletteFor(c.Out).Green("published"), escape.Line(draft.Name))
	})
	fmt.Fprintf(c.Out, "Published %d of %s.\n", published, count(len(review.Drafts), "draft"))
	return errors.Join(append(failures, err)...)
}
