package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/escape"
)

const reposToSelectFrom = "a folder `DIR` of repositories, for sets to select from as in build"

// inputFlags name a fleet: its manifests, and its folder of repositories.
type inputFlags struct {
	paths []string
	repos string
}

func addInputFlags(cmd *cobra.Command, usage string) *inputFlags {
	f := &inputFlags{}
	addFilenameFlag(cmd, &f.paths)
	cmd.Args = moreFiles(&f.paths)
	cmd.Flags().StringVar(&f.repos, "repos", "", usage)
	cobra.CheckErr(cmd.MarkFlagDirname("repos"))
	return f
}

// read leaves out the packages, when a folder given to -f has --repos below it.
func (f *inputFlags) read(streams Streams) *manifests.Inputs {
	return manifests.Read(f.paths, streams.In, f.repos)
}

// inspection is the input with its sets expanded.
type inspection struct {
	sets     []*manifests.Set
	variants []*manifests.Variant
	mistakes manifests.Mistakes
}

func (f *inputFlags) inspect(ctx context.Context, streams Streams) (inspection, error) {
	inputs := f.read(streams)
	variants, mistakes, err := fleet.Inspect(ctx, inputs, f.repos)
	if err != nil {
		return inspection{}, err
	}
	for _, set := range inputs.Sets {
		if len(mistakes) == 0 && !slices.ContainsFunc(variants, func(v *manifests.Variant) bool { return v.Set == set }) {
			fmt.Fprintf(streams.Err, "warning: the set %s selects nothing among the files and --repos\n", escape.Line(manifests.ID(set)))
		}
	}
	return inspection{inputs.Sets, variants, mistakes.Sorted()}, nil
}
