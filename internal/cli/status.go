package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
)

type statusCommand struct {
	Streams
	flags             *selectionFlags
	format            *outputFormat
	everywhere, watch bool
}

func clusterCommands(streams Streams) group {
	return group{"Run a fleet on Porch", []*cobra.Command{newStatusCommand(streams), newApproveCommand(streams), newHistoryCommand(streams), newRollbackCommand(streams), newResumeCommand(streams)}}
}

func newStatusCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [SET]",
		Short: "Show a cluster's sets, waves, variants and revisions, and what blocks each",
		Example: `  pkgvar status -n fleet

  # Follow a rollout
  pkgvar status edge-fleet -n fleet --watch

  # One set, for a script
  pkgvar status edge-fleet -n fleet -o json`,
	}
	c := &statusCommand{Streams: streams, flags: addSelectionFlags(cmd), format: addOutputFlag(cmd, "tree", "json")}
	cmd.Flags().BoolVarP(&c.everywhere, "all-namespaces", "A", false, "look in every namespace")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "print the status again whenever it changes, until interrupted")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) }
	return cmd
}

func (c *statusCommand) run(ctx context.Context, args []string) error {
	selection, err := c.flags.selection(args)
	if err != nil {
		return err
	}
	connection, namespace, err := c.flags.connect()
	if err != nil {
		return err
	}
	if !c.everywhere {
		selection.Namespace = namespace
	}
	if c.watch {
		return c.follow(ctx, connection, selection)
	}
	status, err := connection.Status(ctx, selection)
	if err != nil {
		return err
	}
	return cmp.Or(c.show(status, selection.Namespace), omissions(status))
}

// follow ends if the first read fails. A later one is tried again, so that a rollout can be followed through an outage.
func (c *statusCommand) follow(ctx context.Context, connection *cluster.Cluster, selection cluster.Selection) error {
	var shown *cluster.Status
	var down bool
	warn, warned := selection.Warn, sets.New[string]()
	selection.Warn = func(message string) {
		if !warned.Has(message) {
			warned.Insert(message)
			warn(message)
		}
	}
	return connection.WatchStatus(ctx, selection, func(status cluster.Status, err error) error {
		switch {
		case err != nil && shown == nil:
			return err
		case err != nil:
			if !down {
				warn(err.Error())
			}
			down = true
			return nil
		case shown != nil && !down && reflect.DeepEqual(*shown, status):
			return nil
		}
		shown, down = &status, false
		if c.format.String() != "json" {
			fmt.Fprintln(c.Out, "---", time.Now().Format(time.TimeOnly))
		}
		if err := omissions(status); err != nil {
			selection.Warn(err.Error())
		}
		return c.show(status, selection.Namespace)
	})
}

func (c *statusCommand) show(status cluster.Status, namespace string) error {
	switch {
	case c.format.String() == "json":
		return writeJSON(c.Out, status)
	case len(status.Sets)+len(status.Variants)+len(status.AwaitingDeletion) > 0:
		writeTree(c.Out, status)
	case c.everywhere:
		fmt.Fprintln(c.Err, "No sets or variants found.")
	default:
		fmt.Fprintf(c.Err, "No sets or variants found in the namespace %q.\n", namespace)
	}
	// An empty write reports any earlier failure.
	_, err := c.Out.Write(nil)
	return err
}

func omissions(status cluster.Status) error {
	if len(status.Errors) == 0 {
		return nil
	}
	return errors.New("revisions are left out: " + strings.Join(status.Errors, "\n"))
}
