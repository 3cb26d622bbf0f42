package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/escape"
)

type historyCommand struct {
	Streams
	flags  *subjectFlags
	format *outputFormat
}

func newHistoryCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history (SET | --variant NAME)",
		Short: "List the releases of a set or a variant",
		Long:  `List the releases of a set or of a variant's package, the newest first. rollback --to takes their numbers.`,
		Example: `  pkgvar history edge-fleet -n fleet

  # One site, with the edits that people have published
  pkgvar history -n fleet --variant edge-fleet-paris-app`,
	}
	c := &historyCommand{Streams: streams, flags: addSubjectFlags(cmd), format: addOutputFlag(cmd, "table", "json")}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) }
	return cmd
}

func (c *historyCommand) run(ctx context.Context, args []string) error {
	connection, namespace, err := c.flags.connect(args)
	if err != nil {
		return err
	}
	if c.flags.variant != "" {
		releases, err := connection.VariantHistory(ctx, namespace, c.flags.variant)
		if err != nil {
			return err
		}
		return writeHistory(c.Out, c.format, releases, "RELEASE\tSTATE\tPUBLISHED\tUPSTREAM\tREVISIONS", variantRow)
	}
	releases, err := connection.SetHistory(ctx, namespace, args[0])
	if err != nil {
		return err
	}
	return writeHistory(c.Out, c.format, releases, "RELEASE\tSTATE\tSTARTED\tUPSTREAM\tNOTE", setRow)
}

func setRow(r v1alpha2.Release) []string {
	note := r.Message
	if note == "" && !r.ChangesFiles {
		note = "changes no file"
	}
	return []string{fmt.Sprint(r.Number), string(r.State), localTime(r.StartedAt), r.Upstream, note}
}

func variantRow(r cluster.VariantRelease) []string {
	revisions := strings.Join(r.Revisions, ", ")
	if r.RollbackTo != "" {
		revisions += " (back to " + r.RollbackTo + ")"
	}
	return []string{fmt.Sprint(r.Number), r.State, localTime(r.PublishedAt), r.Upstream, revisions}
}

func localTime(t metav1.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return t.Local().Format(time.DateTime)
}

func writeHistory[R any](w io.Writer, format *outputFormat, releases []R, header string, row func(R) []string) error {
	if format.String() == "json" {
		return writeJSON(w, struct {
			Releases []R `json:"releases"`
		}{releases})
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, release := range releases {
		cells := row(release)
		for i := range cells {
			cells[i] = escape.Line(cells[i])
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return table.Flush()
}
