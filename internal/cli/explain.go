package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/engine"
)

type explainCommand struct {
	Streams
	*storeFlags
	input  *inputFlags
	render *renderFlags
	format *outputFormat
}

func newExplainCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain REPO/PACKAGE [KIND/NAME [FIELD]] ([-f FILE] --repos DIR | --cluster)",
		Short: "Show why a package has a value",
		Long: `Explain shows each step that changed a value: the upstream, and in each variant of a chain the
injectors, templates, patches, images, functions and edits. With no FIELD it shows every value
that differs from the first upstream. It goes by what was built, never by a newer spec.
A Secret's values are never shown. It writes nothing.

KIND/NAME may also be KIND/NAMESPACE/NAME or a file. With --repos, -f gives the Repository objects,
and the variant of a package that has no record. With --cluster it explains the published revision,
or the one that REPO/PACKAGE@WORKSPACE names.

Exit codes: 0 if every step is known, 1 if one is not, 2 for an error.`,
		Example: `  # Why does lima run this image?
  pkgvar explain lima/web Deployment/web 'spec.template.spec.containers[name=web].image' -f fleet/ --repos repos/

  # All that lima has otherwise than the catalog
  pkgvar explain lima/web --cluster -n fleet`,
	}
	c := &explainCommand{
		Streams: streams, input: addInputFlags(cmd, reposUsage), render: addRenderFlags(cmd),
		storeFlags: addStoreFlags(cmd, readClusterUsage), format: addOutputFlag(cmd, "text", "json"),
	}
	delete(cmd.Flags().Lookup("filename").Annotations, cobra.BashCompOneRequiredFlag) // A package has its own record.
	cobra.CheckErr(cmd.Flags().MarkHidden("no-render"))
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 3 {
			return errors.New("give REPO/PACKAGE, and optionally KIND/NAME and FIELD; see 'pkgvar explain --help'")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), append(args, "", "")) }
	return cmd
}

func (c *explainCommand) run(ctx context.Context, args []string) error {
	renderer, err := c.render.renderer()
	switch {
	case err != nil:
		return err
	case renderer == nil:
		return errors.New("--no-render: only a render tells what the functions set")
	case !c.namesOneStore(c.input.repos):
		return errChooseStore
	}
	e, err := c.ask(ctx, fleet.Inquiry{Target: strings.TrimSuffix(args[0], "/"), Question: engine.Question{Resource: args[1], Field: args[2]}, Renderer: renderer})
	if err != nil {
		return err
	}
	if c.format.String() == "json" {
		err = writeJSON(c.Out, e)
	} else {
		writeExplanation(c.Out, e)
	}
	if err == nil && !e.Complete {
		return exitCode(ExitDifference)
	}
	return err
}

func (c *explainCommand) ask(ctx context.Context, q fleet.Inquiry) (*engine.Explanation, error) {
	if !c.cluster {
		return fleet.ExplainInFolder(ctx, c.input.read(c.Streams), c.input.repos, q)
	}
	config, namespace, err := c.kube.restConfig()
	if err != nil {
		return nil, err
	}
	return fleet.ExplainInPorch(ctx, config, namespace, q)
}
