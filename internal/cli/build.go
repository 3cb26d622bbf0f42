package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
)

const reposUsage = "the folder `DIR` that holds one folder for each repository"

// fleetFlags are the flags that build and diff share.
type fleetFlags struct {
	*inputFlags
	recursive bool
	prune     bool
	confirmed []string
	strict    bool
	choice    choiceFlags
	render    *renderFlags
}

func addFleetFlags(cmd *cobra.Command) *fleetFlags {
	f := &fleetFlags{inputFlags: addInputFlags(cmd, reposUsage), render: addRenderFlags(cmd)}
	cmd.Flags().BoolVar(&f.prune, "prune", false, "remove the packages that build made and that no variant in the input wants")
	cmd.Flags().StringSliceVar(&f.confirmed, "confirm-deletions", nil, "let --prune remove the one list of held packages that `TOKEN` was printed for")
	f.addRecursive(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "leave each package that needs a person as it is, and exit with 3")
	f.choice.addTo(cmd)
	return f
}

func (f *fleetFlags) addRecursive(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.recursive, "recursive", false, "also take the variants and sets inside built packages, and use the objects in them")
}

func (f *fleetFlags) load(streams Streams) (*manifests.Inputs, fleet.Options, error) {
	renderer, err := f.render.renderer()
	if err != nil {
		return nil, fleet.Options{}, err
	}
	choice, err := f.choice.parse()
	if err != nil {
		return nil, fleet.Options{}, err
	}
	return f.read(streams), fleet.Options{
		Renderer: renderer, Recursive: f.recursive, Prune: f.prune, ConfirmedDeletions: f.confirmed, Choice: choice, Strict: f.strict,
	}, nil
}

func buildCommands(streams Streams) group {
	return group{"Build packages", []*cobra.Command{newBuildCommand(streams), newCatCommand(streams), newMutateCommand(streams), newValidateCommand(streams), newExpandCommand(streams), newFnCommand(streams)}}
}

func newBuildCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build -f FILE... --repos DIR",
		Short: "Clone or upgrade, mutate and render each variant into a folder",
		Long: `Build writes the package of each variant, and of each target of a set, to DIR/<repo>/<package>.
It merges a new upstream with local edits. A second run changes nothing.

A variant that fails leaves its package as it was, and the others are still built.

Exit codes: 0 for success, 1 while a merge conflict waits for review, 2 for an error,
3 if --strict held a package.`,
		Example: `  # Build a fleet
  pkgvar build -f fleet/ --repos repos/

  # Also remove the packages of targets that are gone
  pkgvar build -f fleet/ --repos repos/ --prune

  # In CI: build a set's first wave, and leave out what needs a person
  pkgvar build -f fleet/ --repos repos/ --set web --wave 1 --strict`,
	}
	flags := addFleetFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("repos"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		inputs, options, err := flags.load(streams)
		if err != nil {
			return err
		}
		progress := newProgress(streams)
		options.Notify = progress.notify
		options.Report = func(result fleet.Result, total int) {
			progress.print(result)
			progress.advance(result, total)
		}
		err = fleet.Build(cmd.Context(), inputs, flags.repos, folder.ReadWrite, options)
		if progress.erase(); progress.done > 0 || err == nil {
			fmt.Fprintln(streams.Out, progress.tally)
		}
		return progress.outcome(err, progress.conflicted > 0)
	}
	return cmd
}
