package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/escape"
)

type resumeCommand struct {
	Streams
	flags *subjectFlags
	yes   bool
}

func newResumeCommand(streams Streams) *cobra.Command {
	c := &resumeCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "resume (SET | --variant NAME)",
		Short: "Go on with a release that has failed or was rolled back",
		Long: `Show what has halted a set's rollout, ask, and have the controller go on with the same release.
The rollout goes on without the children that are failing now. Those that were rolled back take
the release again, each in its wave. With --variant, a variant that has no set ends its rollback.

Exit codes: 0 when the request is made or nothing is halted, 1 when you decline, 2 for an error.`,
		Example: `  pkgvar resume edge-fleet -n fleet`,
		RunE:    func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.flags = addSubjectFlags(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (c *resumeCommand) run(ctx context.Context, args []string) error {
	connection, namespace, err := c.flags.connect(args)
	if err != nil {
		return err
	}
	var halt *cluster.Halt
	if c.flags.variant != "" {
		halt, err = connection.HaltOfVariant(ctx, namespace, c.flags.variant)
	} else {
		halt, err = connection.HaltOfSet(ctx, namespace, args[0])
	}
	if err != nil {
		return err
	}
	if halt == nil {
		fmt.Fprintln(c.Out, "Nothing to resume: no child is failing or rolled back.")
		return nil
	}
	for _, blocker := range halt.Why {
		fmt.Fprintln(c.Out, escape.Line(blocker.String()))
	}
	if err := ask(c.Streams, c.yes, escape.Line("Go on with "+halt.What+"?"), "resumed"); err != nil {
		return err
	}
	if err := connection.Resume(ctx, halt); err != nil {
		return err
	}
	fmt.Fprintln(c.Out, escape.Line("Resumed "+halt.What+"."))
	return nil
}
