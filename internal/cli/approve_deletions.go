package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

func (c *approveCommand) runDeletions(ctx context.Context, args []string) error {
	selection, err := c.flags.selection(args)
	if err != nil {
		return err
	}
	connection, namespace, err := c.flags.connect()
	if err != nil {
		return err
	}
	selection.Namespace = namespace
	deletions, err := connection.ReviewDeletions(ctx, selection)
	if err != nil {
		return err
	}
	if len(deletions) == 0 {
		fmt.Fprintln(c.Out, "Nothing awaits deletion.")
		return nil
	}
	palette, shown := terminal.PaletteFor(c.Out), 0
	for _, deletion := range deletions {
		deletionBranch(palette, deletion).write(c.Out, palette, "", "")
		shown += len(deletion.Revisions)
	}
	question := fmt.Sprintf("Delete %s of %s in the namespace %q from git?", count(shown, "revision"), count(len(deletions), "package"), namespace)
	if err := ask(c.Streams, c.yes, question, "deleted"); err != nil {
		return err
	}
	var failures []error
	done := 0
	err = connection.Delete(ctx, namespace, deletions, func(deletion cluster.Deletion, deleted []string, err error) {
		for _, name := range deleted {
			fmt.Fprintln(c.Out, palette.Green("deleted"), escape.Line(name))
		}
		done += len(deleted)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s/%s: %w", deletion.Repo, deletion.Package, err))
		}
	})
	fmt.Fprintf(c.Out, "Deleted %d of %s.\n", done, count(shown, "revision"))
	return errors.Join(append(failures, err)...)
}
