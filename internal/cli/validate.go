package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// validation is the JSON form of validate's output.
type validation struct {
	Sets     int                 `json:"sets"`
	Variants int                 `json:"variants"`
	Mistakes []manifests.Mistake `json:"mistakes"`
}

func newValidateCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate -f FILE...",
		Short: "List every mistake in variants and sets",
		Long: `List every mistake in the variants and sets of the input, and in the variants that the sets
produce, each with its file, line and field. It reads no package.

Exit codes: 0 for no mistake, 2 otherwise.`,
		Example: "  pkgvar validate -f fleet/",
	}
	flags, format := addInputFlags(cmd, reposToSelectFrom), addOutputFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found, err := flags.inspect(cmd.Context(), streams)
		if err != nil {
			return err
		}
		if format.String() == "json" {
			err = writeJSON(streams.Out, validation{len(found.sets), len(found.variants), append([]manifests.Mistake{}, found.mistakes...)})
		} else {
			for _, mistake := range found.mistakes {
				fmt.Fprintln(streams.Out, escape.Line(mistake.Error()))
			}
			fmt.Fprintf(streams.Out, "%s in %s and %s\n", count(len(found.mistakes), "mistake"), count(len(found.sets), "set"), count(len(found.variants), "variant"))
		}
		if err == nil && len(found.mistakes) > 0 {
			return exitCode(ExitError)
		}
		return err
	}
	return cmd
}
